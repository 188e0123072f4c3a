"""The host compiler's driver: awkward source, options, names and the cache."""

import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hip import PortabilityWarning, check, hip, hiprtc
from hip.backends import cpu
from hip.backends.cpu.compiler import cache
from tests.support.kernels import attribute, compiled, kernel, log, module, on_device, on_host, program, results, same
from tests.support.processes import run

Result = hiprtc.hiprtcResult
STORE = 'extern "C" __global__ void k(int *out) { *out = VALUE; }'


def value_of(made):
    loaded = check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(made))))
    return results(check(hip.hipModuleGetFunction(loaded, "k")), 1, 1, "i4")[0]


def test_the_signature_has_cs_layout_and_exact_kinds():
    function = kernel("""
        enum class Small : unsigned char {};
        struct Pair { char c; double d; };
        extern "C" __global__ void k(char, const float *__restrict__, bool, __half, Small, float4, unsigned long,
                                     Pair, short s[3], const double = 1) {}
    """)
    kinds = ["signed", "pointer", "unsigned", "float", "unsigned", "record", "unsigned", "record", "pointer", "float"]
    offsets, sizes = [0, 8, 16, 18, 20, 32, 48, 56, 72, 80], [1, 8, 1, 2, 1, 16, 8, 16, 8, 8]
    assert cpu.kernel_signature(int(function)) == list(zip(offsets, sizes, kinds, strict=True))
    assert cpu.kernel_signature(int(check(hip.hipEventCreate()))) is None


@pytest.mark.parametrize("options", [(), ("-O0", "-g"), ("-std=c++20", "-Wall", "-Wextra", "-Werror")])
def test_kernels_are_found_however_they_are_declared(options):
    loaded = module(
        r"""
        __device__ const char *text = R"x( __global__ void no() { )" )x" "__shared__ {";
        extern "C" {
        __global__ void declared(int *);
        void __global__ declared(int *out) { *out = 1'000 + '}' - '\175' + text[1] - '_' + 1; }
        }
        namespace n { extern "C" __launch_bounds__(64) __global__ void k2(int *k2) noexcept { *k2 = sizeof __func__; } }
        __global__ void twice(int *out) { *out = 4; }
        __global__ void twice(unsigned *out) { static __device__ int calls = 4; *out = [&] { return ++calls; }(); }
        template <bool> struct If { using type = void; };
        template <int N> __global__ typename If<(N > 1)>::type picky(int *out) { *out = N; }
        template __global__ void picky<6>(int *);
        static __global__ void hidden(int *out) { *out = 7; }
        """,
        *options,
    )
    names = {"declared": 1001, "k2": 3, "_Z5twicePi": 4, "_Z5twicePj": 5, "_ZL6hiddenPi": 7}
    for name, expected in names.items():
        assert results(check(hip.hipModuleGetFunction(loaded, name)), 1, 1, "i4")[0] == expected
    assert check(hip.hipModuleGetFunctionCount(loaded)) == len(names) + 1


def test_standard_headers_and_own_overloads_live_beside_the_built_ins():
    function = kernel("""
        #include <algorithm>
        #include <cassert>
        #include <cstdint>
        #include <cstdio>
        #include <cstdlib>
        #include <cstring>
        #include <ctime>
        #include <math.h>
        #include <hip/hip_bf16.h>
        using namespace std;
        __device__ float3 operator+(float3 a, float3) { return a; }
        extern "C" __global__ void k(double *out, float x) {
            assert(!isnan(x));
            out[0] = sqrt(x) + std::pow(x, 2) + min(1, 2) + max(1.0, x) + abs(-x) + uint8_t(257);
            out[1] = (make_float3(1, 2, 3) + make_float3(1, 1, 1)).z;
            out[2] = __bfloat162float(__float2bfloat16(259.0f));
        }
    """)
    same(results(function, 1, 3, "f8", 4.0), [2 + 16 + 1 + 4 + 4 + 1, 3, 260])


