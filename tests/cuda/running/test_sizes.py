"""Memory that is too short for a call, and handles in the place of memory, are refused before C reads them."""

import ctypes
import re
import sys

import numpy as np
import pytest

from hip import check
from hip_python_as_cuda.bindings import driver, nvrtc, runtime
from tests.support.backend import ON_ROCM
from tests.support.kernels import attribute

HOST, DEVICE = driver.CU_MEMORYTYPE_HOST, driver.CU_MEMORYTYPE_DEVICE
BYTES = 64


def drivers_copy(source, kind=driver.CUDA_MEMCPY3D):
    target = check(driver.cuMemAlloc(BYTES))
    sides = {"srcMemoryType": HOST, "srcHost": source, "dstMemoryType": DEVICE, "dstDevice": target}
    return kind(**sides, srcPitch=16, dstPitch=16, srcHeight=2, dstHeight=2, WidthInBytes=16, Height=2, Depth=2)


def runtimes_copy(source):
    pitched = [runtime.make_cudaPitchedPtr(each, 16, 16, 2) for each in (source, check(runtime.cudaMalloc(BYTES)))]
    return runtime.cudaMemcpy3DParms(srcPtr=pitched[0], dstPtr=pitched[1], extent=(16, 2, 2), kind=1)


def drivers_node(source):
    params = driver.CUgraphNodeParams(type=driver.CU_GRAPH_NODE_TYPE_MEMCPY)
    params.memcpy.copyParams = drivers_copy(source)
    return driver.cuGraphAddNode(check(driver.cuGraphCreate(0)), None, None, 0, params)


def runtimes_node(source):
    params = runtime.cudaGraphNodeParams(type=runtime.cudaGraphNodeTypeMemcpy)
    params.memcpy.copyParams = runtimes_copy(source)
    return runtime.cudaGraphAddNode(check(driver.cuGraphCreate(0)), None, None, 0, params)


def runtimes_batch(source):
    attributes = [runtime.cudaMemcpyAttributes(srcAccessOrder=2)]
    target, stream = check(runtime.cudaMalloc(BYTES)), check(runtime.cudaStreamCreate())
    return runtime.cudaMemcpyBatchAsync([target], [source], [BYTES], 1, attributes, [0], 1, stream)


def drivers_batch(source):
    attributes = [driver.CUmemcpyAttributes(srcAccessOrder=2)]
    target, stream = check(driver.cuMemAlloc(BYTES)), check(driver.cuStreamCreate(0))
    return driver.cuMemcpyBatchAsync([target], [source], [BYTES], 1, attributes, [0], 1, stream)


COPIES = {
    "3D": lambda source: driver.cuMemcpy3D(drivers_copy(source)),
    "3D between peers": lambda source: driver.cuMemcpy3DPeer(drivers_copy(source, driver.CUDA_MEMCPY3D_PEER)),
    "runtime's 3D": lambda source: runtime.cudaMemcpy3D(runtimes_copy(source)),
    "node": drivers_node,
    "runtime's node": runtimes_node,
    "batch": drivers_batch,
    "runtime's batch": runtimes_batch,
}


def runtimes_array():
    return check(runtime.cudaMallocArray(check(runtime.cudaCreateChannelDesc(32, 0, 0, 0, 2)), 4, 4, 0))


def drivers_array():
    shape = driver.CUDA_ARRAY_DESCRIPTOR(Width=4, Height=4, Format=driver.CU_AD_FORMAT_FLOAT, NumChannels=1)
    return check(driver.cuArrayCreate(shape))


def copy_of_elements(source, array):
    pitched = runtime.make_cudaPitchedPtr(source, 16, 4, 4)
    return runtime.cudaMemcpy3D(runtime.cudaMemcpy3DParms(srcPtr=pitched, dstArray=array, extent=(4, 4, 1), kind=1))


