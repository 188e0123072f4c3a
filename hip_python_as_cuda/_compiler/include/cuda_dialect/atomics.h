// CUDA's overloads of the atomic functions and no others, since programs define those that it lacks.
#pragma once

// An atomic for the whole device is one for the block too. HIP's function is called on the type `As`.
#define __CUDA_ATOMIC_AS(name, T, As)                                                               \
    __CUDA_INLINE T name(T *address, T value) { return __native_##name((As *)address, (As)value); } \
    __CUDA_INLINE T name##_block(T *address, T value) { return name(address, value); }              \
    __CUDA_INLINE T name##_system(T *address, T value) { return __native_##name##_system((As *)address, (As)value); }
#define __CUDA_ATOMIC(name, T) __CUDA_ATOMIC_AS(name, T, T)
#define __CUDA_ATOMICS(name)      \
    __CUDA_ATOMIC(name, int)      \
    __CUDA_ATOMIC(name, unsigned) \
    __CUDA_ATOMIC(name, unsigned long long)
#define __CUDA_BITWISE_ATOMICS(name) \
    __CUDA_ATOMICS(name)             \
    __CUDA_ATOMIC_AS(name, long long, unsigned long long)

__CUDA_ATOMICS(atomicAdd)
__CUDA_ATOMIC(atomicAdd, float)
__CUDA_ATOMIC(atomicAdd, double)
__CUDA_ATOMIC(atomicSub, int)
__CUDA_ATOMIC(atomicSub, unsigned)
__CUDA_ATOMICS(atomicExch)
__CUDA_ATOMIC(atomicExch, float)
__CUDA_ATOMICS(atomicMin)
__CUDA_ATOMIC(atomicMin, long long)
__CUDA_ATOMICS(atomicMax)
__CUDA_ATOMIC(atomicMax, long long)
__CUDA_BITWISE_ATOMICS(atomicAnd)
__CUDA_BITWISE_ATOMICS(atomicOr)
__CUDA_BITWISE_ATOMICS(atomicXor)

#ifndef __HIP_CPU_BACKEND__
// Templates, so that they yield to a HIP that has these functions.
__CUDA_REPLACEABLE unsigned __native_atomicInc_system(unsigned *address, unsigned limit) {
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, "");
}
__CUDA_REPLACEABLE unsigned __native_atomicDec_system(unsigned *address, unsigned limit) {
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, "");
}
#endif
__CUDA_ATOMIC(atomicInc, unsigned)
__CUDA_ATOMIC(atomicDec, unsigned)

#define __CUDA_SWAP(scope, native_scope, T)                                \
    __CUDA_INLINE T atomicCAS##scope(T *address, T expected, T value) {    \
        return __native_atomicCAS##native_scope(address, expected, value); \
    }
#define __CUDA_VECTOR_SUMS(scope)                                                                \
    __CUDA_REPLACEABLE float2 atomicAdd##scope(float2 *address, float2 value) {                  \
        return {atomicAdd##scope(&address->x, value.x), atomicAdd##scope(&address->y, value.y)}; \
    }                                                                                            \
    __CUDA_REPLACEABLE float4 atomicAdd##scope(float4 *address, float4 value) {                  \
        return {atomicAdd##scope(&address->x, value.x), atomicAdd##scope(&address->y, value.y),  \
                atomicAdd##scope(&address->z, value.z), atomicAdd##scope(&address->w, value.w)}; \
    }
#define __CUDA_IN_SCOPE(scope, native_scope)             \
    __CUDA_SWAP(scope, native_scope, int)                \
    __CUDA_SWAP(scope, native_scope, unsigned)           \
    __CUDA_SWAP(scope, native_scope, unsigned long long) \
    __CUDA_VECTOR_SUMS(scope)
__CUDA_IN_SCOPE(, )
__CUDA_IN_SCOPE(_block, )
__CUDA_IN_SCOPE(_system, _system)

__CUDA_INLINE unsigned short atomicCAS(unsigned short *address, unsigned short expected, unsigned short value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

#undef __CUDA_IN_SCOPE
#undef __CUDA_VECTOR_SUMS
#undef __CUDA_SWAP
#undef __CUDA_BITWISE_ATOMICS
#undef __CUDA_ATOMICS
#undef __CUDA_ATOMIC
#undef __CUDA_ATOMIC_AS
