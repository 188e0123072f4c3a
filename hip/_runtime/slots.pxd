# How the call path hands arguments to a generated thunk, which knows one C signature.

from libc.stdint cimport uint64_t


cdef extern from *:
    """
    #include <stdbool.h>
    #include <stdint.h>

    /* A struct that is passed by value stands behind `p`. */
    typedef union {
        void *p; bool b1; float f4; double f8;
        int8_t i1; int16_t i2; int32_t i4; int64_t i8; uint8_t u1; uint16_t u2; uint32_t u4; uint64_t u8;
    } hipb_slot;
    typedef void (*hipb_thunk)(void *function, hipb_slot *a, void *result);
    """
    ctypedef union Slot "hipb_slot":
        void *p
        uint64_t u8

    ctypedef void (*Thunk "hipb_thunk")(void *function, Slot *arguments, void *result) noexcept nogil
