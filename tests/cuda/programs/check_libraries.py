"""Modules, libraries, and what their kernels say of themselves."""

import ctypes

import numpy as np
import pytest
from common import Error, Result, code, compiled, fetched, ok, on_device, on_host, program
from cuda.bindings import driver, runtime

Attribute, Option, LaunchAttribute = driver.CUfunction_attribute, driver.CUjit_option, driver.CUlaunchAttributeID
SOURCE = """
__device__ int table[3];
extern "C" __global__ void store(char tag, int *out) { *out = tag + table[1]; }
extern "C" __global__ void idle() {}
"""
STORE_TYPES = (ctypes.c_byte, None)


@pytest.fixture
def library():
    image = bytearray(code(SOURCE))
    made = ok(driver.cuLibraryLoadData(image, [], [], 0, [], [], 0))
    yield made
    ok(driver.cuLibraryUnload(made))


@pytest.fixture
def kernel(library):
    return ok(driver.cuLibraryGetKernel(library, b"store"))


def configuration(**attributes):
    config, listed = driver.CUlaunchConfig(), []
    config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimX = config.blockDimY = config.blockDimZ = 1
    for name, value in attributes.items():
        listed.append(driver.CUlaunchAttribute())
        listed[-1].id = getattr(LaunchAttribute, f"CU_LAUNCH_ATTRIBUTE_{name.upper()}")
        setattr(listed[-1].value, name, value)
    config.attrs, config.numAttrs = listed, len(listed)
    return config


def test_a_library_and_its_module_list_their_kernels(library, kernel):
    module = ok(driver.cuLibraryGetModule(library))
    assert ok(driver.cuLibraryGetKernelCount(library)) == ok(driver.cuModuleGetFunctionCount(module)) == 2
    kernels, functions = (
        ok(driver.cuLibraryEnumerateKernels(2, library)),
        ok(driver.cuModuleEnumerateFunctions(2, module)),
    )
    assert {ok(driver.cuKernelGetName(each)) for each in kernels} == {b"store", b"idle"}
    assert {ok(driver.cuFuncGetName(each)) for each in functions} == {b"store", b"idle"}
    assert int(kernel) in map(int, kernels)
    assert int(ok(driver.cuKernelGetLibrary(kernel))) == int(library)
    assert int(ok(driver.cuFuncGetModule(ok(driver.cuKernelGetFunction(kernel))))) == int(module)
    assert driver.cuLibraryGetKernel(library, b"other") == (Result.CUDA_ERROR_NOT_FOUND, None)


def test_a_modules_function_has_a_name_and_is_loaded():
    function = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(code(SOURCE))), b"idle"))
    ok(driver.cuFuncLoad(function))
    assert ok(driver.cuFuncGetName(function)) == b"idle"
    assert ok(driver.cuFuncIsLoaded(function)) == driver.CUfunctionLoadingState.CU_FUNCTION_LOADING_STATE_LOADED


def test_parameters_end_in_an_invalid_value(kernel):
    expected = [(Result.CUDA_SUCCESS, 0, 1), (Result.CUDA_SUCCESS, 8, 8), (Result.CUDA_ERROR_INVALID_VALUE, None, None)]
    function = ok(driver.cuKernelGetFunction(kernel))
    assert [driver.cuKernelGetParamInfo(kernel, index) for index in range(3)] == expected
    assert [driver.cuFuncGetParamInfo(function, index) for index in range(3)] == expected


def test_the_attributes_of_a_kernel(kernel):
    most = ok(driver.cuKernelGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0))
    ok(driver.cuKernelSetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 2048, kernel, 0))
    ok(driver.cuKernelSetCacheConfig(kernel, driver.CUfunc_cache.CU_FUNC_CACHE_PREFER_L1, 0))
    found = ok(runtime.cudaFuncGetAttributes(int(kernel)))
    assert (found.maxThreadsPerBlock, found.sharedSizeBytes, found.constSizeBytes) == (most, 0, 0)
    assert found.maxDynamicSharedSizeBytes >= 2048
    assert ok(driver.cuKernelGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, kernel, 0)) == 0


def test_the_occupancy_of_a_kernel(kernel):
    function = ok(driver.cuKernelGetFunction(kernel))
    blocks = ok(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, 64, 0))
    assert ok(runtime.cudaOccupancyMaxActiveBlocksPerMultiprocessor(int(kernel), 64, 0)) == blocks > 1
    room = ok(driver.cuOccupancyAvailableDynamicSMemPerBlock(function, blocks // 2, 64))
    assert room > 0 and ok(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, 64, room)) > 0


def test_shared_memory_that_grows_with_the_block(kernel):
    only_small_blocks = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)(lambda threads: 0 if threads <= 96 else 2**20)
    callback = driver.CUoccupancyB2DSize(_ptr=ctypes.addressof(only_small_blocks))
    grid, block = ok(driver.cuOccupancyMaxPotentialBlockSize(ok(driver.cuKernelGetFunction(kernel)), callback, 0, 0))
    assert grid > 0 < block <= 96


