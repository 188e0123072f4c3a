"""Compiling, loading and launching."""

import ctypes

import numpy as np
import pytest
from common import SAXPY, Result, Saxpy, code, compiled, fetched, kernel, ok, on_device, on_host, program, run, target
from cuda.bindings import driver, nvrtc, runtime

Status = nvrtc.nvrtcResult


def launch(work, arguments, extra=0, blocks=1):
    ok(driver.cuLaunchKernel(work.kernel, blocks, 1, 1, 8, 1, 1, 0, None, arguments, extra))
    return work.ran()


@pytest.mark.device_results
def test_values_and_types():
    work = Saxpy()
    assert launch(work, work.arguments)


@pytest.mark.device_results
def test_a_fractional_grid():
    work = Saxpy()
    assert launch(work, work.arguments, blocks=(8 + 7) / 8)


@pytest.mark.device_results
def test_values_with_types_of_their_own():
    work = Saxpy()
    types = (None, ctypes.c_void_p, ctypes.c_float, None)
    assert launch(work, ((work.y, ctypes.c_void_p(int(work.x)), ctypes.c_float(2), driver.cuuint64_t(8)), types))


@pytest.mark.parametrize("value", [driver.CUdeviceptr(8), driver.CUdevice(1), runtime.dim3()])
@pytest.mark.device_results
def test_an_object_as_a_void_pointer_is_its_storage(value):
    function, out = kernel('extern "C" __global__ void k(void **o, void *p) { *o = p; }'), on_device(np.zeros(1, "u8"))
    ok(driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, ((out, value), (None, ctypes.c_void_p)), 0))
    assert on_host(out, 1, "u8") == [value.getPtr()]


@pytest.mark.parametrize("form", [lambda table: table, lambda table: table.ctypes.data])
@pytest.mark.device_results
def test_a_table_of_addresses(form):
    work, a, n = Saxpy(), np.array([2], "f4"), np.array([8], "u8")
    table = np.array([work.y.getPtr(), work.x.getPtr(), a.ctypes.data, n.ctypes.data], "u8")
    assert launch(work, form(table))


@pytest.mark.device_results
def test_extra_ends_in_zero():
    work = Saxpy()
    packed = np.array([(int(work.y), int(work.x), 2, 8)], np.dtype("u8, u8, f4, u8", align=True))
    size = ctypes.c_size_t(packed.nbytes)
    words = [driver.CU_LAUNCH_PARAM_BUFFER_POINTER, packed.ctypes.data, driver.CU_LAUNCH_PARAM_BUFFER_SIZE]
    extra = np.array([*words, ctypes.addressof(size), driver.CU_LAUNCH_PARAM_END], "u8")
    assert launch(work, None, extra.ctypes.data)


@pytest.mark.device_results
def test_structs_and_enums_as_arguments():
    class Pair(ctypes.Structure):
        _fields_ = (("a", ctypes.c_char), ("b", ctypes.c_longlong))

    function = kernel("""
        struct Pair { char a; long long b; };
        struct Extent { size_t width, height, depth; };
        extern "C" __global__ void k(long long *out, Pair p, int kind, Extent e) {
            out[0] = p.a; out[1] = p.b; out[2] = kind; out[3] = e.depth;
        }""")
    out = on_device(np.zeros(4, "i8"))
    values = (out, Pair(b"A", -2), runtime.cudaMemcpyKind.cudaMemcpyDefault, runtime.make_cudaExtent(1, 2, 3))
    ok(driver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, (values, (None,) * 4), 0))
    assert on_host(out, 4, "i8") == [65, -2, 4, 3]


@pytest.mark.parametrize("attributes", [0, 1])
@pytest.mark.device_results
def test_a_launch_configuration(attributes):
    work, config, attribute = Saxpy(), driver.CUlaunchConfig(), driver.CUlaunchAttribute()
    config.gridDimX = config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1
    attribute.id, attribute.value.cooperative = driver.CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1
    config.blockDimX, config.attrs, config.numAttrs = 8, [attribute], attributes
    ok(driver.cuLaunchKernelEx(config, work.kernel, work.arguments, 0))
    assert work.ran()


@pytest.mark.device_results
def test_ptx_is_a_loadable_module():
    made, work = program(SAXPY), Saxpy()
    ok(nvrtc.nvrtcCompileProgram(made, 2, [target("compute"), b"--fmad=false"]))
    ptx = np.char.array(fetched(made, "PTX"))
    module = ok(driver.cuModuleLoadDataEx(ptx.ctypes.data, 0, [], []))
    work.kernel = ok(driver.cuModuleGetFunction(module, b"k"))
    assert launch(work, work.arguments)
    assert driver.cuModuleGetFunction(module, b"other") == (Result.CUDA_ERROR_NOT_FOUND, None)
    assert nvrtc.nvrtcDestroyProgram(made) == (Status.NVRTC_SUCCESS,)


@pytest.mark.device_results
def test_a_library():
    work, library = Saxpy(), ok(driver.cuLibraryLoadData(code(SAXPY), [], [], 0, [], [], 0))
    work.kernel = ok(driver.cuKernelGetFunction(ok(driver.cuLibraryGetKernel(library, b"k"))))
    assert launch(work, work.arguments)
    ok(driver.cuLibraryUnload(library))


