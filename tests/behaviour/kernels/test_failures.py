"""A failed compilation or link shows its log, and what is no image is refused."""

import ctypes

import pytest

from hip import Error, check, hip, hiprtc
from tests.support.backend import ON_ROCM

UNDEFINED = 'extern "C" __device__ int absent_helper(); extern "C" __global__ void k(int *x) { *x = absent_helper(); }'
NAMED = '#if ANSWER != 42\n#error no answer\n#endif\n#include <hip/hip_runtime.h>\nextern "C" __global__ void k() {}'
# ROCm's own hipLink* functions take nothing but SPIR-V, and give no log.
LINKERS = [(hiprtc, "hiprtc")] if ON_ROCM else [(hiprtc, "hiprtc"), (hip, "hip")]


def program_of(source):
    return check(hiprtc.hiprtcCreateProgram(source, "k.hip", 0, None, None))


def test_check_shows_the_compilers_log():
    with pytest.raises(Error, match=r"(?s)HIPRTC_ERROR_COMPILATION.*hiprtcCompileProgram.*misspelt_name"):
        check(hiprtc.hiprtcCompileProgram(program_of("__global__ void k() { misspelt_name(); }"), 0, None))


@pytest.mark.parametrize("form", [list, tuple, lambda options: (ctypes.c_char_p * len(options))(*options)])
def test_exactly_the_counted_options_are_used(form):
    options = form([b"-DANSWER=42", b"--no-such-option"])
    check(hiprtc.hiprtcCompileProgram(program_of(NAMED), 1, options))
    with pytest.raises(ValueError, match=r"hiprtcCompileProgram\(\) argument 'options'"):
        hiprtc.hiprtcCompileProgram(program_of(NAMED), 3, options)


@pytest.mark.parametrize("own_buffer", [False, True])
@pytest.mark.parametrize(("module", "prefix"), LINKERS)
def test_check_shows_the_linkers_log(module, prefix, own_buffer):
    create, add, complete, destroy = (
        getattr(module, f"{prefix}Link{name}") for name in ("Create", "AddData", "Complete", "Destroy")
    )
    program = program_of(UNDEFINED)
    check(hiprtc.hiprtcCompileProgram(program, 1, ["-fgpu-rdc"]))
    bitcode = bytes(check(hiprtc.hiprtcGetBitcode(program)))
    names = [hip.hipJitOption.hipJitOptionErrorLogBuffer, hip.hipJitOption.hipJitOptionErrorLogBufferSizeBytes]
    linker = check(create(2, names, [bytearray(4096), 4096]) if own_buffer else create(0, None, None))
    added = add(linker, hip.hipJitInputType.hipJitInputLLVMBitcode, bitcode, len(bitcode), "k", 0, None, None)
    with pytest.raises(Error, match="absent_helper"):
        check(added)
        check(complete(linker))
    check(destroy(linker))


@pytest.mark.parametrize(
    "load",
    [
        hip.hipModuleLoadData,
        hip.hipModuleLoadFatBinary,
        lambda image: hip.hipModuleLoadDataEx(image, 0, None, None),
        lambda image: hip.hipLibraryLoadData(image, None, None, 0, None, None, 0),
    ],
)
def test_a_handle_is_no_image(load):
    with pytest.raises(TypeError, match=r"Load\w+\(\) argument '(image|fatbin|code)'"):
        load(program_of(NAMED))
