"""HIP source on the real NVRTC, which needs no GPU."""

import pytest

from tests.support.nvidia.nvrtc import compiled
from tests.support.processes import python
from tools import nvidia_wheels

SAXPY = 'extern "C" __global__ void k(float *y, float a, float b) { *y = *y * a + b; }'

DIALECT = {
    "indices": """
        #include <hip/hip_runtime.h>
        __global__ void k(uint *o) { *o = hipThreadIdx_x + hipBlockIdx_y * hipBlockDim_z + hipGridDim_x + __lane_id(); }
    """,
    "warps": """
        __global__ void k(double *o, int *i, float *f, unsigned long long *m) {
            *o = __shfl(*o, 1) + __shfl_up(*f, 1) + __shfl_down(*i, 2, 16) + __shfl_xor(*m, 1);
            *m = __popcll(__ballot(*i > 0)) + __any(*i) + __all(*i) + __match_any(*i) + warpSize;
            *i = __shfl_sync(0xffffffffffffffffull, *i, 0) + __ballot_sync(~0ull, 1) + __shfl_sync(0xffffffffu, *i, 0);
        }
    """,
    "half, included": """
        #include <hip/hip_fp16.h>
        __global__ void k(half *o, half2 *p) { *o = __hadd(*o, __shfl_down(*o, 1)); *p = __hmul2(*p, *p); }
    """,
    "half, built in": "__global__ void k(__half *o) { *o = __float2half(__half2float(*o) * 2); }",
    "bfloat16": """
        #include <hip/hip_bf16.h>
        #include <hip/hip_bfloat16.h>
        __global__ void k(__hip_bfloat16 *o, hip_bfloat16 *p) { *o = __float2bfloat16(1.5f) + *p; }
    """,
    "cooperative groups": """
        #include <hip/hip_cooperative_groups.h>
        namespace cg = cooperative_groups;
        __global__ void k(int *o) {
            auto block = cg::this_thread_block();
            *o = cg::tiled_partition<16>(block).shfl_down(*o, 1);
            cg::this_grid().sync();
        }
    """,
    "complex": "__global__ void k(hipDoubleComplex *z) { *z = hipCdiv(hipConj(*z), make_hipDoubleComplex(1, 2)); }",
    "vectors": """
        __global__ void k(float4 *v, int2 *w, uchar3 *u) { *v += 2 * -v[1] / v[2]; *w = (*w ^ w[1]) << 1; *u -= 1; }
    """,
    "a program's own overloads": """
        typedef unsigned int uint;
        typedef unsigned long long uint64_t;
        __device__ float4 operator+(float4 a, float4 b) { return a; }
        __device__ float atomicMax(float *a, float b) { return *a = b; }
        __global__ void k(float4 *v) { *v = v[1] + v[2]; atomicMax(&v->x, 1); }
    """,
    "atomics": """
        __global__ void k(float *f, double *d, unsigned long *n, int *i, unsigned long long *m) {
            atomicMin(f, 1); atomicMax(d, 2.0); atomicSub(f, 1.f); atomicExch(d, 1.0); atomicCAS(f, 0.f, 1.f);
            atomicAdd(n, 1); atomicCAS(n, 0, 1); atomicSub(m, 1); unsafeAtomicAdd(d, 1);
            atomicSub(i, 1); atomicExch(f, 1); atomicMax(i, 1); atomicAdd(m, 1);
        }
    """,
    "standard headers": """
        #include <stdint.h>
        #include <cstdint>
        #include <assert.h>
        #include <math.h>
        #include <stdio.h>
        __global__ void k(uint64_t *o) { assert(o); printf("%f", sqrtf(*o)); if (*o == UINT64_MAX) abort(); }
    """,
    "constexpr and dynamic shared memory": """
        constexpr int twice(int a) { return 2 * a; }
        __global__ void __launch_bounds__(64) k(long long *o) {
            HIP_DYNAMIC_SHARED(int, shared)
            *o = twice(shared[0]) + wall_clock64();
        }
    """,
    "bits and registers": """
        __global__ void k(unsigned long long *o, float *f) {
            *o = __lanemask_lt() + __ballot64(1) + __smid() + __clock64() + __bitinsert_u64(*o, 1, 2, 3);
            unsafeAtomicMax(f, powif(*f, __bitextract_u32(*o, 4, 8)));
        }
    """,
    "macros": """
        #if !defined(__HIP_DEVICE_COMPILE__) || !defined(__HIPCC_RTC__) || HIP_VERSION_MAJOR != 7
        #error
        #endif
        __global__ void k() {}
    """,
}


