"""CUDA's types as NumPy's, and seeded arguments of each."""

import math
import random
import re
from functools import cache

import numpy as np
from ml_dtypes import bfloat16, finfo

_SCALARS = {
    "bool": "?", "char": "i1", "signed char": "i1", "unsigned char": "u1", "short": "i2", "unsigned short": "u2",
    "int": "i4", "unsigned int": "u4", "long": "i8", "unsigned long": "u8", "long long": "i8",
    "unsigned long long": "u8", "float": "f4", "double": "f8", "__half": "f2", "__nv_bfloat16": bfloat16,
    "uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8", "longlong": "i8", "ulonglong": "u8", "dim": "u4",
}  # fmt: skip
_ENUM_SIZES = {"cudaRoundMode": 4, "__nv_saturation_t": 2, "__nv_fp8_interpretation_t": 2}
_ENUM_SIZES |= {"__nv_fp6_interpretation_t": 2, "__nv_fp4_interpretation_t": 1}
_SPECIAL_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -1.5, 2.5, 3.0, math.inf, -math.inf, math.nan, 2.0**31, -(2.0**63), 464.0]


def stored_type(kind):
    """The type of the array that holds an operand."""
    if "void" in kind:
        return "size_t" if kind != "void" else "char"
    return kind.removeprefix("const ").rstrip("*&")


@cache
def row_type(kind):
    kind = kind.removesuffix("_raw").replace("size_t", "unsigned long")
    if kind in _ENUM_SIZES:
        return np.dtype(("i4", (1,)))
    if packed := re.fullmatch(r"__nv_fp(\d)(?:x(\d))?_e\dm\d", kind):
        bits = (4 if packed[1] == "4" else 8) * int(packed[2] or 1)
        return np.dtype(("u1", (max(bits // 8, 1),)))
    if kind in _SCALARS:
        return np.dtype((_SCALARS[kind], (1,)))
    element, count = re.fullmatch(r"(.*)([1-4])(?:_\d\da)?", kind).groups()
    return np.dtype((_SCALARS[element], (int(count),)))


def is_float(dtype):
    return dtype.kind == "f" or dtype == bfloat16


def _float(generator, limits):
    fraction = generator.uniform(-1, 1)
    return generator.choice([
        fraction, fraction, 10 * fraction, 10 * abs(fraction), 300 * fraction, round(100 * fraction) / 4,
        math.ldexp(fraction, generator.randint(-30, 66)),
        math.ldexp(fraction, generator.randint(limits.minexp - limits.nmant, limits.maxexp)),
        generator.choice(_SPECIAL_FLOATS),
    ])  # fmt: skip


def _integer(generator, bits):
    edges = int.from_bytes(bytes(generator.choices([0, 1, 0x7F, 0x80, 0xFF], k=bits // 8)), "little")
    anything = generator.getrandbits(bits)
    return generator.choice(
        [anything, anything, anything >> generator.randrange(bits), generator.randint(-9, 40), edges]
    )


@cache
def _column(dtype, position, count):
    """Special values come first in a first argument. A later argument equals the first now and then."""
    generator = random.Random(f"{dtype.name} {position}")
    if is_float(dtype):
        limits = finfo(dtype)
        special = [*_SPECIAL_FLOATS, float(limits.max), -float(limits.tiny), float(limits.smallest_subnormal)]
        values = special if position == 0 else []
        values += [_float(generator, limits) for _ in range(count - len(values))]
        with np.errstate(over="ignore"):
            column = np.array(values).astype(dtype)
    else:
        bits = 8 * dtype.itemsize
        values = [0, 1, -1, 1 << (bits - 1), (1 << (bits - 1)) - 1] if position == 0 else []
        values += [_integer(generator, bits) for _ in range(count - len(values))]
        column = np.array([each % (2 if dtype.kind == "b" else 1 << bits) for each in values], "u8").astype(dtype)
    if position:
        column[position::11] = _column(dtype, 0, count)[position::11]
    return column


def _within(low, high):
    def values(drawn):
        generator = random.Random(f"{low} {high}")
        return [[generator.uniform(low, high)] for _ in drawn]

    return values


def _width(drawn):
    """A warp's lanes must agree on it."""
    return [[(32, 8, 2, 16)[row // 32 % 4]] for row in range(len(drawn))]


# Where CUDA defines a function, or states its error, for only some arguments: by its name and the argument's position.
_DOMAINS = [
    (r".*_sync|__syncwarp", 0, lambda drawn: 0xFFFFFFFF),
    (r"__shfl.*", 3, _width),
    (r"__nanosleep", 0, lambda drawn: drawn % 64),
    (r"__fns", 1, lambda drawn: drawn % 32),
    (r"__fns", 2, lambda drawn: drawn % 17 - 8),
    (r"[jy]nf?", 0, lambda drawn: drawn % 5),
    (r"[jy]nf?", 1, _within(7, 60)),
    (r"r?normf?", 0, lambda drawn: np.minimum(3, np.arange(len(drawn), 0, -1))[:, None]),
    (r"r?normf?", 1, _within(-9, 9)),
    (r"nanf?", 0, lambda drawn: 0),
    (r"__(sin|cos|sincos)f", 0, _within(-math.pi, math.pi)),
    (r"__tanf", 0, _within(-1, 1)),
    (r"__exp(10)?f", 0, _within(-20, 20)),
    (r"__(log|log2|log10|pow)f", 0, _within(0.01, 9)),
    (r"__powf", 1, _within(-3, 3)),
    (r"_*fdividef", 1, _within(-1e3, 1e3)),
]


def arguments(function, rows):
    """An array for each parameter, with a row for each thread."""
    arrays = []
    for position, kind in enumerate(function.operand_types[:-1]):
        row = row_type(kind)
        values = _column(row.base, position, rows * row.shape[0]).reshape(rows, -1).copy()
        if kind in _ENUM_SIZES:
            values %= _ENUM_SIZES[kind]
        if kind == "cudaRoundMode" and "e8m0" in function.name:
            values = values // 2 + 1  # only towards zero and up are allowed
        if kind == "cudaRoundMode" and "_to_fp" in function.name:
            values %= 2  # only to nearest and towards zero are allowed
        for pattern, limited, restrict in _DOMAINS:
            if limited == position and re.fullmatch(pattern, function.name):
                values[:] = restrict(values)
        arrays.append(values)
    return arrays