ARRAY_COPIES = {
    "run": lambda source: runtime.cudaMemcpyToArrayAsync(runtimes_array(), 0, 0, source, BYTES, 1, 0),
    "elements": lambda source: copy_of_elements(source, runtimes_array()),
    "elements of the driver's array": lambda source: copy_of_elements(source, drivers_array()),
}


def needs_every_byte(copy):
    source = np.zeros(BYTES, "u1")
    with pytest.raises(ValueError, match=rf"needs {BYTES} bytes"):
        copy(source[:-1])
    check(copy(source))
    check(runtime.cudaDeviceSynchronize())


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_needs_every_byte(name):
    needs_every_byte(COPIES[name])


@pytest.mark.beyond_stand_in("images")
@pytest.mark.parametrize("name", ARRAY_COPIES)
def test_a_copy_to_an_array_needs_every_byte(name):
    if ON_ROCM and not attribute("ImageSupport"):
        pytest.skip("needs a GPU with image support, which AMD's Instinct MI300 series lacks")
    needs_every_byte(ARRAY_COPIES[name])


@pytest.mark.parametrize("api", [driver, runtime])
def test_a_fill_in_a_node_needs_every_byte(api):
    params, add = (driver.CUgraphNodeParams(type=2), driver.cuGraphAddNode)
    if api is runtime:
        params, add = (runtime.cudaGraphNodeParams(type=2), runtime.cudaGraphAddNode)
    fill = params.memset
    fill.dst, fill.elementSize, fill.width, fill.height = np.zeros(BYTES - 1, "u1"), 4, BYTES // 4, 1
    with pytest.raises(ValueError, match=rf"needs {BYTES} bytes"):
        add(check(driver.cuGraphCreate(0)), None, None, 0, params)


@pytest.fixture(scope="module")
def program():
    made = check(nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void k(int) {}', b"k.cu", 0, [], []))
    check(nvrtc.nvrtcCompileProgram(made, 0, []))
    return made


@pytest.fixture(scope="module")
def image(program):
    data = bytearray(check(nvrtc.nvrtcGetCUBINSize(program)))
    check(nvrtc.nvrtcGetCUBIN(program, data))
    return data


@pytest.mark.parametrize("words", [0.125, 1, 2, 4])
def test_extra_must_hold_its_end(image, words):
    function, value, size = (
        check(driver.cuModuleGetFunction(check(driver.cuModuleLoadData(image)), b"k")),
        *np.full((2, 1), 4),
    )
    table = np.array([1, value.ctypes.data, 2, size.ctypes.data, 0], "u8")
    with pytest.raises(ValueError, match=r"cuLaunchKernel\(\) argument 'extra'"):
        driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, None, table.view("u1")[: int(8 * words)])
    check(driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, None, table))


def test_a_log_must_be_as_long_as_its_option_says(image):
    names = [driver.CU_JIT_ERROR_LOG_BUFFER, driver.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, driver.CU_JIT_TARGET]
    values = [bytearray(8), 9, driver.CU_TARGET_COMPUTE_90]
    loads = {
        "cuModuleLoadDataEx": lambda: driver.cuModuleLoadDataEx(image, 3, names, values),
        "cuLibraryLoadData": lambda: driver.cuLibraryLoadData(image, names, values, 3, [], [], 0),
        "cuLinkCreate": lambda: driver.cuLinkCreate(3, names, values),
    }
    for name, load in loads.items():
        with pytest.raises(ValueError, match=rf"{name}\(\) argument '\w+Values': the log has 8 bytes"):
            load()


def test_a_program_is_no_image(program):
    for load in (driver.cuModuleLoadData, lambda code: runtime.cudaLibraryLoadData(code, [], [], 0, [], [], 0)):
        with pytest.raises(TypeError, match=r"Load\w*\(\) argument '(image|code)'.*nvrtcProgram"):
            load(program)


