// Older names of the barriers, hooks for debuggers and profilers, and address spaces.
#pragma once

__CUDA_INLINE int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
__CUDA_INLINE bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
__CUDA_INLINE bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }

// With no debugger attached, a breakpoint ends the kernel.
__CUDA_INLINE void __brkpt() { __trap(); }

__CUDA_INLINE void __assertfail(const char *test, const char *file, unsigned line, const char *function, size_t) {
    __assert_fail(test, file, line, function);
}

// A pointer to global or constant memory is its own address, as it is in CUDA.
__CUDA_INLINE size_t __cvta_generic_to_global(const void *pointer) { return size_t(pointer); }
__CUDA_INLINE size_t __cvta_generic_to_constant(const void *pointer) { return size_t(pointer); }
__CUDA_INLINE void *__cvta_global_to_generic(size_t address) { return (void *)address; }
__CUDA_INLINE void *__cvta_constant_to_generic(size_t address) { return (void *)address; }

// The CPU has one address space, so it can neither tell these apart nor give an address of 32 bits.
#ifndef __HIP_CPU_BACKEND__
__CUDA_INLINE unsigned __isShared(const void *pointer) { return __builtin_amdgcn_is_shared(pointer); }
__CUDA_INLINE unsigned __isLocal(const void *pointer) { return __builtin_amdgcn_is_private(pointer); }
__CUDA_INLINE unsigned __isGlobal(const void *pointer) { return !__isShared(pointer) && !__isLocal(pointer); }

#define __CUDA_ADDRESS_SPACE(name, number)                                           \
    __CUDA_INLINE size_t __cvta_generic_to_##name(const void *pointer) {             \
        return size_t((const __attribute__((address_space(number))) void *)pointer); \
    }                                                                                \
    __CUDA_INLINE void *__cvta_##name##_to_generic(size_t address) {                 \
        return (void *)(__attribute__((address_space(number))) void *)address;       \
    }
__CUDA_ADDRESS_SPACE(shared, 3)
__CUDA_ADDRESS_SPACE(local, 5)
#undef __CUDA_ADDRESS_SPACE
#endif
