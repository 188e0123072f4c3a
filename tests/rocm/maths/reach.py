"""Which bytes a recorded call may touch through each of its pointers."""

import re

from tests.rocm.maths import prototypes, rocblas, rocsolver, rocsparse
from tests.rocm.maths.storage import DEPENDS_ON_DATA

_POINTER_SIZE = 8
_LETTERS = {
    "rocblas": r"(?:i?[sdcz]|h|bf|cs|zd|sc|dz)?",
    "rocsolver": "[sdcz]",
    "rocsparse": r"(?:[sdczi]|d[sc])?",
}
_DEFINITIONS = {"rocblas": rocblas, "rocsolver": rocsolver, "rocsparse": rocsparse}
_ONE_FOR_ALL_PROBLEMS = {"alpha", "beta"}
_SIDE_BY_SIDE = {"result", "results", "info"}
_TYPE_ARGUMENTS = {
    "alpha": ["alpha_type", "compute_type"], "beta": ["compute_type"], "c": ["c_type", "cs_type"], "s": ["cs_type"],
    "results": ["result_type"], "csr_row_ptr": ["row_ptr_type"], "csr_col_ind": ["col_ind_type"],
    "csc_col_ptr": ["col_ptr_type"], "csc_row_ind": ["row_ind_type"],
}  # fmt: skip


def _routine(call):
    """The name of the routine, without its library, its precision and its kind of batch."""
    library, name = call.symbol.split("_", 1)
    name = re.sub(r"(_strided_batched|_batched)?(_ex)?(_64|_info32)?$", "", name, count=1)
    # A first letter tells the precision if the same routine exists in another precision too.
    for start in (2, 1):
        if re.fullmatch(_LETTERS[library], name[:start]) and _has_precisions(library, call.symbol, start):
            return library, name[start:]
    return library, name


def _has_precisions(library, symbol, letters):
    rest = symbol[len(library) + 1 + letters :]
    pairs = [("s", "d"), ("c", "z"), ("is", "id")]
    return any(all(f"{library}_{each}{rest}" in prototypes.functions() for each in pair) for pair in pairs)


def _element_size(call, parameter):
    if parameter.type != "void":
        return prototypes.SIZES[parameter.type]
    is_index = parameter.name.endswith(("ind", "indices"))
    candidates = [*_TYPE_ARGUMENTS.get(parameter.name, []), f"{parameter.name}_type"]
    candidates += ["idx_type"] if is_index else ["data_type", "compute_type"]
    type_name = call.first(*candidates, default="i8")
    bits = int(re.search(r"\d+", type_name)[0])
    return bits // 8 * (2 if type_name.endswith("_c") else 1)


def _stride(call, name):
    letters = {"AP": "A", "ipiv": "P"}.get(name, name)
    spellings = {letters, letters.lower(), letters.upper()}
    return call.first(*(f"stride{joint}{each}" for each in sorted(spellings) for joint in ("", "_")))


def _starts(call, name):
    """The element at which each problem of the batch begins."""
    if "_batched" not in call.symbol or name in _ONE_FOR_ALL_PROBLEMS:
        return [0]
    stride = 1 if name in _SIDE_BY_SIDE else _stride(call, name)
    if stride is None:
        return [0]
    return [problem * stride for problem in range(call.batch_count)]


def _is_list_of_pointers(call, parameter):
    # The batched Ex routines declare their lists as `void *`.
    untyped = re.search(r"(?<!strided)_batched_ex", call.symbol) and parameter.name not in _SIDE_BY_SIDE
    is_scalar = parameter.name in _ONE_FOR_ALL_PROBLEMS or ("_rot_" in call.symbol and parameter.name in "cs")
    return parameter.indirections == 2 or (untyped and not is_scalar)


def reach(call, name):
    """The range of bytes from the pointer `name`, or DEPENDS_ON_DATA. Raises LookupError if no definition covers it."""
    parameter = call.pointers[name]
    if call.symbol.startswith("hipMem"):
        return range(call.bytes)
    if _is_list_of_pointers(call, parameter):
        return range(call.batch_count * _POINTER_SIZE)
    library, routine = _routine(call)
    length = (_DEFINITIONS[library].lengths(routine, call) or {}).get(name)
    if length is None:
        raise LookupError(f"no definition covers {name} of {call.symbol} ({routine})")
    if length is DEPENDS_ON_DATA:
        return length
    starts, size = _starts(call, name), _element_size(call, parameter)
    if length <= 0 or not starts:
        return range(0)
    return range(min(starts) * size, (max(starts) + length) * size)
