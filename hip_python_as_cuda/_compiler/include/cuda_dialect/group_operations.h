// The operations that reductions and scans over a group take.
#pragma once

namespace cooperative_groups {

#define __CUDA_OPERATION(name, combined)                                \
    template <class _T> struct name {                                   \
        __device__ _T operator()(_T a, _T b) const { return combined; } \
    };
__CUDA_OPERATION(plus, a + b)
__CUDA_OPERATION(less, b < a ? b : a)
__CUDA_OPERATION(greater, a < b ? b : a)
__CUDA_OPERATION(bit_and, a &b)
__CUDA_OPERATION(bit_or, a | b)
__CUDA_OPERATION(bit_xor, a ^ b)
#undef __CUDA_OPERATION

}  // namespace cooperative_groups
