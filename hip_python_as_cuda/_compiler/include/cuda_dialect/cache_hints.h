// Loads and stores with a hint for the caches. Only the hints that change what another block can see are kept.
#pragma once

namespace __cuda {

template <int Size> struct Word {
    using type = unsigned long long;
};
template <> struct Word<1> {
    using type = unsigned char;
};
template <> struct Word<2> {
    using type = unsigned short;
};
template <> struct Word<4> {
    using type = unsigned;
};

template <class T> struct Words {
    using Unit = typename Word<sizeof(T)>::type;
    static constexpr int count = sizeof(T) / sizeof(Unit);
    Unit units[count];
};

// Atomic accesses go past the first-level cache, which the blocks of a grid do not share.
template <class T> __CUDA_INLINE T load_uncached(const T *address) {
    Words<T> words;
    const auto *units = reinterpret_cast<const typename Words<T>::Unit *>(address);
    for (int i = 0; i < words.count; ++i) words.units[i] = __atomic_load_n(units + i, __ATOMIC_RELAXED);
    return bit_cast<T>(words);
}

template <class T> __CUDA_INLINE void store_uncached(T *address, T value) {
    const auto words = bit_cast<Words<T>>(value);
    auto *units = reinterpret_cast<typename Words<T>::Unit *>(address);
    for (int i = 0; i < words.count; ++i) __atomic_store_n(units + i, words.units[i], __ATOMIC_RELAXED);
}

}  // namespace __cuda

#define __CUDA_CACHE_HINTS(T)                                                                  \
    __CUDA_INLINE T __ldg(const T *address) { return *address; }                               \
    __CUDA_INLINE T __ldca(const T *address) { return *address; }                              \
    __CUDA_INLINE T __ldcs(const T *address) { return *address; }                              \
    __CUDA_INLINE T __ldlu(const T *address) { return *address; }                              \
    __CUDA_INLINE T __ldcg(const T *address) { return __cuda::load_uncached(address); }        \
    __CUDA_INLINE T __ldcv(const T *address) { return __cuda::load_uncached(address); }        \
    __CUDA_INLINE void __stwb(T *address, T value) { *address = value; }                       \
    __CUDA_INLINE void __stcs(T *address, T value) { *address = value; }                       \
    __CUDA_INLINE void __stcg(T *address, T value) { __cuda::store_uncached(address, value); } \
    __CUDA_INLINE void __stwt(T *address, T value) { __cuda::store_uncached(address, value); }
#define __CUDA_EITHER_SIGN(T)    \
    __CUDA_CACHE_HINTS(signed T) \
    __CUDA_CACHE_HINTS(unsigned T)
#define __CUDA_TWO_AND_FOUR(name) \
    __CUDA_CACHE_HINTS(name##2)   \
    __CUDA_CACHE_HINTS(name##4)

__CUDA_CACHE_HINTS(char)
__CUDA_CACHE_HINTS(float)
__CUDA_CACHE_HINTS(double)
__CUDA_EITHER_SIGN(char)
__CUDA_EITHER_SIGN(short)
__CUDA_EITHER_SIGN(int)
__CUDA_EITHER_SIGN(long)
__CUDA_EITHER_SIGN(long long)
__CUDA_TWO_AND_FOUR(char)
__CUDA_TWO_AND_FOUR(uchar)
__CUDA_TWO_AND_FOUR(short)
__CUDA_TWO_AND_FOUR(ushort)
__CUDA_TWO_AND_FOUR(int)
__CUDA_TWO_AND_FOUR(uint)
__CUDA_TWO_AND_FOUR(float)
__CUDA_CACHE_HINTS(longlong2)
__CUDA_CACHE_HINTS(ulonglong2)
__CUDA_CACHE_HINTS(double2)
#undef __CUDA_TWO_AND_FOUR
#undef __CUDA_EITHER_SIGN
