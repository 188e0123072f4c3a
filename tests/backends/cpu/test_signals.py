"""What a signal handler raises within a library's call reaches the program from that call."""

import gc
import signal

import numpy as np
import pytest

from hip import check, dnn, hip, hipblas, hiprtc
from tests.support.kernels import on_device, program

EXCEPTIONS = [KeyboardInterrupt, SystemExit, TimeoutError, ValueError]


@pytest.fixture(params=EXCEPTIONS)
def raised(request):
    """The exception that SIGUSR1 and SIGVTALRM raise during the test."""

    def handler(*_):
        raise request.param

    earlier = {number: signal.signal(number, handler) for number in (signal.SIGUSR1, signal.SIGVTALRM)}
    # Python drops what is raised within the collector's callbacks and finalizers, and Hypothesis installs a callback.
    gc.disable()
    yield request.param
    gc.enable()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    for number, each in earlier.items():
        signal.signal(number, each)


@pytest.fixture
def compiler_that_signals(tmp_path, monkeypatch):
    script = tmp_path / "compiler"
    script.write_text('#!/bin/sh\nkill -USR1 $PPID\nexec c++ "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("CXX", str(script))


def test_no_interrupt_of_a_loop_of_calls_is_lost(raised):
    handle, x, norm = check(hipblas.hipblasCreate()), on_device(np.ones(64, "f4")), np.zeros(1, "f4")
    statuses = {hipblas.hipblasSnrm2(handle, 64, x, 1, norm)[0]}
    for _ in range(25):
        with pytest.raises(raised):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
            for _ in range(100_000):
                statuses.add(hipblas.hipblasSnrm2(handle, 64, x, 1, norm)[0])
    assert statuses == {hipblas.HIPBLAS_STATUS_SUCCESS} and norm[0] == 8


def test_from_a_compilation(raised, compiler_that_signals):
    made = program("__global__ void k() {}")
    with pytest.raises(raised):
        hiprtc.hiprtcCompileProgram(made, 0, [])


@pytest.mark.filterwarnings("error::hip.PortabilityWarning")
def test_from_hipdnn(raised):
    memory, handle = int(on_device(np.zeros(8, "f4"))), dnn.create_handle()
    real = dnn.DataType.FLOAT
    graph = dnn.Graph().set_io_data_type(real).set_intermediate_data_type(real).set_compute_data_type(real)
    x = dnn.Tensor.create([2, 4], real).set_uid(1)
    graph.pointwise(x, dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode.RELU_FWD)).set_output(True).set_uid(2)
    assert graph.build(handle).is_good()
    for _ in range(4):
        with pytest.raises(raised):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
            for _ in range(100_000):
                assert graph.execute(handle, {1: memory, 2: memory}, 0).is_good()
        check(hip.hipDeviceSynchronize())
