// The checks that the hipDNN back end repeats at every execution. Made one by one from Python, they would take about
// as long as launching a small graph.
#include "../hip.h"

struct Range {
    size_t address, size;
};

// Whether `device` is the current device, and every range still lies within an allocation.
EXPORTED int hip_nvidia_ranges_are_usable(int device, const Range *ranges, int count) {
    int current;
    if (hipGetDevice(&current) != hipSuccess || current != device) return 0;
    nv_CUpointer_attribute asked[] = {nv_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, nv_CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    for (const Range *range = ranges; range != ranges + count; range++) {
        Range found = {0, 0};
        void *results[] = {&found.address, &found.size};
        if (nv_cuPointerGetAttributes(2, asked, results, range->address)) return 0;
        if (found.address + found.size < range->address + range->size) return 0;
    }
    return 1;
}