def test_lanes_come_together_after_branches_and_loops_as_in_lockstep():
    function = kernel("""
        __device__ int present() { for (int i = 0; i < 1; ++i) return __popcll(__ballot(1)); return 0; }
        extern "C" __global__ void k(int *out) {
            int lane = threadIdx.x, *o = out + 6 * lane, turn = 0;
            auto again = [&]() { return present(); };
            for (int i = 0; i < lane % 4; ++i) o[0] += present();
            o[1] = present();
            do {
                o[2] += again();
                if (lane % 2 == turn) continue;
                if (lane < 8) o[3] += again();
            } while (++turn < 2);
            if (lane < 3) o[4] = present(); else if (lane < 10) { o[4] = present(); } else o[4] = -present();
            if (lane == 0) return;
            while (true) if (__any(++turn > lane)) break;
            o[5] = present() + 100 * turn;
        }
    """)
    warp = attribute("WarpSize")
    lanes = np.arange(warp)
    looped = np.cumsum([0, 3, 2, 1])[lanes % 4] * warp // 4
    arms = np.select([lanes < 3, lanes < 10], [3, 7], 10 - warp)
    expected = [looped, [warp] * warp, [2 * warp] * warp, 4 * (lanes < 8), arms, (warp + 299) * (lanes > 0)]
    same(results(function, warp, (warp, 6), "i4").T, expected)


def test_lanes_pass_values_through_volatile_arrays_in_lockstep():
    function = kernel("""
        __device__ __noinline__ void add_up(volatile int *sums, int lane) {
            for (int step = 16; step; step /= 2) if (lane < 16) sums[lane] += sums[lane + step];
        }
        extern "C" __global__ void k(int *out) {
            __shared__ int sums[32];
            __shared__ volatile int running[32];
            int lane = threadIdx.x;
            sums[lane] = running[lane] = lane * lane;
            add_up(sums, lane);
            for (int step = 1; step < 32; step *= 2)
                if (lane >= step) running[lane] = running[lane] + running[lane - step];
            out[lane] = running[31 - lane];
            if (lane == 0) out[32] = sums[0];
        }
    """)
    running = np.cumsum(np.arange(32) ** 2)
    same(results(function, 32, 33, "i4"), [*running[::-1], running[-1]])


def test_a_lock_guards_volatile_memory():
    function = kernel("""
        extern "C" __global__ void k(volatile int *out) {
            for (bool done = false; !done;) {
                if (atomicCAS((int *)out, 0, 1)) continue;
                out[1] = out[1] + 1;
                done = atomicExch((int *)out, 0);
            }
        }
    """)
    same(results(function, 100, 2, "i4", blocks=50), [0, 5000])


def test_a_variable_is_its_own_symbol_and_a_constant_one_is_not_written():
    loaded = module("__device__ int table[4] = {1, 2, 3, 4}; extern __constant__ const int fixed = 9;")
    table, fixed = (check(hip.hipModuleGetGlobal(loaded, name))[0] for name in ("table", "fixed"))
    kind = hip.hipMemcpyKind.hipMemcpyHostToDevice
    with pytest.warns(PortabilityWarning, match="hipMemcpyToSymbol: ROCm would return hipErrorInvalidSymbol"):
        check(hip.hipMemcpyToSymbol(table, np.int32([7]), 4, 8, kind))
    assert hip.hipMemcpyToSymbol(table, np.int32([7, 7]), 8, 12, kind)[0] == hip.hipErrorInvalidSymbol  # ROCm's status
    assert hip.hipMemcpyToSymbol(on_device([1]), np.int32([7]), 4, 0, kind)[0] == hip.hipErrorInvalidSymbol
    assert hip.hipMemset(fixed, 0, 4)[0] == hip.hipErrorInvalidValue
    same([*on_host(table, 4, "i4"), *on_host(fixed, 1, "i4")], [1, 2, 7, 4, 9])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("__global__ void k() { if (1) {", "expected"),
        ("__global__ void k() { __shared__", "expected"),
        ("__global__ void k() { if (__any(1)) do }", "expected"),
        ("__device__ void absent(); __global__ void k() { absent(); }", "absent()"),
        ('#include "absent.h"', "absent.h"),
    ],
)
def test_broken_source_gets_the_compilers_own_words(source, words):
    made = program(source)
    assert hiprtc.hiprtcCompileProgram(made, 0, [])[0] == Result.HIPRTC_ERROR_COMPILATION
    assert words in log(made)


