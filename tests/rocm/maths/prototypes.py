"""The parameters of rocBLAS, rocSOLVER and rocSPARSE, read from their own headers."""

import re
from functools import cache
from typing import NamedTuple

from tools import debian

WIDE = {"int64_t", "size_t", "rocblas_stride"}
FLOATING = {"float", "double", "rocsparse_float_complex", "rocsparse_double_complex"}
SIZES = {
    "void": 1, "int": 4, "int32_t": 4, "int64_t": 8, "size_t": 8, "rocblas_int": 4, "rocsparse_int": 4,
    "rocblas_half": 2, "rocblas_bfloat16": 2, "float": 4, "double": 8,
    "rocblas_float_complex": 8, "rocblas_double_complex": 16,
    "rocsparse_float_complex": 8, "rocsparse_double_complex": 16,
}  # fmt: skip

# The calls of HIP with which hipSOLVER itself touches the caller's arrays.
_HIP_CALLS = """
    int hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream);
    int hipMemcpy(void* dst, void* src, size_t bytes, int kind);
"""


class Parameter(NamedTuple):
    name: str
    type: str
    indirections: int


def _parameter(text):
    *types, name = [word for word in re.findall(r"\w+", text) if word != "const"]
    return Parameter(name, types[-1], text.count("*") + text.count("["))


@cache
def _header_text():
    root = debian.packages("roc-headers", "7.2", ["librocblas-dev", "librocsolver-dev", "librocsparse-dev"])
    text = "".join(file.read_text() for file in sorted(root.glob("usr/include/roc*/**/*.h")))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)


def _without(parameters, *names):
    return [each for each in parameters if each.name not in names]


def _with_solution(parameters):
    *before, info = parameters
    return [*before, before[-2]._replace(name="X"), Parameter("ldx", "rocblas_int", 0), info]


def _private_routines(public, letter):
    """rocSOLVER exports these for the hip* libraries and declares them nowhere. Each varies a public routine."""

    def like(routine):
        return public[f"rocsolver_{letter}{routine}"]

    eigen = "sy" if letter in "sd" else "he"
    *geqrf, tau, _, batch_count = like("geqrf_batched")
    routines = {
        "gels_outofplace": _with_solution(like("gels")),
        "gesv_outofplace": _with_solution(like("gesv")),
        "gesvdj_notransv": like("gesvdj"),
        "gesvdj_notransv_strided_batched": like("gesvdj_strided_batched"),
        "gesvdx_notransv_strided_batched": like("gesvdx_strided_batched"),
        "geqrf_ptr_batched": [*geqrf, tau._replace(indirections=2), batch_count],
        f"{eigen}evdx_inplace": _without(like(f"{eigen}evx"), "Z", "ldz", "ifail"),
        f"{eigen}gvdx_inplace": _without(like(f"{eigen}gvx"), "Z", "ldz", "ifail"),
    }
    for routine in ("getrf", "getrf_npvt", "potrf"):
        routines[f"{routine}_info32"] = [*like(f"{routine}_64")[:-1], Parameter("info", "rocblas_int", 1)]
    return {f"rocsolver_{letter}{routine}": parameters for routine, parameters in routines.items()}


@cache
def functions():
    found = {}
    declaration = r"\b((?:roc(?:blas|solver|sparse)_|hipMem)\w+)\s*\(([^(){};]*)\)\s*;"
    for symbol, parameters in re.findall(declaration, _header_text() + _HIP_CALLS):
        if all(len(re.findall(r"\w+", each)) > 1 for each in parameters.split(",")):
            found[symbol] = [_parameter(each) for each in parameters.split(",")]
    for letter in "sdcz":
        found |= _private_routines(found, letter)
    return found


@cache
def enums():
    """For each enum, the names of its values without the enum's own name, such as "none" of rocblas_operation."""
    found = {}
    for body, name in re.findall(r"typedef enum \w+\s*\{(.*?)\}\s*(\w+);", _header_text(), re.S):
        members = re.findall(r"(\w+)\s*=\s*(\d+)\b", body)
        found[name] = {int(value): member.removeprefix(f"{name}_") for member, value in members}
    return found
