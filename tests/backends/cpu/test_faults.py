"""A kernel's fault says where it happened, and the checking mode finds those that would go unseen."""

import platform
import re
from pathlib import Path

import numpy as np
import pytest

from hip import Error, check, hip
from tests.support.kernels import Status, kernel, launch, on_device, results, same

CHECKED = ("-fsanitize=address",)
OVERRUN = """\
__device__ __noinline__ void add(int *to) {
    atomicAdd(to, 1);
}
extern "C" __global__ void overrun(int, int *x, int waits) {
    if (waits) __syncthreads();
    if (blockIdx.y == 2 && threadIdx.x == 3 && threadIdx.z == 1) add(x + 1026);
}
"""
ACCESSES = """
__device__ int table[4] = {1, 2, 3, 4};
struct Large { char bytes[1000]; };
template <class T> __device__ __noinline__ void put(T *to) { *to = T(); }
extern "C" __global__ void k(char *x, int kind, int at) {
    __shared__ char tile[64], other[64];
    extern __shared__ char dynamic[];
    volatile char own[8] = {};
    other[threadIdx.x] = 0;
    __syncthreads();
    if (kind == 0) x[at] = 1;
    if (kind == 1) x[0] = x[at];
    if (kind == 2) atomicAdd((int *)x + at, 1);
    if (kind == 3) put((Large *)x + at);
    if (kind == 4) memcpy(x, x + 500, at);
    if (kind == 5) put(tile + at);
    if (kind == 6) put(dynamic + at);
    if (kind == 7) own[at] = 1;
    if (kind == 8) x[0] = table[at] + __shfl(other[0], 0);
}
"""


def failure(function, threads, *arguments, **options):
    launch(function, threads, *arguments, **options)
    with pytest.raises(Error) as caught:
        check(hip.hipDeviceSynchronize())
    assert caught.value.status == Status.hipErrorIllegalAddress
    return str(caught.value)


@pytest.mark.parametrize("waits", [0, 1])
@pytest.mark.parametrize("options", [(), ("-g",)])
def test_the_error_names_the_kernel_the_thread_the_address_and_the_line(options, waits):
    x = check(hip.hipMalloc(4096))
    text = failure(kernel(OVERRUN, "overrun", options), (5, 2, 2), 0, x, waits, blocks=(1, 4))
    assert f"kernel overrun, block (0, 2, 0), thread (3, 0, 1), accessed address {int(x) + 4104:#x}" in text
    assert f"8 bytes past the end of the allocation of 4096 bytes at {int(x):#x} (argument 1)" in text
    assert ("test.hip:2: " in text) == bool(options)


def test_a_stack_overflow_is_called_one():
    source = """
        __device__ int deep(volatile int *above) { volatile int own[99]; own[0] = *above; return deep(own) + own[0]; }
        __global__ void k(int *out) { *out = deep(out); }
    """
    text = failure(kernel(source, "_Z1kPi"), 1, on_device(np.zeros(1, "i4")))
    assert "kernel k(int*), block (0, 0, 0), thread (0, 0, 0), overflowed its stack" in text


@pytest.mark.parametrize(
    ("kind", "last_good", "first_bad", "words"),
    [
        (0, 998, 999, "wrote 1 byte at address .*, 0 bytes past the end of the allocation of 999 bytes"),
        (0, 0, -1, "wrote 1 byte at address .*, 1 byte before the allocation"),
        (0, 0, 2**30, "wrote 1 byte"),
        (1, 998, 999, "read 1 byte"),
        (2, 248, 249, "4 bytes at address .*, at offset 996 of the allocation"),
        (3, None, 0, "wrote 1000 bytes"),
        (4, 499, 500, "read 500 bytes"),
        (5, 63, 64, "past the end of the shared memory of 64 bytes"),
        (6, 15, 16, "past the end of the shared memory of 16 bytes"),
        (7, 7, 8, "beyond the bounds of an array"),
        (8, 3, 4, "beyond the bounds of an array"),
    ],
)
def test_checking_catches_the_first_byte_out_of_bounds(kind, last_good, first_bad, words):
    function, x = kernel(ACCESSES, options=CHECKED), check(hip.hipMalloc(999))
    if last_good is not None:
        launch(function, 2, x, kind, last_good, shared=16)
        check(hip.hipDeviceSynchronize())
    text = failure(function, 2, x, kind, first_bad, shared=16)
    assert re.search(words, text) and re.search(r"test\.hip:\d+: kernel k", text), text


def test_checking_follows_the_streams_order(monkeypatch):
    monkeypatch.setenv("HIP_PYTHON_CPU_CHECK", "1")
    function = kernel(
        'extern "C" __global__ void k(char *x) { char *own = new char[9](); *x = own[*x]; delete[] own; }'
    )
    x = int(check(hip.hipMallocAsync(1, None)))
    launch(function, 1, x)
    check(hip.hipFreeAsync(x, None))
    check(hip.hipDeviceSynchronize())
    assert "kernel k" in failure(function, 1, x)


def test_a_code_object_of_the_first_release_still_runs_and_names_its_faults():
    status, loaded = hip.hipModuleLoad(str(Path(__file__).with_name("samples") / "block_sums.x86_64.co"))
    assert status == (Status.hipSuccess if platform.machine() == "x86_64" else Status.hipErrorNoBinaryForGpu)
    if loaded:
        function = check(hip.hipModuleGetFunction(loaded, "k"))
        same(results(function, 128, 3, "i4", blocks=3), [1000 + sum(range(block, block + 128)) for block in range(3)])
        assert "kernel k, block (0, 0, 0), accessed address 0x0" in failure(function, 128, None)
