// Arithmetic on the two halves or the four bytes of a word, dot products, and the three-way minima and maxima.
#pragma once

namespace __cuda {

// A part of type Part is widened to int, so that no result overflows before it is cut to size.
template <class Part> __CUDA_INLINE int part(unsigned word, int index) {
    return Part(word >> 8 * sizeof(Part) * index);
}

template <class Part, class Operation>
__CUDA_INLINE unsigned each_part(unsigned a, unsigned b, unsigned c, Operation operation) {
    constexpr int bits = 8 * sizeof(Part);
    unsigned word = 0;
    for (int i = 0; i < 32 / bits; ++i) {
        unsigned value = operation(part<Part>(a, i), part<Part>(b, i), part<Part>(c, i));
        word |= (value & ~0u >> (32 - bits)) << bits * i;
    }
    return word;
}

template <class Part> __CUDA_INLINE int saturated(int value) {
    constexpr bool is_signed = Part(-1) < 0;
    constexpr int most = (1 << (8 * sizeof(Part) - is_signed)) - 1;
    return max(min(value, most), is_signed ? ~most : 0);
}

template <class Part> __CUDA_INLINE unsigned sum_of_distances(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i) sum += abs(part<Part>(a, i) - part<Part>(b, i));
    return sum;
}

// The parts of `a` meet the bytes of `b` from `first` on.
template <class Part, class Byte> __CUDA_INLINE unsigned dot(unsigned a, unsigned b, unsigned sum, int first) {
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i) sum += part<Part>(a, i) * part<Byte>(b, first + i);
    return sum;
}

}  // namespace __cuda

#define __CUDA_EACH(Type, value, a, b, c)   \
    using Part = Type;                      \
    return __cuda::each_part<Part>(a, b, c, \
                                   [](int x, [[maybe_unused]] int y, [[maybe_unused]] int z) { return value; });
#define __CUDA_UNARY(name, value)                                                          \
    __CUDA_INLINE unsigned __v##name##2(unsigned a) { __CUDA_EACH(short, value, a, 0, 0) } \
    __CUDA_INLINE unsigned __v##name##4(unsigned a) { __CUDA_EACH(signed char, value, a, 0, 0) }
#define __CUDA_BINARY(name, sign, value)                                                                    \
    __CUDA_INLINE unsigned __v##name##2(unsigned a, unsigned b) { __CUDA_EACH(sign short, value, a, b, 0) } \
    __CUDA_INLINE unsigned __v##name##4(unsigned a, unsigned b) { __CUDA_EACH(sign char, value, a, b, 0) }
