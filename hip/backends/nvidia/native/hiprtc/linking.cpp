// hiprtc's linker is the runtime's, with other statuses.
#include "nvidia/hiprtc.h"

static hiprtcResult linked(hipError_t result) {
    switch (result) {
    case hipSuccess: return HIPRTC_SUCCESS;
    case hipErrorOutOfMemory: return HIPRTC_ERROR_OUT_OF_MEMORY;
    case hipErrorInvalidValue: return HIPRTC_ERROR_INVALID_INPUT;
    case hipErrorFileNotFound: return HIPRTC_ERROR_PROGRAM_CREATION_FAILURE;
    default: return HIPRTC_ERROR_LINKING;
    }
}

hiprtcResult hiprtcLinkCreate(unsigned int count, hipJitOption *options, void **values, hiprtcLinkState *link) {
    return linked(hipLinkCreate(count, options, values, (hipLinkState_t *)link));
}

hiprtcResult hiprtcLinkAddFile(hiprtcLinkState link, hipJitInputType type, const char *path, unsigned int count,
                               hipJitOption *options, void **values) {
    return linked(hipLinkAddFile((hipLinkState_t)link, type, path, count, options, values));
}

hiprtcResult hiprtcLinkAddData(hiprtcLinkState link, hipJitInputType type, void *image, size_t size, const char *name,
                               unsigned int count, hipJitOption *options, void **values) {
    return linked(hipLinkAddData((hipLinkState_t)link, type, image, size, name, count, options, values));
}

hiprtcResult hiprtcLinkComplete(hiprtcLinkState link, void **image, size_t *size) {
    return linked(hipLinkComplete((hipLinkState_t)link, image, size));
}

hiprtcResult hiprtcLinkDestroy(hiprtcLinkState link) { return linked(hipLinkDestroy((hipLinkState_t)link)); }
