"""Kernel arguments as a pair of values and ctypes types."""

from ctypes import Structure, c_bool, c_char, c_double, c_float, c_int, c_longdouble, c_short, c_uint, c_void_p

import numpy as np
import pytest

from hip import check, hip
from tests.support.kernels import kernel, on_device, on_host, same

SOURCE = """
struct Pair { int a; double b; };
extern "C" __global__ void k(double *out, char c, short s, long long wide, float f, double d, bool yes, Pair p) {
    double all[] = {(double)c, (double)s, (double)wide, f, d, (double)yes, (double)p.a, p.b};
    for (int i = 0; i < 8; i++) out[i] = all[i];
}"""
TYPES = (c_void_p, c_char, c_short, c_int, c_float, c_double, c_bool, None)


class Pair(Structure):
    _fields_ = (("a", c_int), ("b", c_double))


def launch(out, wide=-5, types=TYPES):
    values = (out, b"A", np.int16(-3), wide, 2, np.float32(0.5), True, Pair(7, 1.25))
    check(hip.hipModuleLaunchKernel(kernel(SOURCE), 1, 1, 1, 1, 1, 1, 0, None, (values, types), None))


@pytest.mark.device_results
@pytest.mark.parametrize("address", [int, lambda array: array])
def test_each_value_arrives_and_a_narrow_integer_is_widened(address):
    out = on_device(np.zeros(8))
    launch(address(out))
    same(on_host(out), [65, -3, -5, 2, 0.5, 1, 7, 1.25])


@pytest.mark.parametrize(
    ("index", "declared", "message"),
    [(5, c_float, "takes 8 bytes"), (3, int, "ctypes type"), (5, c_longdouble, "no kernel takes")],
)
def test_a_wrong_type_is_refused(index, declared, message):
    with pytest.raises(TypeError, match=f"'kernelParams': kernel argument {index}: .*{message}"):
        launch(0, types=(*TYPES[:index], declared, *TYPES[index + 1 :]))


def test_a_value_must_fit_its_type():
    with pytest.raises(OverflowError, match="kernel argument 3"):
        launch(0, 2**32, (*TYPES[:3], c_uint, *TYPES[4:]))


def test_there_is_a_type_for_each_value():
    with pytest.raises(TypeError, match="as many types"):
        launch(0, types=TYPES[:-1])