# Nothing is read through these parameters, and programs pass handles in them.
PASSED_ON = re.compile(r"userData|func|symbol(Ptr)?|entryFuncAddr|osHandle|shareableHandle|handle")
# These functions only look an address up, or keep it.
TAKE_ANY_ADDRESS = re.compile(
    r"Free|Unregister|PointerSet|PointerGet|HostGet|Ipc|ForAddressRange|GetAddressRange|AddressReserve|UserObject"
    r"|Mem(Map|Unmap|[GS]etAccess|Retain|PoolExport)|TexRefSetAddress"
)


def placeholder(param, memory):
    value = param["value"]
    if value["kind"] in ("struct", "enum"):
        kind = getattr(sys.modules[value["module"]], value["name"])
        return kind() if value["kind"] == "struct" else max(1, min(kind))
    return {"pointer": memory, "string": b"k", "number": 1}.get(value["kind"], 0)


def memory_parameters():
    """Each function with its parameters, once for each of them through which it reads or writes."""
    for module in (driver, runtime):
        for name in (each for each in module.__all__ if not TAKE_ANY_ADDRESS.search(each)):
            plan = module._namespace.plan(name)
            plan = plan.get("own", plan)
            if "symbol" in plan:
                params = [each for each in plan["params"] if each["need"] in ("required", "defaulted")]
                pointers = [p for p in params if p["value"]["kind"] == "pointer" and not PASSED_ON.fullmatch(p["name"])]
                yield from ((getattr(module, name), params, each) for each in pointers)


def test_no_function_takes_a_handle_for_memory():
    memory, statuses, refused = (ctypes.c_char * 4096)(), {}, 0
    for function, params, wrong in memory_parameters():
        try:
            status, *_ = function(
                *(driver.CUevent(8) if each is wrong else placeholder(each, memory) for each in params)
            )
            statuses[function.__name__, wrong["name"]] = status
        except (TypeError, ValueError):
            refused += 1
    runtime.cudaGetLastError()
    assert (
        refused > 380
        and {name for name, status in statuses.items() if status != driver.CUDA_ERROR_NOT_SUPPORTED} == set()
    )


def test_attributes_take_their_own_types():
    pool, address = check(driver.cuDeviceGetDefaultMemPool(0)), check(driver.cuMemAlloc(8))
    threshold, reuse = driver.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, driver.CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC
    for value in (10**10, np.uint64(2**33), driver.cuuint64_t(5), 0):
        check(driver.cuMemPoolSetAttribute(pool, threshold, value))
        assert check(driver.cuMemPoolGetAttribute(pool, threshold)) == int(value)
    for value in (False, np.int32(1)):
        check(driver.cuMemPoolSetAttribute(pool, reuse, value))
        assert check(driver.cuMemPoolGetAttribute(pool, reuse)) == int(value)
    check(driver.cuPointerSetAttribute(True, driver.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, address))
    assert check(driver.cuPointerGetAttribute(driver.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, address)) is True
    with pytest.raises(TypeError, match=r"cuMemPoolSetAttribute\(\) argument 'value'"):
        driver.cuMemPoolSetAttribute(pool, threshold, "large")


def test_a_handle_that_lives_in_memory_is_still_a_handle():
    event = check(driver.cuEventCreate(0))
    stored = driver.CUevent(_ptr=event.getPtr())
    with pytest.raises(TypeError, match=r"cuStreamSynchronize\(\) argument 'hStream'.*CUevent"):
        driver.cuStreamSynchronize(stored)
    with pytest.raises(ValueError, match=r"cudaMemcpy\(\) argument 'src': the call needs 8 bytes"):
        runtime.cudaMemcpy(bytearray(8), stored, 8, runtime.cudaMemcpyDefault)


def test_a_batch_of_prefetches_has_as_many_ranges_as_its_count():
    managed, host = check(driver.cuMemAllocManaged(4096, 1)), driver.CUmemLocation(driver.CU_MEM_LOCATION_TYPE_HOST)
    stream = check(driver.cuStreamCreate(0))
    with pytest.raises(ValueError, match=r"cuMemPrefetchBatchAsync\(\) argument 'sizes'"):
        driver.cuMemPrefetchBatchAsync([managed, managed], [4096], 2, [host], [0], 1, 0, stream)