@pytest.mark.device_results
def test_linking():
    caller = '__device__ int twice(int); extern "C" __global__ void k(int *out) { *out = twice(21); }'
    log, Option = bytearray(256), driver.CUjit_option
    options = [Option.CU_JIT_INFO_LOG_BUFFER, Option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, Option.CU_JIT_LOG_VERBOSE]
    link = ok(driver.cuLinkCreate(3, options, [log, len(log), True]))
    for source in (caller, "__device__ int twice(int x) { return 2 * x; }"):
        part = fetched(compiled(program(source), b"-rdc=true"), "PTX")
        ok(driver.cuLinkAddData(link, driver.CUjitInputType.CU_JIT_INPUT_PTX, part, len(part), b"part", 0, [], []))
    image, size = ok(driver.cuLinkComplete(link))
    module = ok(driver.cuModuleLoadData(ctypes.string_at(image, size)))
    ok(driver.cuLinkDestroy(link))
    assert run(ok(driver.cuModuleGetFunction(module, b"k")), 1, 1, "i4") == [42]


def test_attributes_and_occupancy():
    function, Attribute = kernel(SAXPY), driver.CUfunction_attribute
    most = ok(driver.cuFuncGetAttribute(Attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function))
    ok(driver.cuFuncSetAttribute(function, Attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024))
    grid, block = ok(driver.cuOccupancyMaxPotentialBlockSize(function, None, 0, 128))
    assert grid > 0 < block <= 128 <= most
    assert ok(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, block, 0)) > 0


@pytest.mark.device_results
def test_templates_and_globals():
    made = program("__constant__ int factor; template <int N> __global__ void k(int *out) { *out = N * factor; }")
    ok(nvrtc.nvrtcAddNameExpression(made, b"k<3>"))
    assert nvrtc.nvrtcGetLoweredName(made, b"k<3>") == (Status.NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, None)
    name = ok(nvrtc.nvrtcGetLoweredName(compiled(made), b"k<3>"))
    assert name == b"_Z1kILi3EEvPi"
    assert nvrtc.nvrtcGetLoweredName(made, b"k<4>") == (Status.NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID, None)
    module = ok(driver.cuModuleLoadData(fetched(made, "CUBIN")))
    address, size = ok(driver.cuModuleGetGlobal(module, b"factor"))
    ok(driver.cuMemcpyHtoD(address, np.array([5], "i4"), size))
    assert run(ok(driver.cuModuleGetFunction(module, name)), 1, 1, "i4") == [15]


@pytest.mark.device_results
def test_options(tmp_path):
    (tmp_path / "b.h").write_text("#define B 20\n")
    source = (
        b'#include "b.h"\nint plain() { return A + B + C; }\nextern "C" __global__ void k(int *o) { *o = plain(); }'
    )
    made = ok(nvrtc.nvrtcCreateProgram(source, b"a.cu", 1, [b"#define C 300\n"], [b"c.h"]))
    options = "-DA=1 --pre-include=c.h -default-device --std=c++14 --use_fast_math --prec-div=false -lineinfo"
    options += " --ftz=true --maxrregcount=64 --restrict --extra-device-vectorization -w"
    compiled(made, f"--include-path={tmp_path}".encode(), *options.encode().split())
    module = ok(driver.cuModuleLoadData(fetched(made, "CUBIN")))
    assert run(ok(driver.cuModuleGetFunction(module, b"k")), 1, 1, "i4") == [321]


def test_the_log():
    made = program('\n\nextern "C" __global__ void k() { missing(); }')
    assert ok(nvrtc.nvrtcGetProgramLogSize(made)) == 1
    assert nvrtc.nvrtcCompileProgram(made, 1, [target()]) == (Status.NVRTC_ERROR_COMPILATION,)
    log = fetched(made, "ProgramLog")
    assert b"missing" in log and (b"test.cu(3)" in log or b"test.cu:3" in log) and log.endswith(b"\0")
    made = program("")
    assert nvrtc.nvrtcCompileProgram(made, 1, [b"--nonsense"]) == (Status.NVRTC_ERROR_INVALID_OPTION,)
    assert b"--nonsense" in fetched(made, "ProgramLog")


def test_a_null_program():
    assert nvrtc.nvrtcGetLoweredName(0, b"k") == nvrtc.nvrtcGetPTXSize(0) == (Status.NVRTC_ERROR_INVALID_PROGRAM, None)


def test_architectures():
    listed = ok(nvrtc.nvrtcGetSupportedArchs())
    assert 90 in listed and len(listed) == ok(nvrtc.nvrtcGetNumSupportedArchs())


@pytest.mark.device_results
def test_an_argument_that_lives_in_memory():
    function = kernel("""
        extern "C" __global__ void k(size_t *out, size_t value, void *place) {
            out[0] = value; out[1] = (size_t)place;
        }""")
    memory, out = np.zeros(1, "u8"), on_device(np.zeros(2, "u8"))
    surface = runtime.cudaSurfaceObject_t(_ptr=memory.ctypes.data)
    memory[0] = 248
    ok(
        driver.cuLaunchKernel(
            function, 1, 1, 1, 1, 1, 1, 0, 0, ((out, surface, surface), (None, None, ctypes.c_void_p)), 0
        )
    )
    assert on_host(out, 2, "u8") == [248, memory.ctypes.data]
