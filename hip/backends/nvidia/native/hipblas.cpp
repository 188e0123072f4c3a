#include "nvidia/hipblas.h"

const char *hipblasStatusToString(hipblasStatus_t value) {
    const char *name = status_name(value);
    return name ? name : "<undefined hipblasStatus_t value>";
}
