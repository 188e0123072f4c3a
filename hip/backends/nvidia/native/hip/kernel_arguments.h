// HIP's `extra`, a packed buffer of arguments, in the forms that CUDA takes.
#pragma once

#include <vector>

#include "../hip.h"

struct PackedArguments {
    void *buffer = nullptr;
    size_t *size = nullptr;

    hipError_t read(void **extra) {
        for (int pairs = 0; extra[0] != HIP_LAUNCH_PARAM_END; extra += 2, pairs++) {
            bool is_buffer = extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER;
            REQUIRE(pairs < 2 && (is_buffer || extra[0] == HIP_LAUNCH_PARAM_BUFFER_SIZE));
            if (is_buffer) buffer = extra[1];
            else size = (size_t *)extra[1];
        }
        return hipSuccess;
    }

    // The address of each argument. This form allows for padding at the buffer's end, which CUDA refuses in `extra`.
    hipError_t split(nv_CUfunction function, std::vector<void *> &addresses) const {
        size_t offset, bytes;
        while (!nv_cuFuncGetParamInfo(function, addresses.size(), &offset, &bytes)) {
            REQUIRE(buffer && size && offset + bytes <= *size);
            addresses.push_back((char *)buffer + offset);
        }
        return hipSuccess;
    }
};

// Replaces a kernel node's `extra` by `kernelParams`, which point into `addresses`.
template <class KernelNode> hipError_t unpack_extra(KernelNode &node, std::vector<void *> &addresses) {
    if (!node.extra) return hipSuccess;
    REQUIRE(!node.kernelParams);
    PackedArguments packed;
    TRY(packed.read(node.extra));
    TRY(packed.split(node.func, addresses));
    node.kernelParams = addresses.data();
    node.extra = nullptr;
    return hipSuccess;
}
