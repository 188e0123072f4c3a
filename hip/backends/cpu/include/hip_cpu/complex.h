#pragma once

using hipFloatComplex = float2;
using hipDoubleComplex = double2;
using hipComplex = hipFloatComplex;

#define __HIP_COMPLEX(C, T, f)                                                             \
  inline C make_##C(T real, T imaginary) { return {real, imaginary}; }                     \
  inline T hipCreal##f(C z) { return z.x; }                                                \
  inline T hipCimag##f(C z) { return z.y; }                                                \
  inline C hipConj##f(C z) { return {z.x, -z.y}; }                                         \
  inline T hipCsqabs##f(C z) { return z.x * z.x + z.y * z.y; }                             \
  inline T hipCabs##f(C z) { return hypot##f(z.x, z.y); }                                  \
  inline C hipCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                         \
  inline C hipCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                         \
  inline C hipCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  inline C hipCfma##f(C a, C b, C c) { return hipCadd##f(hipCmul##f(a, b), c); }           \
  inline C hipCdiv##f(C a, C b) {                                                          \
    C scaled = hipCmul##f(a, hipConj##f(b));                                               \
    return {scaled.x / hipCsqabs##f(b), scaled.y / hipCsqabs##f(b)};                       \
  }

__HIP_COMPLEX(hipFloatComplex, float, f)
__HIP_COMPLEX(hipDoubleComplex, double, )
#undef __HIP_COMPLEX

inline hipComplex make_hipComplex(float real, float imaginary) { return {real, imaginary}; }
inline hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
inline hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {z.x, z.y}; }
