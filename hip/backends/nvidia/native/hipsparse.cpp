#include "nvidia/hipsparse.h"

const char *hipsparseGetErrorName(hipsparseStatus_t value) {
    const char *name = status_name(value);
    return name ? name : "unrecognized status";
}

const char *hipsparseGetErrorString(hipsparseStatus_t value) {
    nv_cusparseStatus_t theirs;
    return convert(value, theirs) ? hipsparseGetErrorName(value) : nv_cusparseGetErrorString(theirs);
}
