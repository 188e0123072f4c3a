"""A stand-in for a framework's tensor, over a NumPy array."""

import ctypes

import numpy as np


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p), ("device", ctypes.c_int32 * 2), ("ndim", ctypes.c_int32), ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16), ("shape", ctypes.c_void_p), ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )  # fmt: skip


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(DLTensor))
def describe(tensor, out):
    numbers, array = tensor.numbers.ctypes.data, tensor.array
    out[0] = DLTensor(array.ctypes.data - 8, (1, 0), array.ndim, 2, 32, 1, numbers, numbers + 8 * array.ndim, 8)
    return 0


EXCHANGE_NAME = b"dlpack_exchange_api"
EXCHANGE_TABLE = (ctypes.c_uint64 * 7)(1 | 3 << 32, 0, 0, 0, 0, ctypes.cast(describe, ctypes.c_void_p).value, 0)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Exchanged:
    """A float32 tensor that offers DLPack's C exchange API, as PyTorch's do, and counts its slower exports."""

    __dlpack_c_exchange_api__ = new_capsule(EXCHANGE_TABLE, EXCHANGE_NAME, None)

    def __init__(self, array):
        self.array, self.exports = array, 0
        self.numbers = np.array([*array.shape, *(stride // 4 for stride in array.strides)], np.int64)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        self.exports += 1
        return self.array.__dlpack__(**options)
