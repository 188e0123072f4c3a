// The arithmetic of a 16-bit float type. It follows float16_type.h, and takes three more macros:
//   _NO_OPERATORS, _NO_PAIR_OPERATORS   if the program has turned them off
//   _PACKED                             the compiler's vector of two, if the GPU computes on pairs
// A float has more than twice their precision, so computing in float and rounding again is correctly rounded.

#define __CUDA_WIDE _NAMED(__, 2float)
#define __CUDA_NARROW _NAMED(__float2, )
#define __CUDA_UNARY(name, pair_name, value)          \
    __CUDA_INLINE _ONE name(_ONE a) { return value; } \
    __CUDA_INLINE _TWO pair_name(_TWO a) { return {name(a.x), name(a.y)}; }
#define __CUDA_BINARY(name, pair_name, value)                 \
    __CUDA_INLINE _ONE name(_ONE a, _ONE b) { return value; } \
    __CUDA_INLINE _TWO pair_name(_TWO a, _TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __CUDA_TERNARY(name, pair_name, value)                        \
    __CUDA_INLINE _ONE name(_ONE a, _ONE b, _ONE c) { return value; } \
    __CUDA_INLINE _TWO pair_name(_TWO a, _TWO b, _TWO c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }

// `name` compares two values, and the three others both members of two pairs.
#define __CUDA_COMPARISON(name, test)                                                                       \
    __CUDA_INLINE bool __h##name(_ONE a, _ONE b) {                                                          \
        const float x = __CUDA_WIDE(a), y = __CUDA_WIDE(b);                                                 \
        return test;                                                                                        \
    }                                                                                                       \
    __CUDA_INLINE bool __hb##name##2(_TWO a, _TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    __CUDA_INLINE _TWO __h##name##2(_TWO a, _TWO b) {                                                       \
        return _NAMED(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y));                            \
    }                                                                                                       \
    __CUDA_INLINE unsigned __h##name##2_mask(_TWO a, _TWO b) {                                              \
        return (__h##name(a.x, b.x) ? 0xFFFF : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000 : 0);                 \
    }
