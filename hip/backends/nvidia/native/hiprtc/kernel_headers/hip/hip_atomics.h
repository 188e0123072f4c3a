// The atomic functions that HIP has and CUDA lacks. They are templates, so that a program's own overloads win.
#pragma once

namespace __hip {

template <class T> struct identity { typedef T type; };

// The integer whose atomics serve for a type that CUDA has none for.
template <class T> struct real_bits {};
template <> struct real_bits<float> { typedef unsigned int type; };
template <> struct real_bits<double> { typedef unsigned long long type; };
template <class T> struct long_bits {};
template <> struct long_bits<unsigned long> { typedef unsigned long long type; };

template <class To, class From> __device__ To same_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class Bits, class T, class Change> __device__ T update(T *address, Change change) {
    Bits seen = *(volatile Bits *)address, expected;
    do {
        expected = seen;
        seen = atomicCAS((Bits *)address, expected, same_bits<Bits>(change(same_bits<T>(expected))));
    } while (seen != expected);
    return same_bits<T>(seen);
}

}  // namespace __hip

#define __HIP_REAL_ATOMIC(name, result) \
    template <class T, class Bits = typename __hip::real_bits<T>::type> \
    __device__ T name(T *address, typename __hip::identity<T>::type value) { \
        return __hip::update<Bits>(address, [=](T old) { return result; }); \
    }
__HIP_REAL_ATOMIC(atomicMin, value < old ? value : old)
__HIP_REAL_ATOMIC(atomicMax, value > old ? value : old)
__HIP_REAL_ATOMIC(atomicExch, value)

#define __HIP_LONG_ATOMIC(name) \
    template <class T, class Bits = typename __hip::long_bits<T>::type> \
    __device__ Bits name(T *address, unsigned long long value) { return name((Bits *)address, (Bits)value); }
__HIP_LONG_ATOMIC(atomicAdd)
__HIP_LONG_ATOMIC(atomicMin)
__HIP_LONG_ATOMIC(atomicMax)
__HIP_LONG_ATOMIC(atomicAnd)
__HIP_LONG_ATOMIC(atomicOr)
__HIP_LONG_ATOMIC(atomicXor)
__HIP_LONG_ATOMIC(atomicExch)

template <class T, class Bits = typename __hip::real_bits<T>::type>
__device__ T atomicCAS(T *address, typename __hip::identity<T>::type expected,
                       typename __hip::identity<T>::type value) {
    using __hip::same_bits;
    return same_bits<T>(atomicCAS((Bits *)address, same_bits<Bits>(expected), same_bits<Bits>(value)));
}
template <class T, class Bits = typename __hip::long_bits<T>::type>
__device__ Bits atomicCAS(T *address, unsigned long long expected, unsigned long long value) {
    return atomicCAS((Bits *)address, expected, value);
}

#define __HIP_ATOMIC_FORM(name, call) \
    template <class T> __device__ T name(T *address, typename __hip::identity<T>::type value) { return call; }
__HIP_ATOMIC_FORM(atomicSub, atomicAdd(address, -value))
__HIP_ATOMIC_FORM(atomicAddNoRet, atomicAdd(address, value))
__HIP_ATOMIC_FORM(safeAtomicAdd, atomicAdd(address, value))
__HIP_ATOMIC_FORM(safeAtomicMin, atomicMin(address, value))
__HIP_ATOMIC_FORM(safeAtomicMax, atomicMax(address, value))
__HIP_ATOMIC_FORM(unsafeAtomicAdd, atomicAdd(address, value))
__HIP_ATOMIC_FORM(unsafeAtomicMin, atomicMin(address, value))
__HIP_ATOMIC_FORM(unsafeAtomicMax, atomicMax(address, value))
