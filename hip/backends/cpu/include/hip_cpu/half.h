// 16-bit floats. Arithmetic is done in double and rounded once, which gives the correctly rounded result.
#pragma once

struct __half_raw {
  ushort x;
};

namespace __hip {

// The bits of a 16-bit float that has `fraction` bits of fraction.
inline ushort narrow(double x, int fraction, Rounding mode) {
  const int bias = (1 << (14 - fraction)) - 1, infinity = (2 * bias + 1) << fraction,
            sign = __builtin_signbit(x) ? 0x8000 : 0;
  if (x != x) return 0x7FFF;
  if (__builtin_isinf(x)) return sign | infinity;
  int exponent = max(int(__double_as_longlong(x) >> 52 & 0x7FF) - 1023, 1 - bias);
  long bits = (long(exponent + bias - 1) << fraction) + long(fabs(round_to_whole(ldexp(x, fraction - exponent), mode)));
  bool may_overflow = mode == rn || mode == (sign ? rd : ru);
  return sign | min(bits, may_overflow ? infinity : infinity - 1);
}

inline float widen(ushort bits, int fraction) {
  if (fraction == 7) return __uint_as_float(uint(bits) << 16);
  uint shifted = uint(bits & 0x7FFF) << 13;
  float size = shifted >= 0x7C00 << 13 ? __uint_as_float(shifted | 0x7F800000) : __uint_as_float(shifted) * 0x1p112f;
  return bits & 0x8000 ? -size : size;
}

template <int Fraction>
struct Narrow {
  Narrow() = default;
  Narrow(double x, Rounding mode) : data(narrow(x, Fraction, mode)) {}
  template <class T, If<is_number<T>, int> = 0> Narrow(T x) : Narrow(x, rn) {}
  template <int Other> explicit Narrow(Narrow<Other> x) : Narrow(float(x)) {}
  template <class Raw, If<same<Raw, __half_raw> && Fraction == 10, long> = 0> Narrow(Raw raw) : data(raw.x) {}
  template <class Raw, If<same<Raw, __half_raw> && Fraction == 10, long> = 0> operator Raw() const { return {data}; }
  operator float() const { return widen(data, Fraction); }
  Narrow& operator++() { return *this += Narrow(1); }
  Narrow& operator--() { return *this -= Narrow(1); }

  ushort data;
};

// For a pair, which is a type of its own rather than a vector, as its members are not numbers.
template <int Fraction>
struct alignas(4) NarrowPair {
  NarrowPair() = default;
  NarrowPair(Narrow<Fraction> x, Narrow<Fraction> y) : x(x), y(y) {}

  Narrow<Fraction> x, y;
};

#define __HIP_OPERATOR(op)                                                                                          \
  template <int F> Narrow<F> operator op(Narrow<F> a, Narrow<F> b) { return double(a) op double(b); }               \
  template <int F> NarrowPair<F> operator op(NarrowPair<F> a, NarrowPair<F> b) { return {a.x op b.x, a.y op b.y}; } \
  template <int F> Narrow<F>& operator op## = (Narrow<F> & a, Given<Narrow<F>> b) { return a = a op b; }            \
  template <int F> NarrowPair<F>& operator op## = (NarrowPair<F> & a, NarrowPair<F> b) { return a = a op b; }

__HIP_OPERATOR(+)
__HIP_OPERATOR(-)
__HIP_OPERATOR(*)
__HIP_OPERATOR(/)
#undef __HIP_OPERATOR

template <int F> Narrow<F> operator-(Narrow<F> a) { return -float(a); }
template <int F> NarrowPair<F> operator-(NarrowPair<F> a) { return {-a.x, -a.y}; }
template <int F> bool operator==(NarrowPair<F> a, NarrowPair<F> b) { return a.x == b.x && a.y == b.y; }
template <int F> bool operator!=(NarrowPair<F> a, NarrowPair<F> b) { return !(a == b); }

constexpr Kind kind_of(Narrow<10>*) { return Kind::floating; }

}  // namespace __hip

