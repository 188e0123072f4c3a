// Integer intrinsics, and conversions with a chosen rounding.
#pragma once

inline unsigned __popc(unsigned x) { return __builtin_popcount(x); }
inline unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __ffs(int x) { return __builtin_ffs(x); }
inline unsigned __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F));
}

inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mulhi(int x, int y) { return long(x) * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return ulong(x) * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return __int128_t(x) * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t(x) * y >> 64; }
inline int __mul24(int x, int y) { return long(int(uint(x) << 8) >> 8) * (int(uint(y) << 8) >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
inline int __hadd(int x, int y) { return (long(x) + y) >> 1; }
inline int __rhadd(int x, int y) { return (long(x) + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (ulong(x) + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (ulong(x) + y + 1) >> 1; }
inline unsigned __sad(int x, int y, unsigned z) { return labs(long(x) - y) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return labs(long(x) - long(y)) + z; }
inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return (ulong(high) << 32 | low) << min(by, 32u) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return (ulong(high) << 32 | low) >> min(by, 32u);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_lc(low, high, by & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_rc(low, high, by & 31);
}

#define __HIP_BIT_FIELDS(T, bits)                                              \
  inline T __bitextract_u##bits(T x, unsigned start, unsigned width) {         \
    return x >> start % bits & ((T(1) << width % bits) - 1);                   \
  }                                                                            \
  inline T __bitinsert_u##bits(T x, T field, unsigned start, unsigned width) { \
    T mask = ((T(1) << width % bits) - 1) << start % bits;                     \
    return (x & ~mask) | (field << start % bits & mask);                       \
  }

__HIP_BIT_FIELDS(unsigned, 32)
__HIP_BIT_FIELDS(ulong, 64)
#undef __HIP_BIT_FIELDS

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= ((ulong(y) << 32 | x) >> (selector >> 4 * i & 7) * 8 & 0xFF) << 8 * i;
  return result;
}

inline int __float_as_int(float x) { return __hip::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return __float_as_int(x); }
inline float __int_as_float(int x) { return __hip::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return __int_as_float(x); }
inline long long __double_as_longlong(double x) { return __hip::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return __hip::bit_cast<double>(x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(ulong(high) << 32 | uint(low)); }

namespace __hip {

enum Rounding { rn, rz, rd, ru };  // to nearest even, toward zero, down, up

inline double round_to_whole(double x, Rounding mode) {
  return mode == rn ? rint(x) : mode == rz ? trunc(x) : mode == rd ? floor(x) : ceil(x);
}

// To an integer it saturates, and NaN gives 0.
template <class To>
To convert(long double x, Rounding mode) {
  if constexpr (is_float<To>) {
    To nearest = x;
    if (mode == rz) mode = x < 0 ? ru : rd;
    bool wrong_side = (mode == rd && nearest > x) || (mode == ru && nearest < x);
    return wrong_side ? nextafter(nearest, To(mode == rd ? -__builtin_inf() : __builtin_inf())) : nearest;
  } else {
    constexpr To most = ~0ull >> (64 - 8 * sizeof(To) + is_signed<To>), least = ~most;
    double whole = round_to_whole(x, mode);
    return whole != whole ? 0 : whole >= double(most) ? most : whole <= double(least) ? least : To(whole);
  }
}

}  // namespace __hip

#define __HIP_ROUNDINGS(each, ...) \
  each(rn, __VA_ARGS__) each(rz, __VA_ARGS__) each(rd, __VA_ARGS__) each(ru, __VA_ARGS__)

// Templates, so that only those in use cost compile time.
#define __HIP_CONVERSION(mode, name, From, To) \
  template <class T = To> T __##name##_##mode(From x) { return __hip::convert<T>(x, __hip::mode); }
#define __HIP_BOTH_WAYS(real, integer, Integer)                      \
  __HIP_ROUNDINGS(__HIP_CONVERSION, real##2##integer, real, Integer) \
  __HIP_ROUNDINGS(__HIP_CONVERSION, integer##2##real, Integer, real)

__HIP_BOTH_WAYS(float, int, int)
__HIP_BOTH_WAYS(float, uint, unsigned)
__HIP_BOTH_WAYS(float, ll, long long)
__HIP_BOTH_WAYS(float, ull, unsigned long long)
__HIP_BOTH_WAYS(double, int, int)
__HIP_BOTH_WAYS(double, uint, unsigned)
__HIP_BOTH_WAYS(double, ll, long long)
__HIP_BOTH_WAYS(double, ull, unsigned long long)
__HIP_ROUNDINGS(__HIP_CONVERSION, double2float, double, float)

#undef __HIP_BOTH_WAYS
#undef __HIP_CONVERSION
