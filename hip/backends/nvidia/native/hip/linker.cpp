// Linking, by the driver.
#include <algorithm>
#include <memory>

#include "images.h"

namespace {

// The driver writes to the options' values for as long as the link lasts, so they are our own copy.
struct Link {
    nv_CUlinkState state = nullptr;
    JitOptions options;
};

// What hiprtcGetBitcode gives is PTX, and programs call it LLVM bitcode. Real bitcode and AMD's IR are of no use.
hipError_t type_of(hipJitInputType type, const std::string &input, nv_CUjitInputType &theirs) {
    if (type != hipJitInputLLVMBitcode && type != hipJitInputLLVMBundledBitcode) {
        CONVERT(type, theirs);
    } else if (is_elf(input.c_str())) {
        theirs = nv_CU_JIT_INPUT_CUBIN;
    } else if (strstr(input.c_str(), ".target sm_")) {
        theirs = nv_CU_JIT_INPUT_PTX;
    } else {
        return refused(NO_COUNTERPART);
    }
    return hipSuccess;
}

hipError_t add(hipLinkState_t link, hipJitInputType type, std::string input, const char *name, unsigned int count,
               hipJitOption *options, void **values) {
    REQUIRE(link);
    JitOptions theirs;
    nv_CUjitInputType their_type;
    TRY(theirs.read(count, options, values));
    TRY(type_of(type, input, their_type));
    TRY(enter());
    size_t size = their_type == nv_CU_JIT_INPUT_PTX ? strlen(input.c_str()) + 1 : input.size();
    return status(nv_cuLinkAddData(((Link *)link)->state, their_type, input.data(), size, name, count,
                                   theirs.names.data(), values));
}

}  // namespace

hipError_t hipLinkCreate(unsigned int count, hipJitOption *options, void **values, hipLinkState_t *made) {
    REQUIRE(made);
    auto link = std::make_unique<Link>();
    auto &[names, own_values] = link->options;
    TRY(link->options.read(count, options, values));
    // Line information brings the PTX along, and with it the types of the kernels' parameters.
    if (!std::count(names.begin(), names.end(), nv_CU_JIT_GENERATE_LINE_INFO)) {
        names.push_back(nv_CU_JIT_GENERATE_LINE_INFO);
        own_values.push_back((void *)1);
    }
    TRY(enter());
    TRY(status(nv_cuLinkCreate(names.size(), names.data(), own_values.data(), &link->state)));
    *made = (hipLinkState_t)link.release();
    return hipSuccess;
}

hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void *data, size_t size, const char *name,
                          unsigned int count, hipJitOption *options, void **values) {
    REQUIRE(data && size);
    return add(link, type, {(const char *)data, size}, name, count, options, values);
}

hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char *path, unsigned int count,
                          hipJitOption *options, void **values) {
    std::string input;
    TRY(read_file(path, input));
    return add(link, type, std::move(input), path, count, options, values);
}

hipError_t hipLinkComplete(hipLinkState_t link, void **image, size_t *size) {
    REQUIRE(link && image && size);
    TRY(enter());
    return status(nv_cuLinkComplete(((Link *)link)->state, image, size));
}

hipError_t hipLinkDestroy(hipLinkState_t link) {
    REQUIRE(link);
    std::unique_ptr<Link> owned((Link *)link);
    return status(nv_cuLinkDestroy(owned->state));
}
