// The maths functions: the C library's, and the ones that GPUs add. The fast intrinsics are as exact as the slow ones.
#pragma once

// `namef`, `name`, and the overload of `name` for float.
#define __HIP_OVERLOAD_1(name) \
  template <class T, __hip::If<__hip::same<T, float>, int> = 0> auto name(T x) { return name##f(x); }
#define __HIP_OVERLOAD_2(name) \
  template <class T, __hip::If<__hip::same<T, float>, int> = 0> T name(T x, T y) { return name##f(x, y); }
#define __HIP_LIBM_1(name)                  \
  extern "C" float name##f(float) noexcept; \
  extern "C" double name(double) noexcept;  \
  __HIP_OVERLOAD_1(name)
#define __HIP_LIBM_2(name)                         \
  extern "C" float name##f(float, float) noexcept; \
  extern "C" double name(double, double) noexcept; \
  __HIP_OVERLOAD_2(name)
#define __HIP_LIBM_TO(Result, name)          \
  extern "C" Result name##f(float) noexcept; \
  extern "C" Result name(double) noexcept;   \
  __HIP_OVERLOAD_1(name)
#define __HIP_LIBM_WITH(Second, name)               \
  extern "C" float name##f(float, Second) noexcept; \
  extern "C" double name(double, Second) noexcept;  \
  template <class T, __hip::If<__hip::same<T, float>, int> = 0> T name(T x, Second y) { return name##f(x, y); }

// clang-format off
__HIP_LIBM_1(acos) __HIP_LIBM_1(acosh) __HIP_LIBM_1(asin) __HIP_LIBM_1(asinh) __HIP_LIBM_1(atan) __HIP_LIBM_1(atanh)
__HIP_LIBM_1(cbrt) __HIP_LIBM_1(ceil) __HIP_LIBM_1(cos) __HIP_LIBM_1(cosh) __HIP_LIBM_1(erf) __HIP_LIBM_1(erfc)
__HIP_LIBM_1(exp) __HIP_LIBM_1(exp10) __HIP_LIBM_1(exp2) __HIP_LIBM_1(expm1) __HIP_LIBM_1(fabs) __HIP_LIBM_1(floor)
__HIP_LIBM_1(j0) __HIP_LIBM_1(j1) __HIP_LIBM_1(lgamma) __HIP_LIBM_1(log) __HIP_LIBM_1(log10) __HIP_LIBM_1(log1p)
__HIP_LIBM_1(log2) __HIP_LIBM_1(logb) __HIP_LIBM_1(nearbyint) __HIP_LIBM_1(rint) __HIP_LIBM_1(round) __HIP_LIBM_1(sin)
__HIP_LIBM_1(sinh) __HIP_LIBM_1(sqrt) __HIP_LIBM_1(tan) __HIP_LIBM_1(tanh) __HIP_LIBM_1(tgamma) __HIP_LIBM_1(trunc)
__HIP_LIBM_1(y0) __HIP_LIBM_1(y1)
__HIP_LIBM_2(atan2) __HIP_LIBM_2(copysign) __HIP_LIBM_2(fdim) __HIP_LIBM_2(fmax) __HIP_LIBM_2(fmin) __HIP_LIBM_2(fmod)
__HIP_LIBM_2(hypot) __HIP_LIBM_2(nextafter) __HIP_LIBM_2(pow) __HIP_LIBM_2(remainder)
__HIP_LIBM_TO(int, ilogb) __HIP_LIBM_TO(long, lrint) __HIP_LIBM_TO(long, lround) __HIP_LIBM_TO(long long, llrint)
__HIP_LIBM_TO(long long, llround)
__HIP_LIBM_WITH(int, ldexp) __HIP_LIBM_WITH(int, scalbn) __HIP_LIBM_WITH(long, scalbln) __HIP_LIBM_WITH(int*, frexp)

extern "C" {
float fmaf(float, float, float) noexcept;          double fma(double, double, double) noexcept;
float modff(float, float*) noexcept;               double modf(double, double*) noexcept;
float remquof(float, float, int*) noexcept;        double remquo(double, double, int*) noexcept;
void sincosf(float, float*, float*) noexcept;      void sincos(double, double*, double*) noexcept;
float jnf(int, float) noexcept;                    double jn(int, double) noexcept;
float ynf(int, float) noexcept;                    double yn(int, double) noexcept;
float nanf(const char*) noexcept;                  double nan(const char*) noexcept;
int abs(int) noexcept;
long labs(long) noexcept;
long long llabs(long long) noexcept;
}
// clang-format on

template <class T> __hip::If<__hip::same<T, float>, T> fma(T x, T y, T z) { return fmaf(x, y, z); }
template <class T> __hip::If<__hip::same<T, float>, T> modf(T x, T* whole) { return modff(x, whole); }
template <class T> __hip::If<__hip::same<T, float>, T> pow(T x, int n) { return powf(x, n); }
template <class T> __hip::If<__hip::same<T, float>, void> sincos(T x, T* s, T* c) { sincosf(x, s, c); }
template <class T> __hip::If<__hip::is_float<T>, bool> isnan(T x) { return __builtin_isnan(x); }
template <class T> __hip::If<__hip::is_float<T>, bool> isinf(T x) { return __builtin_isinf(x); }
template <class T> __hip::If<__hip::is_float<T>, bool> isfinite(T x) { return __builtin_isfinite(x); }
template <class T> __hip::If<__hip::is_float<T>, bool> signbit(T x) { return __builtin_signbit(x); }
template <class T> __hip::If<__hip::one_of<T, long, long long, float, double>, T> abs(T x) { return x > 0 ? x : 0 - x; }

// Of a number and a NaN, both give the number.
template <class A, class B,
          __hip::If<(__hip::is_number<A> || __is_enum(A)) && (__hip::is_number<B> || __is_enum(B)), int> = 0>
constexpr auto min(A a, B b) {
  const decltype(a + b) x = a, y = b;
  return y < x || x != x ? y : x;
}

template <class A, class B,
          __hip::If<(__hip::is_number<A> || __is_enum(A)) && (__hip::is_number<B> || __is_enum(B)), int> = 0>
constexpr auto max(A a, B b) {
  const decltype(a + b) x = a, y = b;
  return y > x || x != x ? y : x;
}

namespace __hip {

constexpr double kPi = 3.14159265358979323846, kSqrt2 = 1.41421356237309504880, kSqrtPi = 1.77245385090551602730;

long double wide_j0(long double) __asm__("j0l"), wide_j1(long double) __asm__("j1l");
long double wide_y0(long double) __asm__("y0l"), wide_y1(long double) __asm__("y1l");

// sin(pi * (x + quarters / 2)), reduced exactly.
inline double sin_of_turns(double x, int quarters) {
  x = fmod(x, 2);
  double nearest = rint(2 * x), rest = kPi * (x - nearest / 2);
  int quadrant = x == x ? (int(nearest) + quarters) & 3 : 0;
  double value = quadrant & 1 ? cos(rest) : sin(rest);
  return quadrant & 2 ? 0 - value : value;
}

inline double scaled_erfc(double x) {
  if (x < -27) return __builtin_inf();
  if (x < 25) return exp(x * x) * (1 + fma(x, x, -x * x)) * erfc(x);
  double sum = 1;
  for (int n = 15; n > 0; n -= 2) sum = 1 - sum * n / (2 * x * x);
  return sum / kSqrtPi / x;
}

// Newton's method on log(erfc(x)), which is concave, and so it converges from any start.
inline double inverse_erfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
  double tail = y > 1 ? 2 - y : y, x = sqrt(-log(tail));
  for (int i = 0; i < 8; ++i) x += (log(scaled_erfc(x)) - x * x - log(tail)) * scaled_erfc(x) * kSqrtPi / 2;
  return y > 1 ? -x : x;
}

inline double inverse_erf(double y) {
  if (!(fabs(y) < 0.5)) return copysign(inverse_erfc(1 - fabs(y)), y);
  double x = y;
  for (int i = 0; i < 6; ++i) x -= (erf(x) - y) * exp(x * x) * kSqrtPi / 2;
  return x;
}

inline double bessel_i(int order, double x) {
  if (fabs(x) > 720) return order ? x * __builtin_inf() : __builtin_inf();
  long double term = order ? x / 2.0L : 1, sum = term;
  for (int k = 1; term / sum > 1e-19; ++k) sum += term *= x / 2.0L * x / (2 * k * (k + order));
  return sum;
}

// In long double no square overflows, and the result and its reciprocal are rounded once.
template <class T>
long double length(int count, const T* values) {
  long double total = 0;
  for (int i = 0; i < count; ++i) total = __builtin_hypotl(total, values[i]);
  return total;
}

inline long double length(double x, double y, double z = 0, double w = 0) {
  const double values[] = {x, y, z, w};
  return length(4, values);
}

}  // namespace __hip

#define __HIP_DERIVED(name, value)                                    \
  __HIP_C double name(double x) noexcept { return value; }            \
  __HIP_C float name##f(float x) noexcept { return name(double(x)); } \
  __HIP_OVERLOAD_1(name)

__HIP_DERIVED(rsqrt, 1 / sqrt(x))
__HIP_DERIVED(rcbrt, 1 / __builtin_cbrtl(x))
__HIP_DERIVED(sinpi, __hip::sin_of_turns(x, 0))
__HIP_DERIVED(cospi, __hip::sin_of_turns(x, 1))
__HIP_DERIVED(erfcx, __hip::scaled_erfc(x))
__HIP_DERIVED(erfinv, __hip::inverse_erf(x))
__HIP_DERIVED(erfcinv, fabs(1 - x) < 0.5 ? __hip::inverse_erf(1 - x) : __hip::inverse_erfc(x))
__HIP_DERIVED(normcdf, __builtin_erfcl(-x / __builtin_sqrtl(2)) / 2)
__HIP_DERIVED(normcdfinv, -__hip::kSqrt2* erfcinv(2 * x))
__HIP_DERIVED(cyl_bessel_i0, __hip::bessel_i(0, x))
__HIP_DERIVED(cyl_bessel_i1, __hip::bessel_i(1, x))

// The C library's own lose many digits near their zeros.
__HIP_C double j0(double x) noexcept { return __hip::wide_j0(x); }
__HIP_C double j1(double x) noexcept { return __hip::wide_j1(x); }
__HIP_C double y0(double x) noexcept { return __hip::wide_y0(x); }
__HIP_C double y1(double x) noexcept { return __hip::wide_y1(x); }

#define __HIP_FOR_BOTH(T, f)                                                                 \
  inline void sincospi##f(T x, T* s, T* c) { *s = sinpi##f(x), *c = cospi##f(x); }           \
  inline T rhypot##f(T x, T y) { return 1 / __hip::length(x, y); }                           \
  inline T norm3d##f(T x, T y, T z) { return __hip::length(x, y, z); }                       \
  inline T norm4d##f(T x, T y, T z, T w) { return __hip::length(x, y, z, w); }               \
  inline T rnorm3d##f(T x, T y, T z) { return 1 / __hip::length(x, y, z); }                  \
  inline T rnorm4d##f(T x, T y, T z, T w) { return 1 / __hip::length(x, y, z, w); }          \
  inline T norm##f(int count, const T* values) { return __hip::length(count, values); }      \
  inline T rnorm##f(int count, const T* values) { return 1 / __hip::length(count, values); } \
  inline T powi##f(T x, int n) { return pow(double(x), double(n)); }

__HIP_FOR_BOTH(float, f)
__HIP_FOR_BOTH(double, )

#define __HIP_FAST(name) \
  __HIP_C float __##name(float x) noexcept { return name(x); }
__HIP_FAST(sinf)
__HIP_FAST(cosf)
__HIP_FAST(tanf)
__HIP_FAST(expf)
__HIP_FAST(exp10f)
__HIP_FAST(logf)
__HIP_FAST(log2f)
__HIP_FAST(log10f)
__HIP_C float __powf(float x, float y) noexcept { return powf(x, y); }
__HIP_C void __sincosf(float x, float* s, float* c) noexcept { sincosf(x, s, c); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

#define __HIP_ROUNDED(T, p)                          \
  inline T __##p##add_rn(T x, T y) { return x + y; } \
  inline T __##p##sub_rn(T x, T y) { return x - y; } \
  inline T __##p##mul_rn(T x, T y) { return x * y; } \
  inline T __##p##div_rn(T x, T y) { return x / y; } \
  inline T __##p##rcp_rn(T x) { return 1 / x; }      \
  inline T __##p##sqrt_rn(T x) { return sqrt(x); }

__HIP_ROUNDED(float, f)
__HIP_ROUNDED(double, d)
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#undef __HIP_OVERLOAD_1
#undef __HIP_OVERLOAD_2
#undef __HIP_LIBM_1
#undef __HIP_LIBM_2
#undef __HIP_LIBM_TO
#undef __HIP_LIBM_WITH
#undef __HIP_DERIVED
#undef __HIP_FOR_BOTH
#undef __HIP_FAST
#undef __HIP_ROUNDED