#define __CUDA_EITHER_SIGN(name, value)   \
    __CUDA_BINARY(name##s, signed, value) \
    __CUDA_BINARY(name##u, unsigned, value)
#define __CUDA_ORDER(name, op)               \
    __CUDA_EITHER_SIGN(cmp##name, -(x op y)) \
    __CUDA_EITHER_SIGN(set##name, x op y)

__CUDA_UNARY(abs, abs(x))
__CUDA_UNARY(absss, __cuda::saturated<Part>(abs(x)))
__CUDA_UNARY(neg, -x)
__CUDA_UNARY(negss, __cuda::saturated<Part>(-x))
__CUDA_BINARY(add, signed, x + y)
__CUDA_BINARY(sub, signed, x - y)
__CUDA_BINARY(addss, signed, __cuda::saturated<Part>(x + y))
__CUDA_BINARY(addus, unsigned, __cuda::saturated<Part>(x + y))
__CUDA_BINARY(subss, signed, __cuda::saturated<Part>(x - y))
__CUDA_BINARY(subus, unsigned, __cuda::saturated<Part>(x - y))
__CUDA_BINARY(haddu, unsigned, (x + y) >> 1)
__CUDA_BINARY(cmpeq, signed, -(x == y))
__CUDA_BINARY(cmpne, signed, -(x != y))
__CUDA_BINARY(seteq, signed, x == y)
__CUDA_BINARY(setne, signed, x != y)
__CUDA_EITHER_SIGN(avg, (x + y + (x + y >= 0)) >> 1)  // A tie goes away from zero.
__CUDA_EITHER_SIGN(absdiff, abs(x - y))
__CUDA_EITHER_SIGN(min, min(x, y))
__CUDA_EITHER_SIGN(max, max(x, y))
__CUDA_ORDER(lt, <)
__CUDA_ORDER(le, <=)
__CUDA_ORDER(gt, >)
__CUDA_ORDER(ge, >=)

__CUDA_INLINE unsigned __vsads2(unsigned a, unsigned b) { return __cuda::sum_of_distances<short>(a, b); }
__CUDA_INLINE unsigned __vsadu2(unsigned a, unsigned b) { return __cuda::sum_of_distances<unsigned short>(a, b); }
__CUDA_INLINE unsigned __vsads4(unsigned a, unsigned b) { return __cuda::sum_of_distances<signed char>(a, b); }
__CUDA_INLINE unsigned __vsadu4(unsigned a, unsigned b) { return __cuda::sum_of_distances<unsigned char>(a, b); }

#define __CUDA_DOT(name, first, T, Part, Byte, Parts, Bytes)                                    \
    __CUDA_INLINE T name(T a, T b, T sum) { return __cuda::dot<Part, Byte>(a, b, sum, first); } \
    __CUDA_INLINE T name(Parts a, Bytes b, T sum) { return name(__cuda::bit_cast<T>(a), __cuda::bit_cast<T>(b), sum); }
__CUDA_DOT(__dp4a, 0, int, signed char, signed char, char4, char4)
__CUDA_DOT(__dp4a, 0, unsigned, unsigned char, unsigned char, uchar4, uchar4)
__CUDA_DOT(__dp2a_lo, 0, int, short, signed char, short2, char4)
__CUDA_DOT(__dp2a_lo, 0, unsigned, unsigned short, unsigned char, ushort2, uchar4)
__CUDA_DOT(__dp2a_hi, 2, int, short, signed char, short2, char4)
__CUDA_DOT(__dp2a_hi, 2, unsigned, unsigned short, unsigned char, ushort2, uchar4)

// `pick` is min or max, and `wins` is the comparison under which it gives its first argument.
#define __CUDA_EXTREME(pick, wins, s, T, Half)                                                                  \
    __CUDA_INLINE T __vi##pick##3_##s##32(T a, T b, T c) { return pick(pick(a, b), c); }                        \
    __CUDA_INLINE T __viadd##pick##_##s##32(T a, T b, T c) { return pick(T(unsigned(a) + b), c); }              \
    __CUDA_INLINE T __vib##pick##_##s##32(T a, T b, bool *first) { return (*first = a wins b) ? a : b; }        \
    __CUDA_INLINE unsigned __vi##pick##3_##s##16x2(unsigned a, unsigned b, unsigned c) {                        \
        __CUDA_EACH(Half, pick(pick(x, y), z), a, b, c)                                                         \
    }                                                                                                           \
    __CUDA_INLINE unsigned __viadd##pick##_##s##16x2(unsigned a, unsigned b, unsigned c) {                      \
        return __v##pick##s##2(__vadd2(a, b), c);                                                               \
    }                                                                                                           \
    __CUDA_INLINE unsigned __vib##pick##_##s##16x2(unsigned a, unsigned b, bool *high_first, bool *low_first) { \
        *high_first = (Half)(a >> 16) wins(Half)(b >> 16);                                                      \
        *low_first = (Half)a wins(Half) b;                                                                      \
        return __v##pick##s##2(a, b);                                                                           \
    }
#define __CUDA_RELU(name)                                                                          \
    __CUDA_INLINE int name##_s32_relu(int a, int b, int c) { return max(name##_s32(a, b, c), 0); } \
    __CUDA_INLINE unsigned name##_s16x2_relu(unsigned a, unsigned b, unsigned c) {                 \
        return __vmaxs2(name##_s16x2(a, b, c), 0);                                                 \
    }
#define __CUDA_EXTREMES(pick, wins)                                                      \
    __CUDA_EXTREME(pick, wins, s, int, short)                                            \
    __CUDA_EXTREME(pick, wins, u, unsigned, unsigned short)                              \
    __CUDA_RELU(__vi##pick##3)                                                           \
    __CUDA_RELU(__viadd##pick)                                                           \
    __CUDA_INLINE int __vi##pick##_s32_relu(int a, int b) { return max(pick(a, b), 0); } \
    __CUDA_INLINE unsigned __vi##pick##_s16x2_relu(unsigned a, unsigned b) { return __vmaxs2(__v##pick##s2(a, b), 0); }
__CUDA_EXTREMES(min, <=)
__CUDA_EXTREMES(max, >=)

#undef __CUDA_EXTREMES
#undef __CUDA_RELU
#undef __CUDA_EXTREME
#undef __CUDA_DOT
#undef __CUDA_ORDER
#undef __CUDA_EITHER_SIGN
#undef __CUDA_BINARY
#undef __CUDA_UNARY
#undef __CUDA_EACH
