"""CUDA Python's names from many threads."""

import ctypes

import numpy as np
import pytest

from hip_python_as_cuda.bindings import driver, nvrtc, runtime
from tests.threads.racing import THREADS, succeeds, together
from tests.threads.support import ADD


def checked(result):
    assert not result[0], result[0]
    return result[-1]


@pytest.fixture(autouse=True)
def _started():
    checked(driver.cuInit(0))


def test_each_thread_has_its_own_context_and_last_error():
    def work(index):
        for _ in range(50):
            context = checked(driver.cuCtxCreate(None, 0, 0))
            if index % 2:
                assert runtime.cudaSetDevice(1000) == (runtime.cudaError_t.cudaErrorInvalidDevice,)
            assert checked(driver.cuCtxGetCurrent()) == context
            assert bool(runtime.cudaGetLastError()[0]) == bool(index % 2)
            checked(driver.cuCtxDestroy(context))

    together(work)


@pytest.mark.parametrize(
    ("make", "destroy"),
    [
        (lambda: driver.cuCtxCreate(None, 0, 0), driver.cuCtxDestroy),
        (lambda: driver.cuLinkCreate(0, [], []), driver.cuLinkDestroy),
    ],
    ids=["context", "linker"],
)
def test_one_of_the_threads_that_destroy_the_same_thing_succeeds(make, destroy):
    for _ in range(30):
        (made,) = together(lambda _: checked(make()), 1)  # this thread's own stack of contexts stays as it was
        assert together(lambda _, made=made: succeeds(destroy, made)).count(True) == 1


def test_each_program_has_its_own_handle_and_is_destroyed_once():
    def create(_):
        return [checked(nvrtc.nvrtcCreateProgram(b"int x;", b"x.cu", 0, [], [])) for _ in range(300)]

    programs = [each for own in together(create) for each in own]
    addresses = list(map(int, programs))
    assert len(set(addresses)) == THREADS * 300
    destroyed = together(
        lambda _: sum(succeeds(nvrtc.nvrtcDestroyProgram, nvrtc.nvrtcProgram(each)) for each in addresses)
    )
    assert sum(destroyed) == len(programs)


@pytest.mark.device_results
def test_threads_load_launch_and_unload():
    program = checked(nvrtc.nvrtcCreateProgram(ADD.encode(), b"add.cu", 0, [], []))
    architecture = "".join(map(str, driver.cuDeviceComputeCapability(0)[1:]))
    checked(nvrtc.nvrtcCompileProgram(program, 1, [f"--gpu-architecture=sm_{architecture}".encode()]))
    checked(nvrtc.nvrtcGetCUBIN(program, cubin := bytearray(checked(nvrtc.nvrtcGetCUBINSize(program)))))

    def work(index):
        checked(runtime.cudaSetDevice(0))
        total, stream = checked(driver.cuMemAlloc(4)), checked(driver.cuStreamCreate(1))
        checked(driver.cuMemsetD32Async(total, 0, 1, stream))
        for turn in range(10):
            module = checked(driver.cuModuleLoadData(cubin))
            kernel = checked(driver.cuModuleGetFunction(module, b"k"))
            arguments = (total, index, turn), (None, ctypes.c_int, ctypes.c_long)
            checked(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, 0))
            checked(driver.cuStreamSynchronize(stream))
            checked(driver.cuModuleUnload(module))
        checked(driver.cuMemcpyDtoH(back := np.empty(1, "i4"), total, 4))
        checked(driver.cuStreamDestroy(stream))
        checked(driver.cuMemFree(total))
        return back[0]

    assert together(work) == [10 * index + 45 for index in range(THREADS)]


def test_invented_members_have_one_value_each_and_no_two_the_same(monkeypatch):
    monkeypatch.setenv("HIP_PYTHON_cudaLimit_HALLUCINATE", "1")
    names = [f"cudaLimitOfAnotherRelease{number}" for number in range(200)]
    first, *others = together(
        lambda index: {name: getattr(runtime.cudaLimit, name) for name in names[:: (-1) ** index]}
    )
    assert all(found[name] is first[name] and first[name].name == name for found in others for name in names)
    assert len({each.value for each in first.values()}) == len(names)
