"""What would corrupt memory under NVIDIA's package, and what cannot carry over."""

import numpy as np
import pytest

from hip import check
from hip_python_as_cuda.bindings import driver, nvrtc, runtime
from tests.cuda.support import BACKEND, python

Result, Status = driver.CUresult, nvrtc.nvrtcResult
PTX = b"// a comment\n.version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }\n"


def compiled(*options):
    program = check(nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void k(int *) {}', b"k.cu", 0, [], []))
    return program, nvrtc.nvrtcCompileProgram(program, len(options), list(options))[0]


def test_short_and_read_only_buffers():
    address = check(driver.cuMemAlloc(64))
    with pytest.raises(ValueError, match=r"cuMemcpyDtoH\(\) argument 'dstHost': the call needs 64 bytes"):
        driver.cuMemcpyDtoH(bytearray(8), address, 64)
    with pytest.raises(ValueError, match=r"cudaMemcpy\(\) argument 'dst': it is read-only"):
        runtime.cudaMemcpy(bytes(64), address, 64, 2)
    with pytest.raises(ValueError, match=r"cuMemcpy2D\(\) argument 'pCopy': srcHost: the call needs 16 bytes"):
        driver.cuMemcpy2D(driver.CUDA_MEMCPY2D(srcHost=np.zeros(1), srcPitch=8, WidthInBytes=8, Height=2))


def test_counts_larger_than_their_lists():
    with pytest.raises(ValueError, match=r"cuGraphAddEmptyNode\(\) argument 'dependencies'"):
        driver.cuGraphAddEmptyNode(check(driver.cuGraphCreate(0)), [], 1)
    with pytest.raises(ValueError, match=r"cuPointerGetAttributes\(\) argument 'attributes'"):
        driver.cuPointerGetAttributes(2, [1], 0)
    with pytest.raises(ValueError, match=r"cuLaunchKernelEx\(\) argument 'config': attrs"):
        driver.cuLaunchKernelEx(driver.CUlaunchConfig(attrs=[driver.CUlaunchAttribute()], numAttrs=2), 0, 0, 0)


def test_a_handle_of_the_wrong_kind():
    with pytest.raises(TypeError, match=r"cuStreamSynchronize\(\) argument 'hStream'.*CUevent"):
        driver.cuStreamSynchronize(driver.CUevent(8))


def test_a_getter_leaves_short_bytes_alone():
    program, _ = compiled()
    short = b" " * (check(nvrtc.nvrtcGetPTXSize(program)) - 1)
    with pytest.raises(ValueError, match=r"nvrtcGetPTX\(\) argument 'ptx': the call needs"):
        nvrtc.nvrtcGetPTX(program, short)
    assert not short.strip()


def test_an_empty_log_does_not_change_the_interpreters_shared_space():
    program, _ = compiled()
    assert check(nvrtc.nvrtcGetProgramLogSize(program)) == 1
    check(nvrtc.nvrtcGetProgramLog(program, bytes([32])))
    assert bytes([32])[0] == 32


def test_a_destroyed_program_and_context():
    program, _ = compiled()
    stale, context = int(program), check(driver.cuCtxCreate(None, 0, 0))
    check(nvrtc.nvrtcDestroyProgram(program))
    check(driver.cuCtxDestroy(context))
    assert nvrtc.nvrtcGetPTXSize(stale) == (Status.NVRTC_ERROR_INVALID_PROGRAM, None)
    assert driver.cuCtxSetCurrent(context) == driver.cuCtxDestroy(context) == (Result.CUDA_ERROR_INVALID_CONTEXT,)


@pytest.mark.parametrize("option", [b"-DA=1\n#error", b'--pre-include=a"b', b"-D", b"--fmad=maybe", b"-arch=volta"])
def test_bad_options(option):
    assert compiled(option)[1] is Status.NVRTC_ERROR_INVALID_OPTION


def test_a_kernels_arguments_are_counted():
    program, _ = compiled()
    check(nvrtc.nvrtcGetPTX(program, image := bytearray(check(nvrtc.nvrtcGetPTXSize(program)))))
    function = check(driver.cuModuleGetFunction(check(driver.cuModuleLoadData(image)), b"k"))
    with pytest.raises(TypeError, match="'kernelParams': the kernel takes 1 arguments, got 0"):
        driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, ((), ()), 0)


@pytest.mark.parametrize("form", [bytes, np.array])
def test_real_ptx_runs_only_on_nvidia(form):
    if BACKEND == "nvidia":
        assert driver.cuModuleLoadData(form(PTX))[0] is Result.CUDA_SUCCESS
        return
    with pytest.warns(RuntimeWarning, match=r"cuModuleLoadData\(\): this is PTX"):
        assert driver.cuModuleLoadData(form(PTX)) == (Result.CUDA_ERROR_INVALID_PTX, None)


def test_what_hip_lacks_is_not_supported():
    graph, missing = check(driver.cuGraphCreate(0)), Result.CUDA_ERROR_NOT_SUPPORTED
    first, second = (check(driver.cuGraphAddEmptyNode(graph, None, 0)) for _ in range(2))
    assert driver.cuGraphAddDependencies(graph, [first], [second], [driver.CUgraphEdgeData(type=1)], 1) == (missing,)
    assert driver.cuGreenCtxCreate(None, 0, 0) == driver.cuGraphGetId(graph) == (missing, None)
    assert driver.cuDeviceGetAttribute(driver.CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID, 0) == (missing, None)
    assert runtime.cudaCtxResetPersistingL2Cache() == runtime.cudaGetLastError() == (runtime.cudaErrorNotSupported,)


def test_with_no_hip_the_first_call_says_what_to_do():
    program = """
        from hip import chip
        from cuda.bindings import runtime
        chip.DLL = "absent.so"
        try:
            runtime.cudaGetDeviceCount()
        except RuntimeError as error:
            print(str(error).startswith("cudaGetDeviceCount: "), "HIP_PYTHON_BACKEND=cpu" in str(error))
    """
    assert python(program) == ["True True"]


def test_a_librarys_kernel_has_its_signature_however_it_was_found():
    program, _ = compiled()
    check(nvrtc.nvrtcGetCUBIN(program, image := bytearray(check(nvrtc.nvrtcGetCUBINSize(program)))))
    libraries = [check(driver.cuLibraryLoadData(image, [], [], 0, [], [], 0)) for _ in range(2)]
    listed = check(driver.cuLibraryEnumerateKernels(1, libraries[0]))[0]
    of_module = check(driver.cuModuleGetFunction(check(driver.cuLibraryGetModule(libraries[1])), b"k"))
    for kernel in (listed, of_module):
        with pytest.raises(TypeError, match="'kernelParams': the kernel takes 1 arguments, got 0"):
            driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, ((), ()), 0)
    check(driver.cuLibraryUnload(libraries[0]))
    assert driver.cuLibraryGetKernel(libraries[0], b"k") == (Result.CUDA_ERROR_INVALID_HANDLE, None)