@pytest.mark.parametrize("name", DIALECT)
def test_hips_kernel_language_compiles_to_a_cubin_without_a_warning(name):
    made = compiled(DIALECT[name])
    assert (made.status, made.log, made.code[:4]) == ("HIPRTC_SUCCESS", "", b"\x7fELF")


def test_a_byte_order_mark_is_skipped():
    assert compiled('\ufeff#include "a.h"', headers={"a.h": "\ufeff" + SAXPY})[:2] == ("HIPRTC_SUCCESS", "")


def test_an_error_is_reported_at_the_programs_own_line():
    made = compiled("\n\n__global__ void k() { missing(); }")
    assert (made.status, made.code) == ("HIPRTC_ERROR_COMPILATION", b"")
    assert 'k.hip(3): error: identifier "missing" is undefined' in made.log


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ([], b"fma.rn.f32", b".ftz"),
        (["-O3", "-g", "-Wall", "-munsafe-fp-atomics", "-mllvm", "-amdgpu-early-inline-all=true"], b"fma", b".ftz"),
        (["-ffp-contract=off"], b"mul.rn.f32", b"fma"),
        (["--fmad=true", "-ffp-contract=off"], b"mul.rn.f32", b"fma"),
        (["-ffast-math"], b"fma.rn.ftz.f32", b"fma.rn.f32"),
        (["-fgpu-flush-denormals-to-zero"], b"fma.rn.ftz.f32", b"fma.rn.f32"),
        (["--gpu-architecture=sm_80"], b".target sm_80", b"sm_90"),
        (["-arch", "sm_80", "-lineinfo", "-default-device", "--maxrregcount=32"], b".target sm_80", b"sm_90"),
        (["-G"], b"debug", b".ftz"),
    ],
)
def test_options_take_effect(options, present, absent):
    made = compiled(SAXPY, *options)
    assert (made.status, made.log) == ("HIPRTC_SUCCESS", "")
    assert present in made.bitcode and absent not in made.bitcode


def test_macros_folders_standards_and_named_headers(tmp_path):
    (tmp_path / "on disk.h").write_text("#define ON_DISK 1\n")
    (tmp_path / "first.h").write_text("#define FIRST 1\n")
    source = """
        #include "on disk.h"
        #include "given.h"
        static_assert(ON_DISK + FIRST + GIVEN + A + B == 10 && __cplusplus == 202002L);
    """
    options = ["-I", str(tmp_path), "-DA=3", "-D", "B=4", "-std=gnu++20", "-include", "first.h"]
    assert compiled(source, *options, headers={"given.h": "#define GIVEN 1\n"})[:2] == ("HIPRTC_SUCCESS", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--offload-arch=gfx90a:xnack-"], "gfx90a:xnack- is not an NVIDIA architecture"),
        (["-fwrapv"], "-fwrapv"),
        (["-mwavefrontsize64"], "-mwavefrontsize64"),
        (["-I"], "-I needs a value"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused_by_name(options, message):
    made = compiled(SAXPY, *options)
    assert made.status == "HIPRTC_ERROR_INVALID_OPTION" and message in made.log


WITH_NO_GPU = """
    from hip import check, hiprtc

    program = check(hiprtc.hiprtcCreateProgram("template <class T> __global__ void k(T *) {}", "k.hip", 0, [], []))
    check(hiprtc.hiprtcAddNameExpression(program, "k<float>"))
    print(hiprtc.hiprtcCompileProgram(program, 0, [])[0].name, str(check(hiprtc.hiprtcGetProgramLog(program))).strip())
    check(hiprtc.hiprtcCompileProgram(program, 1, ["--offload-arch=sm_90"]))
    print(check(hiprtc.hiprtcGetLoweredName(program, "k<float>")), check(hiprtc.hiprtcGetCode(program))[:4])
"""


def test_with_no_gpu_a_program_compiles_for_a_named_architecture():
    settings = {"HIP_PYTHON_BACKEND": "nvidia", "CUDA_HOME": nvidia_wheels.toolkit(), "CUDA_VISIBLE_DEVICES": ""}
    refusal, result = python(WITH_NO_GPU, **settings)
    assert refusal.startswith("HIPRTC_ERROR_INVALID_OPTION") and "--offload-arch=sm_90" in refusal
    assert result == r"_Z1kIfEvPT_ b'\x7fELF'"
