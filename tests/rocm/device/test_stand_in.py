"""What the other tests assume of the stand-in HSA runtime."""

import ctypes
import sys

from hip import check, hip
from tests.support import processes
from tests.support.hsa.dispatches import last_dispatch
from tests.support.kernels import kernel, launch


def test_the_real_runtime_has_two_devices():
    assert check(hip.hipRuntimeGetVersion()) // 10**5 == 702
    assert check(hip.hipGetDeviceCount()) == 2
    assert check(hip.hipGetDeviceProperties(1)).gcnArchName.startswith(b"gfx942")


def test_a_child_process_has_them_too():
    program = "from hip import check, hip; print(check(hip.hipGetDeviceCount()))"
    assert processes.python(program, command=[sys.executable]) == ["2"]


def test_a_dispatch_is_kept():
    function = kernel('extern "C" __global__ void k(int n) {}', options=["--offload-arch=gfx942"])
    launch(function, (4, 2), 7, blocks=(3, 1, 5), shared=96)
    dispatch = last_dispatch()
    assert (dispatch.kernel, dispatch.device, dispatch.unpack("i")) == ("k", 0, (7,))
    assert (dispatch.grid, dispatch.block, dispatch.shared_bytes) == ((3, 1, 5), (4, 2, 1), 96)
    assert ctypes.c_int.in_dll(ctypes.CDLL("libhsa-runtime64.so.1"), "mock_kernarg").value == 7