#define __CUDA_COMPARISONS(name, test) \
    __CUDA_COMPARISON(name, test)      \
    __CUDA_COMPARISON(name##u, x != x || y != y || test)
__CUDA_COMPARISONS(eq, x == y)
__CUDA_COMPARISONS(ne, x < y || x > y)
__CUDA_COMPARISONS(lt, x < y)
__CUDA_COMPARISONS(le, x <= y)
__CUDA_COMPARISONS(gt, x > y)
__CUDA_COMPARISONS(ge, x >= y)

__CUDA_INLINE bool __hisnan(_ONE a) { return __hneu(a, a); }
__CUDA_INLINE _TWO __hisnan2(_TWO a) { return __hneu2(a, a); }
__CUDA_INLINE int __hisinf(_ONE a) { return __builtin_isinf(__CUDA_WIDE(a)) ? __cuda::sign_of(__CUDA_WIDE(a)) : 0; }

__CUDA_UNARY(__hneg, __hneg2, _NAMED(__ushort_as_, )(a.__x ^ 0x8000))
__CUDA_UNARY(__habs, __habs2, _NAMED(__ushort_as_, )(a.__x & 0x7FFF))

// A negative zero counts as less than a positive one.
__CUDA_BINARY(__hmax, __hmax2, __hisnan(a) || __hlt(a, b) || (__heq(a, b) && a.__x > b.__x) ? b : a)
__CUDA_BINARY(__hmin, __hmin2, __hisnan(a) || __hgt(a, b) || (__heq(a, b) && a.__x < b.__x) ? b : a)
__CUDA_BINARY(__hmax_nan, __hmax2_nan, __hisnan(a) || __hisnan(b) ? _NAMED(__ushort_as_, )(0x7FFF) : __hmax(a, b))
__CUDA_BINARY(__hmin_nan, __hmin2_nan, __hisnan(a) || __hisnan(b) ? _NAMED(__ushort_as_, )(0x7FFF) : __hmin(a, b))

#ifdef _PACKED
#define __CUDA_ON_PAIRS(name, op) __cuda::bit_cast<_TWO>(__cuda::bit_cast<_PACKED>(a) op __cuda::bit_cast<_PACKED>(b))
#else
#define __CUDA_ON_PAIRS(name, op) _TWO(name(a.x, b.x), name(a.y, b.y))
#endif
#define __CUDA_SATURATED(value) __CUDA_NARROW(__saturatef(__CUDA_WIDE(value)))
#define __CUDA_UNFUSED(x) __cuda::rounded_now(__CUDA_WIDE(x))
#define __CUDA_ARITHMETIC(name, op)                                                                          \
    __CUDA_INLINE _ONE __h##name(_ONE a, _ONE b) { return __CUDA_NARROW(__CUDA_WIDE(a) op __CUDA_WIDE(b)); } \
    __CUDA_INLINE _TWO __h##name##2(_TWO a, _TWO b) { return __CUDA_ON_PAIRS(__h##name, op); }               \
    __CUDA_BINARY(__h##name##_sat, __h##name##2_sat, __CUDA_SATURATED(__h##name(a, b)))                      \
    __CUDA_BINARY(__h##name##_rn, __h##name##2_rn,                                                           \
                  __CUDA_NARROW(__cuda::rounded_now(__CUDA_UNFUSED(a) op __CUDA_UNFUSED(b))))
__CUDA_ARITHMETIC(add, +)
__CUDA_ARITHMETIC(sub, -)
__CUDA_ARITHMETIC(mul, *)
__CUDA_BINARY(__hdiv, __h2div, __CUDA_NARROW(__CUDA_WIDE(a) / __CUDA_WIDE(b)))

__CUDA_INLINE _ONE __hfma(_ONE a, _ONE b, _ONE c) {
    return _RAW{_FORMAT::fused(__CUDA_WIDE(a), __CUDA_WIDE(b), __CUDA_WIDE(c))};
}
__CUDA_INLINE _TWO __hfma2(_TWO a, _TWO b, _TWO c) {
#ifdef _PACKED
    using __cuda::bit_cast;
    return bit_cast<_TWO>(__ocml_fma_2f16(bit_cast<_PACKED>(a), bit_cast<_PACKED>(b), bit_cast<_PACKED>(c)));
#else
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
#endif
}
__CUDA_TERNARY(__hfma_sat, __hfma2_sat, __CUDA_SATURATED(__hfma(a, b, c)))
__CUDA_TERNARY(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(a, b, c), _RAW{0}))

// Each pair is a complex number.
__CUDA_INLINE _TWO __hcmadd(_TWO a, _TWO b, _TWO c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __CUDA_MATHS(name) __CUDA_UNARY(h##name, h2##name, __CUDA_NARROW(name##f(__CUDA_WIDE(a))))
__CUDA_MATHS(ceil)
__CUDA_MATHS(floor)
__CUDA_MATHS(rint)
__CUDA_MATHS(trunc)
__CUDA_MATHS(sqrt)
__CUDA_MATHS(rsqrt)
__CUDA_MATHS(exp)
__CUDA_MATHS(exp2)
__CUDA_MATHS(exp10)
__CUDA_MATHS(log)
__CUDA_MATHS(log2)
__CUDA_MATHS(log10)
__CUDA_MATHS(sin)
__CUDA_MATHS(cos)
__CUDA_MATHS(tanh)
__CUDA_UNARY(hrcp, h2rcp, __CUDA_NARROW(1 / __CUDA_WIDE(a)))
__CUDA_UNARY(htanh_approx, h2tanh_approx, htanh(a))

#define __CUDA_OPERATOR(_T, op, function)                                             \
    __CUDA_INLINE _T operator op(const _T &a, const _T &b) { return function(a, b); } \
    __CUDA_INLINE _T &operator op##=(_T &a, const _T &b) { return a = function(a, b); }
#define __CUDA_STEP(_T, op, function, one)                                \
    __CUDA_INLINE _T &operator op(_T &a) { return a = function(a, one); } \
    __CUDA_INLINE _T operator op(_T &a, int) {                            \
        const _T before = a;                                              \
        return op a, before;                                              \
    }
#define __CUDA_RELATION(_T, op, function) \
    __CUDA_INLINE bool operator op(const _T &a, const _T &b) { return function(a, b); }
#define __CUDA_OPERATORS(_T, two, both, divide, one)      \
    __CUDA_OPERATOR(_T, +, __hadd##two)                   \
    __CUDA_OPERATOR(_T, -, __hsub##two)                   \
    __CUDA_OPERATOR(_T, *, __hmul##two)                   \
    __CUDA_OPERATOR(_T, /, divide)                        \
    __CUDA_STEP(_T, ++, __hadd##two, one)                 \
    __CUDA_STEP(_T, --, __hsub##two, one)                 \
    __CUDA_RELATION(_T, ==, __h##both##eq##two)           \
    __CUDA_RELATION(_T, !=, __h##both##neu##two)          \
    __CUDA_RELATION(_T, <, __h##both##lt##two)            \
    __CUDA_RELATION(_T, <=, __h##both##le##two)           \
    __CUDA_RELATION(_T, >, __h##both##gt##two)            \
    __CUDA_RELATION(_T, >=, __h##both##ge##two)           \
    __CUDA_INLINE _T operator+(const _T &a) { return a; } \
    __CUDA_INLINE _T operator-(const _T &a) { return __hneg##two(a); }
#ifndef _NO_OPERATORS
__CUDA_OPERATORS(_ONE, , , __hdiv, __CUDA_NARROW(1))
#endif
#ifndef _NO_PAIR_OPERATORS
__CUDA_OPERATORS(_TWO, 2, b, __h2div, _NAMED(__float2, 2_rn)(1))
#endif

__CUDA_REPLACEABLE _ONE atomicAdd(_ONE *address, _ONE value) {
    return __cuda::add_atomically<unsigned short>(address, value, [](_ONE a, _ONE b) { return __hadd(a, b); });
}
__CUDA_REPLACEABLE _TWO atomicAdd(_TWO *address, _TWO value) {
    return __cuda::add_atomically<unsigned>(address, value, [](_TWO a, _TWO b) { return __hadd2(a, b); });
}

// The program starts with the headers that define these if it may use them.
#ifdef __CUDA_SHUFFLES
__CUDA_SHUFFLES(_ONE)
__CUDA_SHUFFLES(_TWO)
#endif
#ifdef __CUDA_CACHE_HINTS
__CUDA_CACHE_HINTS(_ONE)
__CUDA_CACHE_HINTS(_TWO)
#endif

#undef __CUDA_OPERATORS
#undef __CUDA_RELATION
#undef __CUDA_STEP
#undef __CUDA_OPERATOR
#undef __CUDA_MATHS
#undef __CUDA_ARITHMETIC
#undef __CUDA_UNFUSED
#undef __CUDA_SATURATED
#undef __CUDA_ON_PAIRS
#undef __CUDA_COMPARISONS
#undef __CUDA_COMPARISON
#undef __CUDA_TERNARY
#undef __CUDA_BINARY
#undef __CUDA_UNARY
#undef __CUDA_NARROW
#undef __CUDA_WIDE

#undef _ONE
#undef _TWO
#undef _RAW
#undef _RAW2
#undef _OTHER
#undef _NAMED
#undef _FORMAT
#undef _PACKED
#undef _NO_CONVERSIONS
#undef _NO_OPERATORS
#undef _NO_PAIR_OPERATORS
