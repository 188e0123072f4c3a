// A 16-bit float type, its pair, and their conversions. cuda_fp16.h and cuda_bf16.h each include this, having defined:
//   _ONE, _TWO, _RAW, _RAW2   the types
//   _OTHER                    the other 16-bit float type
//   _NAMED(before, after)     a name that has "half" or "bfloat16" in the middle
//   _FORMAT                   a struct whose functions encode, decode and fused work on the bits
//   _NO_CONVERSIONS           if the program has turned the implicit conversions off

struct alignas(2) _RAW {
    unsigned short x;
};
struct alignas(4) _RAW2 {
    unsigned short x, y;
};

#define __CUDA_INTEGER_CONVERSIONS(_T)                                                    \
    __CUDA_DEVICE _ONE(_T x) : __x(__cuda::from_integer<_FORMAT>(x, cudaRoundNearest)) {} \
    __CUDA_TRUNCATION(_T)
#define __CUDA_TRUNCATION(_T) \
    __CUDA_DEVICE operator _T() const { return __cuda::to_integer<_T>(_FORMAT::decode(__x), cudaRoundZero); }

struct alignas(2) _ONE {
    _ONE() = default;
    __CUDA_DEVICE constexpr _ONE(const _RAW &raw) : __x(raw.x) {}
    __CUDA_DEVICE operator _RAW() const { return {__x}; }
    __CUDA_DEVICE operator _RAW() const volatile { return {__x}; }
    __CUDA_DEVICE _ONE &operator=(const _RAW &raw) { return __x = raw.x, *this; }
    __CUDA_DEVICE volatile _ONE &operator=(const _RAW &raw) volatile { return __x = raw.x, *this; }
    __CUDA_DEVICE volatile _ONE &operator=(const volatile _RAW &raw) volatile { return __x = raw.x, *this; }

#ifndef _NO_CONVERSIONS
    __CUDA_DEVICE _ONE(float x) : __x(_FORMAT::encode(x, cudaRoundNearest)) {}
    __CUDA_DEVICE _ONE(double x) : __x(_FORMAT::encode(x, cudaRoundNearest)) {}
    // It is a template because the other type may be incomplete here.
    template <class _T, class = decltype(_T::__is_other(static_cast<_ONE *>(nullptr)))>
    __CUDA_DEVICE explicit _ONE(_T x) : _ONE(_T::__format::decode(x.__x)) {}
    __CUDA_DEVICE operator float() const { return _FORMAT::decode(__x); }
    __CUDA_DEVICE constexpr operator bool() const { return __x & 0x7FFF; }
    __CUDA_TRUNCATION(char)
    __CUDA_TRUNCATION(signed char)
    __CUDA_TRUNCATION(unsigned char)
    __CUDA_INTEGER_CONVERSIONS(short)
    __CUDA_INTEGER_CONVERSIONS(unsigned short)
    __CUDA_INTEGER_CONVERSIONS(int)
    __CUDA_INTEGER_CONVERSIONS(unsigned)
    __CUDA_INTEGER_CONVERSIONS(long)
    __CUDA_INTEGER_CONVERSIONS(unsigned long)
    __CUDA_INTEGER_CONVERSIONS(long long)
    __CUDA_INTEGER_CONVERSIONS(unsigned long long)
#endif

    using __format = _FORMAT;
    static void __is_other(_OTHER *);
    unsigned short __x;
};

struct alignas(4) _TWO {
    _TWO() = default;
    __CUDA_DEVICE constexpr _TWO(const _ONE &x, const _ONE &y) : x(x), y(y) {}
    __CUDA_DEVICE constexpr _TWO(const _RAW2 &raw) : x(_RAW{raw.x}), y(_RAW{raw.y}) {}
    __CUDA_DEVICE operator _RAW2() const { return {x.__x, y.__x}; }

    _ONE x, y;
};