@pytest.mark.device_results
def test_a_kernel_runs_on_every_device_with_that_devices_globals(library, kernel):
    for device in range(ok(driver.cuDeviceGetCount())):
        ok(runtime.cudaSetDevice(device))
        table, size = ok(driver.cuLibraryGetGlobal(library, b"table"))
        ok(driver.cuMemcpyHtoD(table, np.array([0, 10 + device, 0], "i4"), size))
        out = on_device(np.zeros(1, "i4"))
        ok(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, ((3, out), STORE_TYPES), 0))
        assert (size, on_host(out, 1, "i4")) == (12, [13 + device])
        assert ok(driver.cuKernelGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, device)) > 0


def test_a_function_describes_itself_from_another_device():
    function = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(code(SOURCE))), b"idle"))
    most = ok(driver.cuFuncGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function))
    ok(runtime.cudaSetDevice(ok(driver.cuDeviceGetCount()) - 1))
    assert ok(driver.cuFuncGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)) == most


def test_a_library_from_a_file_in_the_runtime(tmp_path):
    (tmp_path / "code").write_bytes(code(SOURCE))
    made = ok(runtime.cudaLibraryLoadFromFile(bytes(tmp_path / "code"), [], [], 0, [], [], 0))
    assert ok(runtime.cudaLibraryGetKernelCount(made)) == 2
    assert ok(runtime.cudaLibraryGetGlobal(made, b"table"))[1] == 12
    ok(runtime.cudaLibraryUnload(made))
    missing = runtime.cudaLibraryLoadFromFile(bytes(tmp_path / "other"), [], [], 0, [], [], 0)
    assert missing == (Error.cudaErrorFileNotFound, None)


@pytest.mark.device_results
@pytest.mark.parametrize("attributes", [{"cooperative": 0}, {"priority": 0}, {"cooperative": 1, "priority": 0}])
@pytest.mark.parametrize("in_extra", [False, True])
def test_a_launch_with_attributes(kernel, attributes, in_extra):
    out = on_device(np.zeros(1, "i4"))
    packed, size = np.array([4, int(out)], "u8"), ctypes.c_size_t(16)
    # The size comes first here, since CUDA takes the entries in any order.
    words = [driver.CU_LAUNCH_PARAM_BUFFER_SIZE, ctypes.addressof(size), driver.CU_LAUNCH_PARAM_BUFFER_POINTER]
    extra = np.array([*words, packed.ctypes.data, driver.CU_LAUNCH_PARAM_END], "u8")
    arguments = (None, extra.ctypes.data) if in_extra else (((4, out), STORE_TYPES), 0)
    ok(driver.cuLaunchKernelEx(configuration(**attributes), kernel, *arguments))
    assert on_host(out, 1, "i4") == [4]


@pytest.mark.parametrize("cooperative", [0, 1])
def test_a_launch_with_attributes_is_captured(library, cooperative):
    config, stream = configuration(cooperative=cooperative), ok(driver.cuStreamCreate(0))
    config.hStream, idle = stream, ok(driver.cuLibraryGetKernel(library, b"idle"))
    ok(driver.cuStreamBeginCapture(stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
    ok(driver.cuLaunchKernelEx(config, idle, 0, 0))
    assert ok(driver.cuGraphGetNodes(ok(driver.cuStreamEndCapture(stream))))[1] == 1


class Logs:
    def __init__(self):
        self.info, self.errors = bytearray(b"?" * 500), bytearray(b"?" * 500)
        self.names = [Option.CU_JIT_INFO_LOG_BUFFER, Option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES]
        self.names += [Option.CU_JIT_ERROR_LOG_BUFFER, Option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
        self.names += [Option.CU_JIT_WALL_TIME, Option.CU_JIT_GENERATE_LINE_INFO]
        self.values = [self.info, 500, self.errors, 500, 0, 0]


def test_loading_ends_the_logs():
    for_module, for_library = Logs(), Logs()
    ptx = fetched(compiled(program(SOURCE)), "PTX")
    ok(driver.cuModuleLoadDataEx(ptx, 6, for_module.names, for_module.values))
    library = ok(driver.cuLibraryLoadData(ptx, for_library.names, for_library.values, 6, [], [], 0))
    ok(driver.cuLibraryGetModule(library))
    assert 0 in for_module.info and 0 in for_library.info


def test_a_failed_link_writes_the_error_log():
    logs, source = Logs(), '__device__ int absent(); extern "C" __global__ void k(int *out) { *out = absent(); }'
    part = fetched(compiled(program(source), b"-rdc=true"), "PTX")
    link = ok(driver.cuLinkCreate(6, logs.names, logs.values))
    ok(driver.cuLinkAddData(link, driver.CUjitInputType.CU_JIT_INPUT_PTX, part, len(part), b"part", 0, [], []))
    assert driver.cuLinkComplete(link)[0] != Result.CUDA_SUCCESS
    assert b"error" in logs.errors.partition(b"\0")[0] and 0 in logs.errors
    ok(driver.cuLinkDestroy(link))


@pytest.mark.parametrize("limit", [32, 96, 120])
def test_the_best_block_size_keeps_to_its_limit(kernel, limit):
    grid, block = ok(driver.cuOccupancyMaxPotentialBlockSize(ok(driver.cuKernelGetFunction(kernel)), None, 0, limit))
    assert grid > 0 < block <= limit


def test_the_null_function_has_no_name():
    assert driver.cuFuncGetName(0) == driver.cuKernelGetName(0) == (Result.CUDA_ERROR_INVALID_VALUE, None)
