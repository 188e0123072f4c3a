"""Threads launch shared kernels, and load and unload modules whose addresses are then reused."""

import numpy as np
import pytest

from hip import check, hip, hiprtc
from tests.support import kernels
from tests.threads.racing import THREADS, together, while_disturbed
from tests.threads.support import ADD, own_stream

LAUNCHES = 100
# The same name with other parameters, so that a signature which outlived its module would be noticed.
SUBTRACT = 'extern "C" __global__ void k(char n, int *x) { atomicAdd(x + threadIdx.x, -n); }'


@pytest.fixture
def totals():
    made = kernels.on_device(np.zeros(4, "i4"))
    yield made
    check(hip.hipFree(made))


@pytest.mark.device_results
@pytest.mark.parametrize("form", [lambda kernel: kernel, int], ids=["handle", "address"])
def test_threads_launch_one_kernel_with_their_own_arguments(totals, form):
    kernel = form(kernels.kernel(ADD))

    def launch(index):
        with own_stream() as stream:
            for turn in range(LAUNCHES):
                kernels.launch(kernel, 4, totals, index, turn, stream=stream)

    together(launch)
    expected = sum(index + turn for index in range(THREADS) for turn in range(LAUNCHES))
    assert kernels.on_host(totals).tolist() == [expected] * 4


@pytest.mark.device_results
def test_a_list_of_arguments_that_is_being_changed_is_launched_whole_or_refused(totals):
    kernel, arguments = kernels.kernel(ADD), [totals, 1000, 1]

    def launch(_):
        launched = 0
        with own_stream() as stream:
            while launched < LAUNCHES:
                try:
                    check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, stream, arguments, None))
                    launched += 1
                except (TypeError, ValueError) as error:
                    assert "hipModuleLaunchKernel()" in str(error)

    def change(_):
        arguments[:] = [None] * 100
        arguments[:] = [totals[:], int("1000"), np.int64(1)]
        check(hip.hipStreamQuery(idle))

    with own_stream() as idle:
        finished = while_disturbed(launch, change)
    assert kernels.on_host(totals).tolist() == [len(finished) * LAUNCHES * 1001] * 4


def load_launch_and_unload(totals):
    images = kernels.code(ADD), kernels.code(SUBTRACT)

    def work(index):
        with own_stream() as stream:
            for turn in range(20):
                subtracts = (index + turn) % 2
                module = check(hip.hipModuleLoadData(images[subtracts]))
                kernel = int(check(hip.hipModuleGetFunction(module, "k")))
                right, wrong = ((3, totals), (totals, 2, 3)) if subtracts else ((totals, 2, 3), (3, totals))
                kernels.launch(kernel, 4, *right, stream=stream)
                with pytest.raises(TypeError, match="hipModuleLaunchKernel"):
                    kernels.launch(kernel, 4, *wrong, stream=stream)
                check(hip.hipStreamSynchronize(stream))
                check(hip.hipModuleUnload(module))

    together(work)


def test_each_loaded_kernel_is_checked_against_its_own_signature(totals):
    load_launch_and_unload(totals)


@pytest.mark.device_results
def test_modules_that_come_and_go_all_compute(totals):
    load_launch_and_unload(totals)
    assert kernels.on_host(totals).tolist() == [THREADS * 10 * (5 - 3)] * 4


def test_each_thread_gets_the_log_of_its_own_failed_compilation():
    def fail(index):
        program = kernels.program(f"#error from thread {index}")
        try:
            check(hiprtc.hiprtcCompileProgram(program, 0, None))
        except RuntimeError as error:
            return f"from thread {index}" in error.detail and error.function
        finally:
            check(hiprtc.hiprtcDestroyProgram(program))

    assert together(fail, 3) == ["hiprtcCompileProgram"] * 3


def test_each_thread_is_told_of_its_own_failed_call():
    calls = [(hip.hipSetDevice, 1000), (hip.hipDeviceGet, 1000), (hip.hipDeviceTotalMem, 1000), (hip.hipInit, 7)]

    def fail(index):
        function, argument = calls[index % len(calls)]
        for _ in range(500):
            with pytest.raises(RuntimeError) as raised:
                check(function(argument))
            assert raised.value.function == function.__name__

    together(fail)
