"""Whether a function's results equal NVIDIA's, within the error that the CUDA C++ Programming Guide states for it."""

import re

import numpy as np
from ml_dtypes import finfo

from tests.cuda.dialect import operands

# Units in the last place, for float and for double. A function that is not here is exact.
_ULPS = {
    "rsqrt": (2, 1), "cbrt": (1, 1), "rcbrt": (1, 1), "hypot": (3, 2), "rhypot": (2, 1), "norm3d": (3, 2),
    "rnorm3d": (2, 1), "norm4d": (3, 2), "rnorm4d": (2, 1), "exp": (2, 1), "exp2": (2, 1), "exp10": (2, 1),
    "expm1": (1, 1), "log": (1, 1), "log2": (1, 1), "log10": (2, 1), "log1p": (1, 1), "sin": (2, 2), "cos": (2, 2),
    "tan": (4, 2), "sincos": (2, 2), "sinpi": (1, 2), "cospi": (1, 2), "sincospi": (1, 2), "asin": (2, 2),
    "acos": (2, 2), "atan": (2, 2), "atan2": (3, 2), "sinh": (3, 2), "cosh": (2, 1), "tanh": (2, 1), "asinh": (3, 3),
    "acosh": (4, 3), "atanh": (3, 2), "pow": (4, 2), "erf": (2, 2), "erfc": (4, 5), "erfinv": (2, 5),
    "erfcinv": (4, 6), "erfcx": (4, 4), "normcdf": (5, 5), "normcdfinv": (5, 8), "lgamma": (6, 4), "tgamma": (5, 10),
    "j0": (9, 7), "j1": (9, 7), "y0": (9, 7), "y1": (9, 7), "cyl_bessel_i0": (6, 6), "cyl_bessel_i1": (6, 6),
    "fdivide": (2, 0), "__fdivide": (2, 0),
}  # fmt: skip


def _ulp(values):
    limits = finfo(values.dtype)
    exponent = np.frexp(np.clip(np.abs(values.astype("f8")), float(limits.tiny), float(limits.max)))[1]
    return np.ldexp(float(limits.eps), exponent - 1)


def _error_of_fast_intrinsic(name, ulp, size, x, y=None):
    if name in ("__sinf", "__cosf", "__sincosf"):
        return 2**-21.19
    if name == "__tanf":  # It is __sinf divided by __cosf.
        return 2**-21.19 * (1 + size) / np.cos(x)
    if name in ("__expf", "__exp10f"):
        return (2 + np.floor(np.abs(x * (1.173 if name == "__expf" else 2.97)))) * ulp
    if name == "__powf":  # It is exp2f(y * __log2f(x)).
        return 2 * ulp + size * np.abs(y) * np.maximum(2**-22, 2**-22 * np.abs(np.log2(x)))
    absolute, ulps = {"__logf": (2**-21.41, 3), "__log2f": (2**-22, 2), "__log10f": (2**-24, 3)}[name]
    return np.where((x >= 0.5) & (x <= 2), absolute, ulps * ulp)


def _error_of_complex(name, ulp, size, arguments):
    """NVIDIA states none. Products may be fused or not, so a part may lose a few units of the largest term."""
    sizes = [np.nansum(np.abs(each), axis=1, keepdims=True) for each in arguments]
    if name.startswith("cuCabs"):
        return 2 * ulp
    terms = sizes[0] / sizes[1] if name.startswith("cuCdiv") else sizes[0] * sizes[1] + sum(sizes[2:])
    return 2 * _ulp(terms.astype(size.dtype))


def _stated_error(function, expected, arguments):
    """How far each result may lie from the correctly rounded one."""
    name, ulp, size = function.name, _ulp(expected), np.abs(expected)
    arguments = [each.astype("f8") for each in arguments]
    is_double = expected.itemsize == 8
    stem = name if name in _ULPS else name.removesuffix("f")
    error = _ULPS.get(stem, (0, 0))[is_double] * ulp
    if re.fullmatch("[jy][01n]", stem):
        is_near = (np.abs(arguments[-1]) < 8) & (stem[1] != "n")
        return np.where(is_near, error, 5e-12 if is_double else 2.2e-6)
    if stem == "lgamma":  # Its error is said only to be larger among its negative zeros.
        among_zeros = (arguments[0] > -23.0001) & (arguments[0] < -2.2637)
        return np.where(among_zeros, np.maximum(error, 6 * finfo(expected.dtype).eps), error)
    if stem in ("norm", "rnorm"):  # NVIDIA states none, so they are held to norm3d's.
        return _ULPS["norm3d"][is_double] * ulp
    if re.fullmatch(r"__(sin|cos|sincos|tan|exp|exp10|log|log2|log10|pow)f", name):
        return _error_of_fast_intrinsic(name, ulp, size, *arguments[:2])
    if re.fullmatch(r"__tanhf|h2?tanh_approx", name):
        return np.maximum(2**-11 * size.astype("f8"), ulp)
    if re.fullmatch(r"h2?(rsqrt|rcp|exp.*|log.*|sin|cos|tanh)|__h2?div", name):
        return ulp / 2
    if re.fullmatch(r"cuC(abs|mul|div|fma)f?", name):
        return _error_of_complex(name, ulp, size, arguments)
    if name.startswith("atomicAdd") and expected.dtype == "f4":  # NVIDIA's flushes subnormal numbers to zero.
        return np.where(size < 2 * finfo("f4").tiny, finfo("f4").tiny, 0)
    return error


def _floats_agree(function, ours, theirs, arguments):
    """Each may lie the stated error from the correctly rounded result, and so twice that from the other."""
    allowed = 2 * _stated_error(function, theirs, arguments)
    most = float(finfo(theirs.dtype).max)
    a, b = ours.astype("f8"), theirs.astype("f8")
    identical = (a == b) & (np.signbit(a) == np.signbit(b))
    close = (np.abs(np.clip(a, -most, most) - np.clip(b, -most, most)) <= allowed) & (allowed > 0)
    return identical | close | (np.isnan(a) & np.isnan(b))


def _integers_agree(function, ours, theirs, arguments):
    if re.fullmatch(r"ll?r(int|ound)f?", function.name):  # It is undefined past the result's range.
        return (ours == theirs) | ~(np.abs(arguments[0]) < 2.0**63)
    if function.name.startswith("remquo"):  # Three bits of the quotient are defined, unless the remainder is a NaN.
        return ((ours - theirs) % 8 == 0) | np.isnan(np.fmod(*arguments[:2]))
    return ours == theirs


def _split(function, data, rows):
    start = 0
    for position in function.outputs:
        row = operands.row_type(function.operand_types[position])
        yield np.frombuffer(data, row.base, rows * row.shape[0], start).reshape(rows, -1)
        start += rows * row.itemsize


def differences(function, found, expected, rows):
    """A line for each row of arguments on which the bytes `found` are too far from NVIDIA's."""
    if found == expected:
        return []
    arguments, lines = operands.arguments(function, rows), []
    for ours, theirs in zip(_split(function, found, rows), _split(function, expected, rows), strict=True):
        with np.errstate(all="ignore"):
            compare = _floats_agree if operands.is_float(theirs.dtype) else _integers_agree
            agree = compare(function, ours, theirs, arguments)
        for row in np.flatnonzero(~agree.all(axis=1)):
            given = [each[row].tolist() for each in arguments]
            lines.append(f"{function.signature} of {given} gives {ours[row].tolist()}, not {theirs[row].tolist()}")
    return lines
