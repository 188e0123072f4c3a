"""A kernel has its signature however it was obtained: the bytes that reach the dispatch packet follow it."""

import ctypes
from functools import cache

import pytest

from hip import check, hip, hiprtc
from hip_python_as_cuda.bindings import driver
from tests.support import stand_ins
from tests.support.bundles import bundled, compressed
from tests.support.hsa.dispatches import last_dispatch

# Python's ints are wider than any of these, so only the signature can place them.
SOURCE = 'extern "C" __global__ void area(char c, short w, int h, float *out) { *out = c * w * h; }'
ARGUMENTS = (-2, 3, 4, 1 << 40)
FORMS = {
    "elf": lambda code: code,
    "bundle": lambda code: bundled([code]),
    "zlib": lambda code: compressed(bundled([code]), "zlib"),
    "zstd": lambda code: compressed(bundled([code]), "zstd"),
    "zstd, version 2": lambda code: compressed(bundled([code]), "zstd", 2),
}


@cache
def code():
    program = check(hiprtc.hiprtcCreateProgram(SOURCE, "area.hip", 0, None, None))
    check(hiprtc.hiprtcCompileProgram(program, 0, None))
    return bytes(check(hiprtc.hiprtcGetCode(program)))


def assert_packed(function):
    check(hip.hipModuleLaunchKernel(int(function), 1, 1, 1, 1, 1, 1, 0, None, None, ARGUMENTS))
    assert last_dispatch().unpack("bhiP") == ARGUMENTS


def library_of(image):
    return check(hip.hipLibraryLoadData(image, None, None, 0, None, None, 0))


@pytest.mark.parametrize("form", FORMS)
def test_from_memory_an_address_and_a_file(form, tmp_path):
    image = FORMS[form](code())
    room, file = ctypes.create_string_buffer(image), tmp_path / "area.co"
    file.write_bytes(image)
    for loaded in hip.hipModuleLoadData(image), hip.hipModuleLoadData(ctypes.addressof(room)), hip.hipModuleLoad(file):
        assert_packed(check(hip.hipModuleGetFunction(check(loaded), "area")))
        check(hip.hipModuleUnload(check(loaded)))


def test_from_a_library_by_name():
    assert_packed(check(hip.hipLibraryGetKernel(library_of(FORMS["zstd"](code())), "area")))


def test_from_a_librarys_list():
    (kernel,) = check(hip.hipLibraryEnumerateKernels(numKernels=1, library=library_of(code())))
    assert_packed(kernel)
    own_list = (ctypes.c_void_p * 1)()
    check(hip.hipLibraryEnumerateKernels(own_list, 1, library_of(code())))
    assert_packed(own_list[0])


def cuda_library():
    return check(driver.cuLibraryLoadData(FORMS["zlib"](code()), None, None, 0, None, None, 0))


def cuda_module():
    return check(driver.cuModuleLoadData(FORMS["zlib"](code())))


CUDA_WAYS = {
    "cuModuleGetFunction": lambda: check(driver.cuModuleGetFunction(cuda_module(), b"area")),
    "cuModuleEnumerateFunctions": lambda: check(driver.cuModuleEnumerateFunctions(1, cuda_module()))[0],
    "cuLibraryGetKernel": lambda: check(driver.cuLibraryGetKernel(cuda_library(), b"area")),
    "cuLibraryEnumerateKernels": lambda: check(driver.cuLibraryEnumerateKernels(1, cuda_library()))[0],
    "cuKernelGetFunction": lambda: check(driver.cuKernelGetFunction(CUDA_WAYS["cuLibraryGetKernel"]())),
    "cuLibraryGetModule": lambda: check(
        driver.cuModuleGetFunction(check(driver.cuLibraryGetModule(cuda_library())), b"area")
    ),
}


@pytest.mark.parametrize("way", CUDA_WAYS)
def test_through_the_cuda_layer(way):
    check(driver.cuInit(0))
    check(driver.cuCtxSetCurrent(check(driver.cuDevicePrimaryCtxRetain(0))))
    kernel = CUDA_WAYS[way]()
    check(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (ARGUMENTS, (None,) * 4), 0))
    assert last_dispatch().unpack("bhiP") == ARGUMENTS


# What hipcc puts into a shared library: the bundle, a symbol for the kernel, and a call that registers both.
REGISTERING = """
static const unsigned char bundle[] __attribute__((aligned(4096))) = {%s};
static struct { unsigned magic, version; const void *bundle, *unused; } wrapper = {0x48495046, 1, bundle};
void *area;
void enrol(void **(*add_binary)(void *), void (*add_function)(void **, void *, char *, char *, int, void *, void *,
                                                              void *, void *, void *)) {
    add_function(add_binary(&wrapper), &area, "area", "area", -1, 0, 0, 0, 0, 0);
}
"""


@pytest.mark.parametrize("form", ["bundle", "zstd"])
def test_from_a_library_that_was_compiled_ahead_of_time(form, tmp_path):
    source = REGISTERING % ",".join(map(str, FORMS[form](code())))
    compiled = ctypes.CDLL(str(stand_ins.library(tmp_path / "libarea.so", source, soname="")))
    runtime = ctypes.CDLL("libamdhip64.so.7")
    compiled.enrol(runtime["__hipRegisterFatBinary"], runtime["__hipRegisterFunction"])
    symbol = ctypes.addressof(ctypes.c_void_p.in_dll(compiled, "area"))
    check(hip.hipLaunchKernel(symbol, hip.dim3(), hip.dim3(), ARGUMENTS, 0, None))
    assert last_dispatch().unpack("bhiP") == ARGUMENTS
    assert_packed(check(hip.hipGetFuncBySymbol(symbol)))


@pytest.mark.parametrize("form", FORMS)
def test_a_truncated_image_is_refused(form, tmp_path):
    image = FORMS[form](code())
    for length in (30, len(image) // 2, len(image) - 1):
        (tmp_path / "cut.co").write_bytes(image[:length])
        with pytest.raises(ValueError, match=r"hipModuleLoadData\(\) argument 'image': .* cut short"):
            hip.hipModuleLoadData(image[:length])
        with pytest.raises(ValueError, match=r"hipModuleLoad\(\) argument 'fname': .* cut short"):
            hip.hipModuleLoad(tmp_path / "cut.co")
