"""What HIP 7.15 tells of a library's kernels and variables."""

import ctypes
import os

import numpy as np
import pytest

from hip import check, hip
from tests.support import kernels

pytestmark = pytest.mark.beyond_stand_in("HIP 7.15")
SOURCE = """
__device__ int table[3] = {7, 8, 9};
extern "C" __global__ void k(char c, double *out, short s) { *out = c + s + table[1]; }
"""


class Parameters(ctypes.Structure):
    _fields_ = (("c", ctypes.c_char), ("out", ctypes.c_void_p), ("s", ctypes.c_short))


@pytest.fixture
def library():
    if os.environ["HIP_PYTHON_BACKEND"] == "rocm" and check(hip.hipRuntimeGetVersion()) < 71500000:
        pytest.skip("needs a GPU under ROCm 10")
    loaded = check(hip.hipLibraryLoadData(kernels.code(SOURCE), None, None, 0, None, None, 0))
    yield loaded
    check(hip.hipLibraryUnload(loaded))


def test_parameters_lie_where_c_puts_them(library):
    kernel = check(hip.hipLibraryGetKernel(library, b"k"))
    expected = [(field.offset, field.size) for field in (Parameters.c, Parameters.out, Parameters.s)]
    assert [tuple(check(hip.hipKernelGetParamInfo(kernel, index))) for index in range(3)] == expected
    assert hip.hipKernelGetParamInfo(kernel, 3)[0] == hip.hipError_t.hipErrorInvalidValue
    hip.hipGetLastError()


def test_a_kernels_function_sees_the_librarys_variable(library):
    table, size = check(hip.hipLibraryGetGlobal(library, b"table"))
    assert size == 12
    check(hip.hipMemcpyHtoD(table, np.array([0, 100, 0], np.int32), size))
    function = check(hip.hipKernelGetFunction(check(hip.hipLibraryGetKernel(library, b"k"))))
    out = kernels.on_device(np.zeros(1))
    kernels.launch(function, 1, ctypes.c_byte(1), out, ctypes.c_short(20))
    assert kernels.on_host(out, 1, np.float64) == [121]
    assert hip.hipLibraryGetGlobal(library, b"absent")[0] == hip.hipError_t.hipErrorNotFound
    hip.hipGetLastError()


def test_a_kernels_attribute_is_read_as_it_was_set(library):
    kernel = check(hip.hipLibraryGetKernel(library, b"k"))
    carveout = hip.hipFunction_attribute.HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
    check(hip.hipKernelSetAttribute(carveout, 40, kernel, 0))
    assert check(hip.hipKernelGetAttribute(carveout, kernel, 0)) == 40
