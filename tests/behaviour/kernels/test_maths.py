"""The built-in functions and types, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import special

from tests.support.kernels import kernel, on_device, results, same

pytestmark = pytest.mark.device_results
FUNCTIONS = {
    **{name: getattr(np, name) for name in ["sin", "cos", "tan", "tanh", "exp", "exp2", "expm1"]},
    **{name: getattr(np, name) for name in ["log", "log1p", "sqrt", "cbrt"]},
    **{name: getattr(special, name) for name in ["erf", "erfc", "erfinv", "erfcinv", "erfcx", "exp10", "j0"]},
    "asin": np.arcsin, "tgamma": special.gamma, "normcdf": special.ndtr, "normcdfinv": special.ndtri,
    "cyl_bessel_i0": special.i0, "cyl_bessel_i1": special.i1, "rsqrt": lambda x: x**-0.5,
    "sinpi": lambda x: np.sin(np.pi * np.minimum(x, 1 - x)), "cospi": lambda x: np.sin(np.pi * (0.5 - x)),
}  # fmt: skip


def evaluate(expressions, values, result, header=""):
    """Each expression of `x` and `y`, which are the two rows of `values`."""
    types = {"f4": "float", "f8": "double", "i4": "int", "u4": "unsigned", "i8": "long long", "f2": "__half"}
    stores = "".join(f"out[{row} * blockDim.x + threadIdx.x] = {each};" for row, each in enumerate(expressions))
    source = f"""{header}
        extern "C" __global__ void k({types[result]} *out, const {types[values.dtype.str[1:]]} *in) {{
            auto x = in[threadIdx.x], y = in[blockDim.x + threadIdx.x];
            {stores}
        }}"""
    count = values.shape[1]
    return results(kernel(source), count, (len(expressions), count), result, on_device(values))


@pytest.mark.parametrize(("kind", "suffix", "tolerance"), [("f4", "f", 2e-6), ("f4", "", 2e-6), ("f8", "", 1e-12)])
def test_functions_of_one_number(kind, suffix, tolerance):
    x = np.concatenate([np.random.default_rng(0).uniform(0, 1, 200), [1e-30, 1e-8, 0.999999]]).astype(kind)
    got = evaluate([f"{name}{suffix}(x)" for name in FUNCTIONS], np.stack([x, x]), kind)
    for row, (name, function) in zip(got, FUNCTIONS.items(), strict=True):
        np.testing.assert_allclose(row, function(x.astype("f8")), rtol=tolerance, err_msg=name)


def test_functions_of_two_numbers_and_conversions():
    x, y = values = np.float32([[2.5, -2.5, 3.5, 0.25, np.nan, 1e20], [2, 3, -1, np.nan, 1, 1]])
    expressions = ["min(x, y)", "max(x, y)", "hypotf(x, y)", "fmodf(x, y)", "abs(x)", "isnan(x)", "sizeof(sqrt(x))"]
    expected = [np.fmin(x, y), np.fmax(x, y), np.hypot(x, y), np.fmod(x, y), abs(x), np.isnan(x), [4] * 6]
    np.testing.assert_allclose(evaluate(expressions, values, "f4"), expected, rtol=1e-6)
    got = evaluate([f"__float2int_{mode}(x)" for mode in ("rn", "rz", "rd", "ru")], values[:, :4], "i4")
    same(got, [each(x[:4]) for each in (np.rint, np.trunc, np.floor, np.ceil)])


def test_integer_intrinsics():
    values = np.random.default_rng(1).integers(0, 2**32, (2, 64), "u4") >> np.arange(64, dtype="u4") // 2
    cases = {
        "__popc(x)": lambda x, y: x.bit_count(),
        "__clz(x)": lambda x, y: 32 - x.bit_length(),
        "__ffs(x)": lambda x, y: (x & -x).bit_length(),
        "__brev(x)": lambda x, y: int(f"{x:032b}"[::-1], 2),
        "__umulhi(x, y)": lambda x, y: x * y >> 32,
        "__usad(x, y, 1)": lambda x, y: abs(x - y) + 1,
        "__funnelshift_l(x, y, 5)": lambda x, y: (y << 5 | x >> 27) % 2**32,
        "__byte_perm(x, y, 0x4321)": lambda x, y: x >> 8 | y % 256 << 24,
    }
    same(evaluate(list(cases), values, "u4"), [list(map(each, *values.tolist())) for each in cases.values()])


def test_half_precision_rounds_as_numpy_does():
    header, rng = "#include <hip/hip_fp16.h>", np.random.default_rng(2)
    wide = (rng.normal(size=(2, 1000)) * 10.0 ** rng.integers(-9, 6, 1000)).astype("f4")
    wide[0, :6] = [0, np.inf, 65519.9, 65520, 2**-25, 1 + 2**-11]
    with np.errstate(all="ignore"):
        x, y = halves = wide.astype("f2")
        same(evaluate(["__float2half(x)"], wide, "f2", header)[0], x)
        same(evaluate(["__half2float(x)", "x < y"], halves, "f4", header), [x, x < y])
        pair = "__high2half(__hmul2(__halves2half2(x, x), __halves2half2(x, y)))"
        same(evaluate(["x + y", "__hsub(x, y)", pair, "-x"], halves, "f2", header), [x + y, x - y, x * y, -x])


def test_halves_mix_with_floats_and_add_atomically():
    function = kernel("""
        #include <hip/hip_fp16.h>
        extern "C" __global__ void k(__half *out, __half step) {
            unsafeAtomicAdd(out, step);
            __half_raw raw = step;
            raw.x ^= 0x8000;
            out[1] = raw, out[2] = float(step) * 3, out[3] = __hfma(step, step, __int2half_rn(2)), out[4] = hsqrt(step);
        }
    """)
    same(results(function, 64, 5, "f2", np.float16(0.25), blocks=4), [64, -0.25, 0.75, 2.0625, 0.5])


def test_vector_types_have_their_layout_and_arithmetic():
    sizes = ["sizeof(float3)", "alignof(float4)", "alignof(double2)", "sizeof(uchar4)", "alignof(short2)"]
    sums = ["(make_float2(x, y) * 2.0f + make_float2(1, 2)).y", "(-make_int3(1, x, 3)).y"]
    same(evaluate(sizes + sums, np.float32([[3], [5]]), "f4").ravel(), [12, 16, 16, 4, 4, 12, -3])
