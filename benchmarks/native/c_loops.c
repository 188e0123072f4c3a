/* Loops over the vendor's own functions. HIP's and CUDA's take the same arguments, so these serve both. */

#include <stddef.h>

typedef int Launch(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **);
typedef int ConfiguredLaunch(void *, void *, void **, void **);
typedef int Copy(void *, void *, size_t, void *);
typedef int Record(void *, void *);
typedef int Query(void *);
typedef int Gemm(void *, int, int, int, int, int, float *, void *, int, void *, int, float *, void *, int);

int launches(long count, Launch *launch, void *kernel, void *stream, void *x, void *y) {
    float scale = 2;
    int length = 64, status = 0;
    void *arguments[] = {&x, &y, &scale, &length};
    while (count--) status |= launch(kernel, 1, 1, 1, 64, 1, 1, 0, stream, arguments, NULL);
    return status;
}

int configured_launches(long count, ConfiguredLaunch *launch, void *kernel, void *stream, void *x, void *y) {
    float scale = 2;
    int length = 64, status = 0;
    void *arguments[] = {&x, &y, &scale, &length};
    struct {
        unsigned grid[3], block[3], shared_bytes;
        void *stream, *attributes;
        unsigned attribute_count;
    } config = {{1, 1, 1}, {64, 1, 1}, 0, stream};
    while (count--) status |= launch(&config, kernel, arguments, NULL);
    return status;
}

int copies(long count, Copy *copy, void *target, void *source, size_t size, void *stream) {
    int status = 0;
    while (count--) status |= copy(target, source, size, stream);
    return status;
}

int records(long count, Record *record, void *event, void *stream) {
    int status = 0;
    while (count--) status |= record(event, stream);
    return status;
}

int queries(long count, Query *query, void *handle) {
    int status = 0;
    while (count--) status |= query(handle);
    return status;
}

int products(long count, Gemm *gemm, void *handle, int plain, int n, void *a, void *b, void *c) {
    float one = 1, zero = 0;
    int status = 0;
    while (count--) status |= gemm(handle, plain, plain, n, n, n, &one, a, n, b, n, &zero, c, n);
    return status;
}