def test_a_gpus_options_are_taken_and_none_reaches_the_linker_or_loads_a_plugin():
    options = ["--offload-arch=gfx90a:xnack-", "-mllvm", "-amdgpu-early-inline-all=true", "-munsafe-fp-atomics"]
    options += ["--std=c++14", "-ffast-math", "-fgpu-flush-denormals-to-zero", "-D", "VALUE=(1 + 2)", "-Wno-unused"]
    assert value_of(compiled(program(STORE), *options)) == 3
    for option in ["-Wl,-z,now", "@file", "-o", "other.cpp", "-I"]:
        made = program(STORE)
        assert hiprtc.hiprtcCompileProgram(made, 1, [option])[0] == Result.HIPRTC_ERROR_COMPILATION
        assert option in log(made)


def test_names_stay_text_and_write_nothing_outside(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    headers = {"../../up.h": "\ufeff#define ONE 1\r\n", "it's $(é).h": "#define TWO 2\n"}
    source = '#include "../../up.h"\n#include "it\'s $(é).h"\n#define VALUE ONE + TWO\n' + STORE
    assert value_of(compiled(program(source, headers, name='../a "b"\n#error\\'))) == 3
    made = program(STORE, {str(tmp_path / "absolute.h"): "\n"})
    assert hiprtc.hiprtcCompileProgram(made, 0, [])[0] == Result.HIPRTC_ERROR_COMPILATION
    assert "relative" in log(made) and not list(tmp_path.iterdir())


def test_a_header_may_have_the_programs_name_and_lie_in_a_system_folder(tmp_path, monkeypatch):
    (tmp_path / "k.cu").write_text(STORE)
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(tmp_path))
    assert value_of(compiled(program("#include <k.cu>", name="k.cu"), "-DVALUE=6")) == 6


@pytest.mark.parametrize("variables", [{"CXX": "no-such-compiler"}, {"CXX": "", "PATH": ""}])
def test_a_missing_compiler_is_explained(variables, monkeypatch, caplog):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    made = program(STORE)
    assert hiprtc.hiprtcCompileProgram(made, 0, [])[0] == Result.HIPRTC_ERROR_COMPILATION
    assert "Install g++, or set CXX" in log(made) and log(made) in caplog.text


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Gives the test an empty cache, and counts the compiler's runs that make code."""
    wrapper, calls = tmp_path / "compiler", tmp_path / "calls"
    wrapper.write_text(f'#!/bin/sh\necho "$1" >> {shlex.quote(str(calls))}\nexec c++ "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", shlex.quote(str(wrapper)))
    monkeypatch.setenv("HIP_PYTHON_CPU_CACHE", str(tmp_path / "cache"))
    return lambda: calls.read_text().split().count("-S")


def entries(tmp_path):
    return list((tmp_path / "cache").glob("*/*"))


def test_the_cache_follows_the_text_of_headers(compilations, tmp_path):
    for value, count in [(1, 1), (1, 1), (2, 2), (1, 2)]:
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert value_of(compiled(program(f"#include <value.h>\n{STORE}"), f"-I{tmp_path}")) == value
        assert compilations() == count


def test_a_damaged_entry_is_made_again_and_an_open_folder_is_not_trusted(compilations, tmp_path):
    compiled(program(STORE), "-DVALUE=5")
    (entry,) = entries(tmp_path)
    entry.write_bytes(entry.read_bytes()[:-9])
    assert (value_of(compiled(program(STORE), "-DVALUE=5")), compilations()) == (5, 2)
    entry.parent.chmod(0o777)
    assert (value_of(compiled(program(STORE), "-DVALUE=5")), compilations()) == (5, 3)


def test_the_cache_drops_its_oldest_entries(compilations, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 7)
    for number in range(8):
        cache.store(f"{number}", cache.Compiled(b"code", "", []))
        os.utime(next(each for each in entries(tmp_path) if each.name == f"{number}"), (number, number))
    assert sorted(each.name for each in entries(tmp_path)) == list("234567")


def test_processes_race_for_one_entry(compilations, tmp_path):
    script = (
        f"from tests.support.kernels import *; print(results(kernel({STORE!r}, 'k', ('-DVALUE=8',)), 1, 1, 'i4')[0])"
    )
    with ThreadPoolExecutor(3) as pool:
        done = pool.map(lambda _: run([sys.executable, "-c", script], HIP_PYTHON_BACKEND="cpu").stdout, range(3))
    assert list(done) == ["8\n"] * 3 and len(entries(tmp_path)) == 1
