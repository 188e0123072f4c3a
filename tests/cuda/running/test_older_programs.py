"""Programs written for CUDA 12, and for AMD's hip-python-as-cuda."""

import numpy as np
import pytest

from hip import check, hip, hiprtc
from hip_python_as_cuda import cuda, cudart, nvrtc
from hip_python_as_cuda.bindings import driver, runtime
from tests.support.kernels import code


@pytest.mark.parametrize("module", [cuda, driver])
def test_a_context_takes_either_releases_arguments(module):
    for values, named in [((4, 0), {}), ((None, 4, 0), {}), ((4,), {"dev": 0}), ((None,), {"flags": 4, "dev": 0})]:
        context = check(module.cuCtxCreate(*values, **named))
        assert check(module.cuCtxGetFlags()) == 4
        check(module.cuCtxDestroy(context))
    with pytest.raises(TypeError, match=r"cuCtxCreate\(\) missing"):
        module.cuCtxCreate(0)


@pytest.mark.parametrize("module", [cudart, runtime])
def test_a_location_is_a_struct_or_a_device(module):
    host = runtime.cudaMemLocation(runtime.cudaMemLocationType.cudaMemLocationTypeHost)
    managed, advice = check(module.cudaMallocManaged(4096, 1)), module.cudaMemAdviseSetPreferredLocation
    for values, named, device in [
        ((host,), {}, -1),
        ((0,), {}, 0),
        ((), {"location": host}, -1),
        ((), {"device": 0}, 0),
    ]:
        check(module.cudaMemAdvise(managed, 4096, advice, *values, **named))
        asked = module.cudaMemRangeAttributePreferredLocation
        assert check(module.cudaMemRangeGetAttribute(4, asked, managed, 4096)) == device
    assert (
        module.cudaMemPrefetchAsync(managed, 4096, -1, 0)
        == module.cudaMemPrefetchAsync(managed, 4096, host, 0, 0)
        == (0,)
    )


def test_results_follow_the_modules_release():
    graph = check(cuda.cuGraphCreate(0))
    first, second = (check(cuda.cuGraphAddEmptyNode(graph, None, 0)) for _ in range(2))
    check(driver.cuGraphAddDependencies(graph, [first], [second], 1))
    assert check(cuda.cuGraphGetEdges(graph, 1)) == ([first], [second], 1)
    assert len(driver.cuGraphGetEdges(graph, 1)) == len(cuda.cuGraphGetEdges_v2(graph, 1)) == 5


def test_only_cuda_12_has_a_clock_rate():
    ours, filled = check(hip.hipGetDeviceProperties(0)), cudart.cudaDeviceProp()
    assert cudart.cudaGetDeviceProperties(filled, 0) == (cudart.cudaSuccess,)
    assert filled == check(cudart.cudaGetDeviceProperties(0))
    assert (filled.clockRate, filled.gcnArchName, filled.name) == (ours.clockRate, ours.gcnArchName, ours.name)
    assert check(cudart.cudaChooseDevice(filled)) == 0
    assert not hasattr(check(runtime.cudaGetDeviceProperties(0)), "clockRate")
    with pytest.raises(ValueError, match="'prop': the call needs"):
        cudart.cudaGetDeviceProperties(bytearray(8), 0)


def test_amds_module_variables():
    assert cuda.HIP_PYTHON and cudart.HIP_PYTHON and nvrtc.HIP_PYTHON
    assert cuda.hip is cudart.hip_python_mod is hip and nvrtc.hiprtc is nvrtc.hip_python_mod is hiprtc
    assert (cuda.cudaMalloc, cudart.cuMemAlloc_v2) == (runtime.cudaMalloc, driver.cuMemAlloc)


@pytest.mark.device_results
def test_hips_objects_and_ways_mix_with_cudas():
    source = 'extern "C" __global__ void k(int *out, int value) { *out = value; }'
    function = check(cuda.cuModuleGetFunction(check(cuda.cuModuleLoadData(code(source))), b"k"))
    out, stream, result = check(hip.hipMalloc(4)), check(hip.hipStreamCreate()), np.zeros(1, "i4")
    event = check(cudart.cudaEventCreate())
    check(cuda.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, None, (out, 9)))
    check(hip.hipEventRecord(event, cuda.CUstream(int(stream))))
    check(cudart.cudaEventSynchronize(event))
    check(cuda.cuMemcpyDtoH(result, out, 4))
    assert result[0] == 9


@pytest.mark.parametrize("name", ["cudaError_t", "cudaError"])
@pytest.mark.parametrize("through", ["environment", "module"])
def test_members_are_invented_only_when_asked_for(monkeypatch, name, through):
    kind, variable = cudart.cudaError_t, f"HIP_PYTHON_{name}_HALLUCINATE"
    assert not hasattr(kind, "cudaErrorFirst") and getattr(cudart, variable) is False
    if through == "module":
        monkeypatch.setitem(vars(cudart), variable, True)
    else:
        monkeypatch.setenv(variable, "True")
    first, second = kind.cudaErrorFirst, kind.cudaErrorSecond
    assert isinstance(first, kind) and first is kind.cudaErrorFirst and first.name == "cudaErrorFirst"
    assert len({first, second, *kind}) == len(set(kind)) + 2
    assert not hasattr(cuda.CUresult, "cudaErrorFirst")


def test_the_runtime_has_the_drivers_names_as_in_amds_layer():
    assert check(runtime.cuDeviceGetCount()) == check(hip.hipGetDeviceCount())
    architecture = check(hip.hipGetDeviceProperties(0)).gcnArchName.decode()
    assert check(runtime.cudaGetDeviceProperties(0)).gcnArchName == architecture
    assert runtime.CUjitInputType is driver.CUjitInputType
    assert int(runtime.CUjitInputType.hipJitInputLLVMBitcode) == int(hip.hipJitInputLLVMBitcode)
    assert "cuDeviceGetCount" not in runtime.__all__
