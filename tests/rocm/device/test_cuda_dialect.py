"""CUDA's kernel language on ROCm's own compiler, for both widths of wavefront."""

import pytest

from hip_python_as_cuda.bindings import driver, nvrtc
from tests.cuda.dialect import calls, supplied, test_programs, test_sources
from tests.cuda.dialect.device import Device
from tests.cuda.dialect.test_sources import AS_HIP, kernel
from tools import debian

pytestmark = pytest.mark.unsanitized
ELF, BITCODE = b"\x7fELF", b"BC\xc0\xde"
WITH_HEADERS = f"-I{debian.headers() / 'include'}"


@pytest.fixture
def device(monkeypatch):
    monkeypatch.setenv("ROCM_PATH", "")
    return Device(driver, nvrtc)


# Generating code takes most of the time, so each target does it once.
@pytest.mark.parametrize(
    ("options", "kind"),
    [
        (["-arch=gfx942"], ELF),
        (["-arch=gfx1100", WITH_HEADERS], ELF),
        (["-arch=gfx942", WITH_HEADERS, "-dc", "-O0"], BITCODE),
        (["-arch=gfx1100", "-dc", "-O0"], BITCODE),
    ],
)
def test_every_supplied_function_compiles(device, options, kind):
    assert device.compile(calls.source(supplied.functions("rocm")), "-w", *options).startswith(kind)
    assert device.log == ""


@pytest.mark.parametrize("name", test_programs.RESULTS)
def test_the_programs_compile(device, name):
    assert device.compile((test_programs.FOLDER / f"{name}.cu").read_bytes(), "-arch=gfx1100").startswith(ELF)
    assert device.log == ""


@pytest.mark.parametrize(("start", "expression"), test_sources.LEANING_ON_HIP)
def test_a_source_that_leans_on_hip_compiles(device, start, expression):
    assert device.compile(kernel(expression, start), "-arch=gfx942", WITH_HEADERS).startswith(ELF)
    assert device.log.startswith(AS_HIP)


def test_rocms_own_bfloat16_header_gets_cudas_shuffles(device):
    shuffled = "__shfl_down_sync(0xffffffff, __hip_bfloat162(), 1).x + __shfl_xor_sync(~0u, __hip_bfloat16(), 1)"
    source = kernel(f"float({shuffled})", "#include <hip/hip_bf16.h>")
    assert device.compile(source, "-arch=gfx942", WITH_HEADERS).startswith(ELF)


def test_textures_and_surfaces_take_cudas_vector_types(device):
    source = """
        __global__ void k(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float4 *out, uchar4 *bytes) {
            out[0] = tex2D<float4>(texture, 0.5f, 1);
            out[1] = tex2DGrad<float4>(texture, 0, 1, make_float2(1, 0), make_float2(0, 1));
            tex1Dfetch(&out[2].x, texture, 3);
            surf2Dread(bytes, surface, 4, 1);
            surf2Dwrite(surf2Dread<uchar4>(surface, 0, 0), surface, 4, 1);
        }"""
    assert device.compile(source, "-arch=gfx1100").startswith(ELF)
    assert device.log == ""
