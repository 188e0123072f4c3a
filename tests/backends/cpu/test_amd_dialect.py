"""AMD's attributes and built-ins are supported or refused, and never computed as something else."""

import numpy as np
import pytest

from hip import PortabilityWarning, hiprtc
from tests.support.kernels import attribute, kernel, log, program, results, same


@pytest.mark.parametrize(
    "declaration",
    [
        "typedef float quad __attribute__((ext_vector_type(4)));",
        "typedef __attribute__((__ext_vector_type__(2 * 2))) float quad;",
        "template <class T, int N> using many = T __attribute__((ext_vector_type(N))); using quad = many<float, 4>;",
    ],
)
def test_all_lanes_of_a_vector_are_computed(declaration):
    body = "__builtin_nontemporal_store(__builtin_nontemporal_load(v) + quad{1, 2, 3, 4} * 2, v);"
    function = kernel(f'{declaration} extern "C" __global__ void k(quad *v) {{ {body} }}')
    same(results(function, 1, 4, "f4"), [2, 4, 6, 8])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\ntypedef float grid __attribute__((unheard_layout(2, 2)));", "unheard_layout"),
        ("\n[[clang::unheard_meaning]] __device__ int a;", "unheard_meaning"),
        ("\n__device__ int a __attribute__((aligned(8), never_heard_of));", "never_heard_of"),
        ("\n__global__ void k(int *a) { *a = __builtin_amdgcn_never_heard_of(); }", "never_heard_of"),
    ],
)
def test_what_the_compiler_does_not_know_is_refused(source, words):
    made = program(source)
    assert hiprtc.hiprtcCompileProgram(made, 1, ["-w"])[0] == hiprtc.hiprtcResult.HIPRTC_ERROR_COMPILATION
    assert "test.hip:2" in log(made) and words in log(made)


def test_scoped_atomics_and_wavefront_built_ins():
    function = kernel("""
        extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, 256))) void k(int *out) {
            constexpr int order = __ATOMIC_RELAXED, scope = __HIP_MEMORY_SCOPE_AGENT;
            __hip_atomic_fetch_add(out, 2, order, scope);
            __hip_atomic_fetch_max(out + 1, threadIdx.x, order, scope);
            __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
            __builtin_amdgcn_s_barrier();
            int expected = 0;
            if (__hip_atomic_compare_exchange_strong(out + 2, &expected, 7, order, order, scope))
                __hip_atomic_store(out + 3, __hip_atomic_load((const int *)out, order, scope), order, scope);
            if (threadIdx.x >= 5 && threadIdx.x % 2) {
                int first = __builtin_amdgcn_readfirstlane(threadIdx.x), before = __popcll(__lanemask_lt());
                if (threadIdx.x == 9) out[4] = first, out[5] = before;
            }
        }
    """)
    warp = attribute("WarpSize")
    same(results(function, warp, 6, "i4"), [2 * warp, warp - 1, 7, 2 * warp, 5, 2])


def test_a_kernel_may_overload_a_device_function():
    source = """
        __device__ float add(float a, float b) { return a + b; }
        extern "C" __global__ void add(float *x) { *x = add(*x, sizeof __func__); }
    """
    same(results(kernel(source, "add"), 1, 1, "f4"), [len("add") + 1])


def test_the_programs_macros_leave_the_built_in_headers_alone():
    macros = {"T": "float", "N": 3, "F": 1, "A": 1, "V": 1, "value": 2, "size": 1, "block": 1, "mode": 1, "One": 1}
    source = """
        #include <hip/hip_bf16.h>
        extern "C" __global__ void k(T *out) { assert(out); *out = __bfloat162float(__float2bfloat16(N * value)); }
    """
    with pytest.warns(PortabilityWarning, match="-DT breaks its built-in header"):
        function = kernel(source, options=tuple(f"-D{name}={text}" for name, text in macros.items()))
    same(results(function, 1, 1, np.float32), [6])


def test_a_scalar_fills_a_vector_in_arithmetic_but_not_in_its_constructor():
    """The values are those of ROCm 7.2."""
    function = kernel('extern "C" __global__ void k(float4 *v) { v[0] = float4(1); v[1] = 5.f - v[0] * 2 + 1; }')
    same(results(function, 1, (2, 4), "f4"), [[1, 0, 0, 0], [4, 6, 6, 6]])
