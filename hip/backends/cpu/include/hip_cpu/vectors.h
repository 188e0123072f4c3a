// float4 and its kin, laid out as on ROCm.
#pragma once

template <class T, unsigned N> struct HIP_vector_type;

#define __HIP_VECTOR_MEMBERS                  \
  using value_type = T;                       \
  HIP_vector_type() = default;                \
  T& operator[](size_t i) { return (&x)[i]; } \
  const T& operator[](size_t i) const { return (&x)[i]; }

template <class T>
struct HIP_vector_type<T, 1> {
  T x;
  __HIP_VECTOR_MEMBERS
  template <class A, __hip::If<__hip::is_number<A>, int> = 0> constexpr HIP_vector_type(A x) : x(x) {}
};

template <class T>
struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
  __HIP_VECTOR_MEMBERS
  explicit constexpr HIP_vector_type(T x) : x(x), y() {}
  template <class A, class B> constexpr HIP_vector_type(A x, B y) : x(x), y(y) {}
};

template <class T>
struct HIP_vector_type<T, 3> {
  T x, y, z;
  __HIP_VECTOR_MEMBERS
  explicit constexpr HIP_vector_type(T x) : x(x), y(), z() {}
  template <class A, class B, class C> constexpr HIP_vector_type(A x, B y, C z) : x(x), y(y), z(z) {}
};

template <class T>
struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
  __HIP_VECTOR_MEMBERS
  explicit constexpr HIP_vector_type(T x) : x(x), y(), z(), w() {}
  template <class A, class B, class C, class D> constexpr HIP_vector_type(A x, B y, C z, D w)
      : x(x), y(y), z(z), w(w) {}
};

#undef __HIP_VECTOR_MEMBERS

namespace __hip {

// As on ROCm, an operator gives a scalar to every member, but a constructor gives it only to x.
template <class T, unsigned N>
HIP_vector_type<T, N> spread(T value) {
  HIP_vector_type<T, N> vector;
  for (unsigned i = 0; i < N; ++i) vector[i] = value;
  return vector;
}

}  // namespace __hip

#define __HIP_V HIP_vector_type<T, N>
#define __HIP_OPERATOR(op)                                                                                \
  template <class T, unsigned N> __HIP_V& operator op## = (__HIP_V & a, const __HIP_V& b) {               \
    for (unsigned i = 0; i < N; ++i) a[i] op## = b[i];                                                    \
    return a;                                                                                             \
  }                                                                                                       \
  template <class T, unsigned N> __HIP_V& operator op## = (__HIP_V & a, __hip::Given<T> b) {              \
    return a op## = __hip::spread<T, N>(b);                                                               \
  }                                                                                                       \
  template <class T, unsigned N> __HIP_V operator op(__HIP_V a, const __HIP_V& b) { return a op## = b; }  \
  template <class T, unsigned N> __HIP_V operator op(__HIP_V a, __hip::Given<T> b) { return a op## = b; } \
  template <class T, unsigned N> __HIP_V operator op(__hip::Given<T> a, const __HIP_V& b) {               \
    return __hip::spread<T, N>(a) op b;                                                                   \
  }

__HIP_OPERATOR(+)
__HIP_OPERATOR(-)
__HIP_OPERATOR(*)
__HIP_OPERATOR(/)
__HIP_OPERATOR(%)
__HIP_OPERATOR(&)
__HIP_OPERATOR(|)
__HIP_OPERATOR(^)
__HIP_OPERATOR(<<)
__HIP_OPERATOR(>>)

template <class T, unsigned N> __HIP_V operator-(const __HIP_V& a) { return a * T(-1); }
template <class T, unsigned N> __HIP_V operator~(const __HIP_V& a) { return a ^ T(-1); }
template <class T, unsigned N> bool operator!=(const __HIP_V& a, const __HIP_V& b) { return !(a == b); }

template <class T, unsigned N>
bool operator==(const __HIP_V& a, const __HIP_V& b) {
  for (unsigned i = 0; i < N; ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

#undef __HIP_OPERATOR
#undef __HIP_V

// The makers are templates so that a type costs compile time only where it is used.
#define __HIP_VECTOR(name, T, N, ...)    \
  using name##N = HIP_vector_type<T, N>; \
  template <class V = name##N> constexpr V make_##name##N __VA_ARGS__
#define __HIP_VECTORS(name, T)                                     \
  __HIP_VECTOR(name, T, 1, (T x) { return V(x); })                 \
  __HIP_VECTOR(name, T, 2, (T x, T y) { return V(x, y); })         \
  __HIP_VECTOR(name, T, 3, (T x, T y, T z) { return V(x, y, z); }) \
  __HIP_VECTOR(name, T, 4, (T x, T y, T z, T w) { return V(x, y, z, w); })

__HIP_VECTORS(char, char)
__HIP_VECTORS(uchar, uchar)
__HIP_VECTORS(short, short)
__HIP_VECTORS(ushort, ushort)
__HIP_VECTORS(int, int)
__HIP_VECTORS(uint, uint)
__HIP_VECTORS(long, long)
__HIP_VECTORS(ulong, ulong)
__HIP_VECTORS(longlong, long long)
__HIP_VECTORS(ulonglong, unsigned long long)
__HIP_VECTORS(float, float)
__HIP_VECTORS(double, double)

#undef __HIP_VECTORS
#undef __HIP_VECTOR

// The CUDA layer renames the types above with -D and defines plain structs. This one must come before threadIdx.
#ifdef __HIP_PLAIN_UINT3__
#undef uint3
struct uint3 {
  unsigned x, y, z;
};
#endif

struct dim3 {
  uint x, y, z;
  constexpr dim3(uint x = 1, uint y = 1, uint z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