using __half = __hip::Narrow<10>;
using __half2 = __hip::NarrowPair<10>;
using half = __half;
using half2 = __half2;
using hip_bfloat16 = __hip::Narrow<7>;

// Each function takes either kind of 16-bit float; one whose name has a 2 works on both members of a pair.
#define __HIP_ONE __hip::Narrow<F>
#define __HIP_TWO __hip::NarrowPair<F>
#define __HIP_UNARY(name, name2, value)          \
  template <int F> __HIP_ONE name(__HIP_ONE a) { \
    return [](double x) { return value; }(a);    \
  }                                              \
  template <int F> __HIP_TWO name2(__HIP_TWO a) { return {name(a.x), name(a.y)}; }
#define __HIP_BINARY(name, name2, value)                                                    \
  template <int F> __HIP_ONE name(__HIP_ONE a, __hip::Given<__HIP_ONE> b) { return value; } \
  template <int F> __HIP_TWO name2(__HIP_TWO a, __HIP_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __HIP_ARITHMETIC(name, op)                      \
  __HIP_BINARY(__h##name, __h##name##2, a op b)         \
  __HIP_BINARY(__h##name##_rn, __h##name##2_rn, a op b) \
  __HIP_BINARY(__h##name##_sat, __h##name##2_sat, __saturatef(a op b))
#define __HIP_COMPARISON(name, test)                                                       \
  template <int F> bool __h##name(__HIP_ONE a, __hip::Given<__HIP_ONE> b) { return test; } \
  template <int F> __HIP_TWO __h##name##2(__HIP_TWO a, __HIP_TWO b) {                      \
    return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                                     \
  }                                                                                        \
  template <int F> bool __hb##name##2(__HIP_TWO a, __HIP_TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __HIP_COMPARISONS(name, op) __HIP_COMPARISON(name, a op b) __HIP_COMPARISON(name##u, a != a || b != b || a op b)
#define __HIP_FUNCTION(name) __HIP_UNARY(h##name, h2##name, name(x))

// clang-format off
__HIP_ARITHMETIC(add, +) __HIP_ARITHMETIC(sub, -) __HIP_ARITHMETIC(mul, *)
__HIP_BINARY(__hdiv, __h2div, a / b)
__HIP_BINARY(__hmax, __hmax2, max(float(a), float(b))) __HIP_BINARY(__hmin, __hmin2, min(float(a), float(b)))
__HIP_BINARY(__hmax_nan, __hmax2_nan, a != a || a > b ? a : b)
__HIP_BINARY(__hmin_nan, __hmin2_nan, a != a || a < b ? a : b)
__HIP_UNARY(__hneg, __hneg2, -x) __HIP_UNARY(__habs, __habs2, fabs(x)) __HIP_UNARY(hrcp, h2rcp, 1 / x)
__HIP_COMPARISONS(eq, ==) __HIP_COMPARISONS(lt, <) __HIP_COMPARISONS(le, <=) __HIP_COMPARISONS(gt, >)
__HIP_COMPARISONS(ge, >=) __HIP_COMPARISON(ne, a < b || a > b) __HIP_COMPARISON(neu, a != b)
__HIP_FUNCTION(ceil) __HIP_FUNCTION(cos) __HIP_FUNCTION(exp) __HIP_FUNCTION(exp10) __HIP_FUNCTION(exp2)
__HIP_FUNCTION(floor) __HIP_FUNCTION(log) __HIP_FUNCTION(log10) __HIP_FUNCTION(log2) __HIP_FUNCTION(rint)
__HIP_FUNCTION(rsqrt) __HIP_FUNCTION(sin) __HIP_FUNCTION(sqrt) __HIP_FUNCTION(trunc)
    // clang-format on

    template <int F> __HIP_ONE __hfma(__HIP_ONE a, __hip::Given<__HIP_ONE> b, __hip::Given<__HIP_ONE> c) {
  return double(a) * double(b) + double(c);
}
template <int F> __HIP_TWO __hfma2(__HIP_TWO a, __HIP_TWO b, __HIP_TWO c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
template <int F> __HIP_ONE __hfma_sat(__HIP_ONE a, __HIP_ONE b, __HIP_ONE c) { return __saturatef(__hfma(a, b, c)); }
template <int F> __HIP_TWO __hfma2_sat(__HIP_TWO a, __HIP_TWO b, __HIP_TWO c) {
  return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)};
}
template <int F> __HIP_TWO __hisnan2(__HIP_TWO a) { return {a.x != a.x, a.y != a.y}; }
template <int F> bool __hisnan(__HIP_ONE a) { return a != a; }
template <int F> int __hisinf(__HIP_ONE a) { return isinf(float(a)) ? (float(a) < 0 ? -1 : 1) : 0; }
template <int F> float __low2float(__HIP_TWO a) { return a.x; }
template <int F> float __high2float(__HIP_TWO a) { return a.y; }
template <int F> __HIP_TWO __lowhigh2highlow(__HIP_TWO a) { return {a.y, a.x}; }

#undef __HIP_FUNCTION
#undef __HIP_COMPARISONS
#undef __HIP_COMPARISON
#undef __HIP_ARITHMETIC
#undef __HIP_BINARY
#undef __HIP_UNARY
#undef __HIP_TWO
#undef __HIP_ONE

// The conversions of a type whose `name` is half or bfloat16.
#define __HIP_NARROWING(mode, name, One, from, From) \
  template <class T = One> T __##from##2##name##_##mode(From x) { return T(x, __hip::mode); }
#define __HIP_WIDENING(mode, name, One, to, To) \
  template <class T = To> T __##name##2##to##_##mode(One x) { return __hip::convert<T>(float(x), __hip::mode); }
#define __HIP_BOTH_WAYS(...) __HIP_ROUNDINGS(__HIP_NARROWING, __VA_ARGS__) __HIP_ROUNDINGS(__HIP_WIDENING, __VA_ARGS__)
#define __HIP_NARROW_CONVERSIONS(name, One, Two)                              \
  __HIP_ROUNDINGS(__HIP_NARROWING, name, One, float, float)                   \
  __HIP_BOTH_WAYS(name, One, short, short)                                    \
  __HIP_BOTH_WAYS(name, One, ushort, ushort)                                  \
  __HIP_BOTH_WAYS(name, One, int, int)                                        \
  __HIP_BOTH_WAYS(name, One, uint, uint)                                      \
  __HIP_BOTH_WAYS(name, One, ll, long long)                                   \
  __HIP_BOTH_WAYS(name, One, ull, unsigned long long)                         \
  inline One __float2##name(float x) { return x; }                            \
  inline One __double2##name(double x) { return x; }                          \
  inline float __##name##2float(One x) { return x; }                          \
  inline short __##name##_as_short(One x) { return x.data; }                  \
  inline ushort __##name##_as_ushort(One x) { return x.data; }                \
  inline One __ushort_as_##name(ushort x) { return __hip::bit_cast<One>(x); } \
  inline One __short_as_##name(short x) { return __ushort_as_##name(x); }     \
  inline Two make_##name##2(One x, One y) { return {x, y}; }                  \
  inline Two __halves2##name##2(One x, One y) { return {x, y}; }              \
  inline Two __##name##2##name##2(One x) { return {x, x}; }                   \
  inline Two __float2##name##2_rn(float x) { return {x, x}; }                 \
  inline Two __floats2##name##2_rn(float x, float y) { return {x, y}; }       \
  inline Two __float22##name##2_rn(float2 v) { return {v.x, v.y}; }           \
  inline float2 __##name##22float2(Two v) { return {v.x, v.y}; }              \
  inline One __low2##name(Two v) { return v.x; }                              \
  inline One __high2##name(Two v) { return v.y; }                             \
  inline Two __low2##name##2(Two v) { return {v.x, v.x}; }                    \
  inline Two __high2##name##2(Two v) { return {v.y, v.y}; }                   \
  inline Two __lows2##name##2(Two a, Two b) { return {a.x, b.x}; }            \
  inline Two __highs2##name##2(Two a, Two b) { return {a.y, b.y}; }

__HIP_NARROW_CONVERSIONS(half, __half, __half2)
