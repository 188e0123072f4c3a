"""The device functions and types that CUDA declares, read from NVIDIA's headers."""

import re
from functools import cache
from pathlib import Path

from clang import cindex
from clang.cindex import CursorKind

from tests.cuda.dialect import groups
from tests.cuda.dialect.calls import Function
from tools import nvidia_wheels

# NVRTC has these built in, and the rest are the headers that a kernel includes.
_SOURCE = """
    typedef unsigned long size_t;
    typedef long clock_t;
    #define __THROW
    #define _CRTIMP
    #define __GNUC_PREREQ(major, minor) 1
    #include "crt/host_defines.h"
    #include "builtin_types.h"
    #include "crt/common_functions.h"
    #include "vector_functions.h"
    #include "crt/math_functions.h"
    #include "crt/device_functions.h"
    #include "cuComplex.h"
    #include "cuda_fp4.h"
"""
_FLAGS = """
    -xcuda --cuda-device-only -nocudainc -nocudalib -nostdinc -std=c++17 -ferror-limit=0 --cuda-gpu-arch=sm_90
    -D__CUDACC__ -D__CUDACC_RTC__ -D__CUDA_ARCH__=900
"""
_KEEP_GOING = 0x200  # libclang's option to go on after a missing header of the host's
_FAMILY_OF_FILE = {
    r"vector_(types|functions)\.h": "vectors",
    r"math_functions\.h": "maths",
    r"cuda_fp16\.h": "half",
    r"cuda_bf16\.h": "bfloat16",
    r"cuda_fp[468]\.h(pp)?": "minifloats",
    r"cuComplex\.h": "complex",
    r"(device|sm_\d+)_(atomic_functions|double_functions|functions|intrinsics|rt)\.h|common_functions\.h": "intrinsics",
}
_FAMILY_OF_INTRINSIC = {
    r"__v.*|__dp[24]a.*": "SIMD",
    r"(__u128A|a)tomic.*": "atomics",
    r"__ld..?|__st..": "cache hints",
    r".*_sync|__syncwarp|__activemask": "warps",
}
# The headers declare these, but they are NVIDIA's own helpers, or NVRTC 13 does not compile a call of them.
_NOT_FOR_KERNELS = re.compile(
    r"__internal.*|__cudaPushCallConfiguration|__nv_aligned_device_malloc|(__)?(any|all|ballot)|operator (new|delete).*"
    r"|__(signbit|finite|isinf|isnan)l|make_u?long4_\d\da"
)


def _lookup(table, text):
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, text)), None)


def _type(declared):
    """Its plain spelling, in which a pointer and a reference end with * and &."""
    canonical = declared.get_canonical()
    if canonical.kind in (cindex.TypeKind.LVALUEREFERENCE, cindex.TypeKind.RVALUEREFERENCE):
        target = canonical.get_pointee()
        return _type(target) + ("" if target.is_const_qualified() else "&")
    if canonical.kind == cindex.TypeKind.POINTER:
        target = canonical.get_pointee()
        return ("const " if target.is_const_qualified() else "") + _type(target) + "*"
    return re.sub(r"\b(const|volatile|struct|enum) ", "", canonical.spelling)


def _free_function(family, cursor):
    name, parameters = cursor.spelling, tuple(_type(each.type) for each in cursor.get_arguments())
    result, operator = _type(cursor.result_type).rstrip("&"), name.removeprefix("operator")
    if operator == name:
        form = f"{name}({', '.join('{}' for _ in parameters)})"
    elif len(parameters) == 1:
        form = operator + "{}"
    elif operator in ("++", "--"):
        form, parameters = "{}" + operator, parameters[:1]
    else:
        form = "{} " + operator + " {}"
    return Function(family, name, result, parameters, form)


def _members(family, struct):
    name = struct.spelling
    yield Function(family, name, "int", (), f"int(100 * sizeof({name}) + alignof({name}))")
    for member in struct.get_children():
        parameters = tuple(_type(each.type) for each in member.get_arguments())
        if member.kind == CursorKind.CONSTRUCTOR and parameters:
            yield Function(family, name, name, parameters, f"{name}({', '.join('{}' for _ in parameters)})")
        elif member.kind == CursorKind.CONVERSION_FUNCTION:
            result = _type(member.result_type)
            yield Function(family, name, result, (name,), f"static_cast<{result}>({{}})")
        elif member.spelling == "operator=":
            yield Function(family, name, name, (name + "&", *parameters), "{} = {}")


def _declared(parent):
    for cursor in parent.get_children():
        if cursor.kind in (CursorKind.UNEXPOSED_DECL, CursorKind.LINKAGE_SPEC):
            yield from _declared(cursor)
            continue
        family = cursor.location.file and _lookup(_FAMILY_OF_FILE, Path(cursor.location.file.name).name)
        if not family or _NOT_FOR_KERNELS.fullmatch(cursor.spelling):
            continue
        if family == "intrinsics":
            family = _lookup(_FAMILY_OF_INTRINSIC, cursor.spelling) or family
        if cursor.kind == CursorKind.FUNCTION_DECL:
            yield _free_function(family, cursor)
        elif cursor.kind == CursorKind.STRUCT_DECL and cursor.is_definition():
            yield from _members(family, cursor)


@cache
def functions():
    """One for each overload, constructor, conversion and operator, and one for each type's size and alignment."""
    include = nvidia_wheels.toolkit() / "include"
    unit = cindex.Index.create().parse(
        "census.cu",
        [*_FLAGS.split(), f"-I{include}", f"-I{include}/cccl"],
        [("census.cu", _SOURCE)],
        options=_KEEP_GOING,
    )
    found = {each.signature: each for each in [*_declared(unit.cursor), *groups.functions()]}
    # Device code has no long double.
    return [each for signature, each in found.items() if "long double" not in signature]
