// HIP's vector types have operators, and CUDA's have none. They are templates, so that a program's own overloads win.
#pragma once

namespace __hip {

template <class V> struct vector {};
#define __HIP_VECTOR(name, n) \
    template <> struct vector<name##n> { \
        typedef decltype(name##n::x) element; \
        static constexpr int length = n; \
    };
#define __HIP_VECTORS(name) __HIP_VECTOR(name, 1) __HIP_VECTOR(name, 2) __HIP_VECTOR(name, 3) __HIP_VECTOR(name, 4)
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1215, 1444  // CUDA 13 deprecates double4 and its like
__HIP_VECTORS(char) __HIP_VECTORS(uchar) __HIP_VECTORS(short) __HIP_VECTORS(ushort)
__HIP_VECTORS(int) __HIP_VECTORS(uint) __HIP_VECTORS(long) __HIP_VECTORS(ulong)
__HIP_VECTORS(longlong) __HIP_VECTORS(ulonglong) __HIP_VECTORS(float) __HIP_VECTORS(double)
#pragma nv_diagnostic pop

template <class V> __device__ V filled(typename vector<V>::element value) {
    V made;
    for (int i = 0; i < vector<V>::length; i++) (&made.x)[i] = value;
    return made;
}

}  // namespace __hip

#define __HIP_OF_VECTORS template <class V, class T = typename __hip::vector<V>::element> __device__
#define __HIP_ELEMENT typename __hip::vector<V>::element
#define __HIP_OPERATOR(op) \
    __HIP_OF_VECTORS V &operator op##=(V &a, const V &b) { \
        for (int i = 0; i < __hip::vector<V>::length; i++) (&a.x)[i] op##= (&b.x)[i]; \
        return a; \
    } \
    __HIP_OF_VECTORS V &operator op##=(V &a, __HIP_ELEMENT b) { return a op##= __hip::filled<V>(b); } \
    __HIP_OF_VECTORS V operator op(V a, const V &b) { return a op##= b; } \
    __HIP_OF_VECTORS V operator op(V a, __HIP_ELEMENT b) { return a op##= b; } \
    __HIP_OF_VECTORS V operator op(__HIP_ELEMENT a, const V &b) { return __hip::filled<V>(a) op b; }
__HIP_OPERATOR(+) __HIP_OPERATOR(-) __HIP_OPERATOR(*) __HIP_OPERATOR(/) __HIP_OPERATOR(%)
__HIP_OPERATOR(&) __HIP_OPERATOR(|) __HIP_OPERATOR(^) __HIP_OPERATOR(<<) __HIP_OPERATOR(>>)

__HIP_OF_VECTORS V operator-(V a) { return a *= T(-1); }
__HIP_OF_VECTORS V operator~(V a) { return a ^= T(-1); }
__HIP_OF_VECTORS bool operator==(const V &a, const V &b) {
    for (int i = 0; i < __hip::vector<V>::length; i++) {
        if ((&a.x)[i] != (&b.x)[i]) return false;
    }
    return true;
}
__HIP_OF_VECTORS bool operator!=(const V &a, const V &b) { return !(a == b); }
