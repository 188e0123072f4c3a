"""The default streams, which ROCm treats differently."""

import ctypes

import numpy as np
import pytest
from common import Kind, Result, kernel, ok, on_device, on_host
from cuda.bindings import driver, runtime

DEFAULT_STREAMS = [0, runtime.cudaStreamLegacy, runtime.cudaStreamPerThread]
each_default_stream = pytest.mark.parametrize("stream", DEFAULT_STREAMS)


@each_default_stream
def test_what_a_default_stream_is(stream):
    assert ok(runtime.cudaStreamGetFlags(stream)) == ok(driver.cuStreamGetFlags(stream)) == 0
    assert ok(runtime.cudaStreamGetPriority(stream)) == ok(driver.cuStreamGetPriority(stream)) == 0
    assert ok(runtime.cudaStreamGetDevice(stream)) == int(ok(driver.cuStreamGetDevice(stream))) == 0
    assert ok(driver.cuStreamGetCtx(stream)) == ok(driver.cuStreamGetCtx_v2(stream))[0] == ok(driver.cuCtxGetCurrent())
    assert ok(driver.cuStreamIsCapturing(stream)) == ok(driver.cuStreamGetCaptureInfo(stream))[0] == 0
    assert driver.cuStreamDestroy(stream) == (Result.CUDA_ERROR_INVALID_HANDLE,)


def test_the_legacy_stream_is_the_null_stream():
    assert ok(driver.cuStreamGetId(driver.CU_STREAM_LEGACY)) == ok(driver.cuStreamGetId(0))


@each_default_stream
def test_work_in_a_default_stream_is_waited_for(stream):
    other, event, seen = ok(driver.cuStreamCreate(1)), ok(driver.cuEventCreate(0)), []
    first, second = ok(driver.cuMemAllocAsync(4, stream)), on_device(np.zeros(1, "u4"))
    note = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(seen.append)
    ok(driver.cuMemsetD32Async(first, 7, 1, stream))
    ok(driver.cuLaunchHostFunc(stream, driver.CUhostFn(_ptr=ctypes.addressof(note)), 5))
    ok(driver.cuEventRecord(event, stream))
    ok(driver.cuStreamWaitEvent(other, event, 0))
    ok(runtime.cudaMemcpyAsync(second, first, 4, Kind.cudaMemcpyDeviceToDevice, other))
    ok(driver.cuEventRecord(event, other))
    ok(driver.cuStreamWaitEvent(stream, event, 0))
    ok(driver.cuMemFreeAsync(first, stream))
    ok(driver.cuStreamSynchronize(stream))
    assert driver.cuStreamQuery(stream) == (Result.CUDA_SUCCESS,)
    assert (on_host(second, 1, "u4"), seen) == ([7], [5])


@each_default_stream
def test_a_default_stream_in_a_struct(stream):
    config, params = driver.CUlaunchConfig(), driver.CUDA_GRAPH_INSTANTIATE_PARAMS()
    config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimX = config.blockDimY = config.blockDimZ = 1
    config.hStream = params.hUploadStream = stream
    ok(driver.cuLaunchKernelEx(config, kernel('extern "C" __global__ void k() {}'), 0, 0))
    graph, params.flags = (
        ok(driver.cuGraphCreate(0)),
        driver.CUgraphInstantiate_flags.CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD,
    )
    ok(driver.cuGraphAddEmptyNode(graph, None, 0))
    ok(driver.cuGraphLaunch(ok(driver.cuGraphInstantiateWithParams(graph, params)), stream))
    assert driver.cuStreamSynchronize(stream) == (Result.CUDA_SUCCESS,)


def test_a_graph_never_runs_during_a_capture():
    word, graph, stream = on_device(np.zeros(1, "u4")), ok(driver.cuGraphCreate(0)), ok(driver.cuStreamCreate(1))
    ok(runtime.cudaGraphAddMemcpyNode1D(graph, None, 0, word, on_device(np.ones(1, "u4")), 4, Kind.cudaMemcpyDefault))
    executable = ok(driver.cuGraphInstantiate(graph, 0))
    ok(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
    assert driver.cuGraphLaunch(executable, stream) == (Result.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,)
    assert driver.cuStreamEndCapture(stream) == (Result.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, None)
    assert on_host(word, 1, "u4") == [0]
