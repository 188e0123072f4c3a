// The parts of the C++ library that NVRTC has built in. They yield to a real library that the program includes.
#pragma once

#if __NV_BUILTIN_MOVE_FORWARD
namespace __cuda::moving {

template <class T> struct Referent {
    using type = T;
};
template <class T> struct Referent<T &> {
    using type = T;
};

template <class T> constexpr T &&forward(typename Referent<T>::type &value) noexcept {
    return static_cast<T &&>(value);
}
template <class T> constexpr T &&forward(typename Referent<T>::type &&value) noexcept {
    return static_cast<T &&>(value);
}
template <class T> constexpr typename Referent<T>::type &&move(T &&value) noexcept {
    return static_cast<typename Referent<T>::type &&>(value);
}

}  // namespace __cuda::moving

// A qualified name is looked up through this only if namespace std has no such name of its own.
namespace std {
using namespace __cuda::moving;
}
#endif

#if __NV_BUILTIN_INITIALIZER_LIST
// These are the include guards of libstdc++'s and libc++'s <initializer_list>.
#define _INITIALIZER_LIST
#define _LIBCPP_INITIALIZER_LIST

namespace std {

template <class T> class initializer_list {
    const T *first_ = nullptr;
    size_t count_ = 0;
    constexpr initializer_list(const T *first, size_t count) : first_(first), count_(count) {}

public:
    using value_type = T;
    using size_type = size_t;
    using reference = const T &;
    using const_reference = const T &;
    using iterator = const T *;
    using const_iterator = const T *;

    constexpr initializer_list() noexcept {}
    constexpr size_t size() const noexcept { return count_; }
    constexpr const T *begin() const noexcept { return first_; }
    constexpr const T *end() const noexcept { return first_ + count_; }
};

}  // namespace std
#endif

// Placement new is a template so that the one in <new> is preferred.
template <class = void> __CUDA_INLINE void *operator new(size_t, void *place) noexcept { return place; }
template <class = void> __CUDA_INLINE void *operator new[](size_t, void *place) noexcept { return place; }

#ifndef __HIP_CPU_BACKEND__
template <class = void> __CUDA_INLINE void operator delete(void *, void *) noexcept {}
template <class = void> __CUDA_INLINE void operator delete[](void *, void *) noexcept {}
__CUDA_INLINE void *operator new(size_t size) { return malloc(size); }
__CUDA_INLINE void *operator new[](size_t size) { return malloc(size); }
__CUDA_INLINE void operator delete(void *memory) noexcept { free(memory); }
__CUDA_INLINE void operator delete[](void *memory) noexcept { free(memory); }
__CUDA_INLINE void operator delete(void *memory, size_t) noexcept { free(memory); }
__CUDA_INLINE void operator delete[](void *memory, size_t) noexcept { free(memory); }
#endif