__CUDA_INLINE _ONE _NAMED(__ushort_as_, )(unsigned short bits) { return _RAW{bits}; }
__CUDA_INLINE _ONE _NAMED(__short_as_, )(short bits) { return _NAMED(__ushort_as_, )(bits); }
__CUDA_INLINE unsigned short _NAMED(__, _as_ushort)(_ONE x) { return x.__x; }
__CUDA_INLINE short _NAMED(__, _as_short)(_ONE x) { return x.__x; }

#define __CUDA_FROM_FLOAT(suffix, mode, ...) \
    __CUDA_INLINE _ONE _NAMED(__float2, _##suffix)(float x) { return _RAW{_FORMAT::encode(x, mode)}; }
#define __CUDA_WITH_INTEGER(suffix, mode, name, _T)                                                                 \
    __CUDA_INLINE _ONE _NAMED(__##name##2, _##suffix)(_T x) { return _RAW{__cuda::from_integer<_FORMAT>(x, mode)}; } \
    __CUDA_INLINE _T _NAMED(__, 2##name##_##suffix)(_ONE x) {                                                        \
        return __cuda::to_integer<_T>(_FORMAT::decode(x.__x), mode);                                                \
    }

__CUDA_IN_EACH_MODE(__CUDA_FROM_FLOAT, )
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, short, short)
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, ushort, unsigned short)
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, int, int)
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, uint, unsigned)
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, ll, long long)
__CUDA_IN_EACH_MODE(__CUDA_WITH_INTEGER, ull, unsigned long long)
__CUDA_WITH_INTEGER(rz, cudaRoundZero, char, signed char)
__CUDA_WITH_INTEGER(rz, cudaRoundZero, uchar, unsigned char)

__CUDA_INLINE _ONE _NAMED(__float2, )(float x) { return _NAMED(__float2, _rn)(x); }
__CUDA_INLINE _ONE _NAMED(__double2, )(double x) { return _RAW{_FORMAT::encode(x, cudaRoundNearest)}; }
__CUDA_INLINE float _NAMED(__, 2float)(_ONE x) { return _FORMAT::decode(x.__x); }

__CUDA_INLINE _TWO _NAMED(make_, 2)(_ONE x, _ONE y) { return {x, y}; }
__CUDA_INLINE _TWO _NAMED(__halves2, 2)(_ONE x, _ONE y) { return {x, y}; }
__CUDA_INLINE _TWO _NAMED(__floats2, 2_rn)(float x, float y) { return {_NAMED(__float2, )(x), _NAMED(__float2, )(y)}; }
__CUDA_INLINE _TWO _NAMED(__float2, 2_rn)(float x) { return _NAMED(__floats2, 2_rn)(x, x); }
__CUDA_INLINE _TWO _NAMED(__float22, 2_rn)(float2 v) { return _NAMED(__floats2, 2_rn)(v.x, v.y); }
__CUDA_INLINE float __low2float(_TWO v) { return _FORMAT::decode(v.x.__x); }
__CUDA_INLINE float __high2float(_TWO v) { return _FORMAT::decode(v.y.__x); }
__CUDA_INLINE float2 _NAMED(__, 22float2)(_TWO v) { return {__low2float(v), __high2float(v)}; }
__CUDA_INLINE _ONE _NAMED(__low2, )(_TWO v) { return v.x; }
__CUDA_INLINE _ONE _NAMED(__high2, )(_TWO v) { return v.y; }
__CUDA_INLINE _TWO _NAMED(__low2, 2)(_TWO v) { return {v.x, v.x}; }
__CUDA_INLINE _TWO _NAMED(__high2, 2)(_TWO v) { return {v.y, v.y}; }
__CUDA_INLINE _TWO _NAMED(__lows2, 2)(_TWO a, _TWO b) { return {a.x, b.x}; }
__CUDA_INLINE _TWO _NAMED(__highs2, 2)(_TWO a, _TWO b) { return {a.y, b.y}; }
__CUDA_INLINE _TWO __lowhigh2highlow(_TWO v) { return {v.y, v.x}; }

#undef __CUDA_WITH_INTEGER
#undef __CUDA_FROM_FLOAT
#undef __CUDA_TRUNCATION
#undef __CUDA_INTEGER_CONVERSIONS
