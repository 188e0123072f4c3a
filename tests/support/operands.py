"""Seeded operands for the libraries' tests, and their way to the device and back."""

import numpy as np
import pytest

from hip import check, hip

PRECISIONS = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
_DATA_TYPES = {"e": "R_16F", "f": "R_32F", "d": "R_64F", "F": "C_32F", "D": "C_64F", "b": "R_8I", "i": "R_32I"}


def data_type(dtype):
    return hip.hipDataType[f"HIP_{_DATA_TYPES[np.dtype(dtype).char]}"]


def real_type(dtype):
    return np.empty(0, dtype).real.dtype


def random(rng, shape, dtype):
    values = rng.uniform(-1, 1, shape)
    return (values + 1j * rng.uniform(-1, 1, shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def assert_close(actual, expected, name=""):
    """To the precision of `actual`, for results of a few dozen operations on numbers near 1."""
    dtype = np.asarray(actual).dtype
    tolerance = 0 if dtype.kind in "iu" else {2: 4e-2, 4: 2e-4, 8: 1e-11}[real_type(dtype).itemsize]
    wide = [np.asarray(each).astype(np.complex128) for each in (actual, expected)]
    np.testing.assert_allclose(*wide, rtol=tolerance, atol=tolerance, err_msg=name)


class Stored:
    """A NumPy array's copy in device memory, which the bindings take as they take any device array."""

    def __init__(self, array, order):
        self._like, self._order = array, order
        flat = np.ravel(array, order)
        self.memory = check(hip.hipMalloc(max(flat.nbytes, 1)))
        self.address = int(self.memory)
        self.__cuda_array_interface__ = {
            "version": 3, "data": (self.address, False), "shape": (flat.nbytes,), "typestr": "|u1",
        }  # fmt: skip
        if flat.size:
            check(hip.hipMemcpy(self.memory, flat.view(np.uint8), flat.nbytes, hip.hipMemcpyKind.hipMemcpyHostToDevice))
            # A copy from pageable memory may still be on its way, and a non-blocking stream would not wait for it.
            check(hip.hipStreamSynchronize(None))

    def get(self):
        flat = np.empty(self._like.size, self._like.dtype)
        if flat.size:
            check(hip.hipMemcpy(flat.view(np.uint8), self.memory, flat.nbytes, hip.hipMemcpyKind.hipMemcpyDeviceToHost))
        return flat.reshape(self._like.shape, order=self._order)


@pytest.fixture
def upload():
    """Copies an array to the device, column by column unless told otherwise, for as long as the test lasts."""
    made = []

    def copy(array, order="F"):
        made.append(Stored(np.asarray(array), order))
        return made[-1]

    yield copy
    for each in made:
        check(hip.hipFree(each.memory))


@pytest.fixture
def rng():
    return np.random.default_rng(7)
