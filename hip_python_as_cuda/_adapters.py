"""Python around the few calls whose arguments or results no plan describes. They work as `hip._adapters` do."""

from __future__ import annotations

import ctypes
import operator
import re
import sys
import warnings
from typing import Any

from hip._adapters import Call, Result, converted, linking, modules
from hip._loader import selection
from hip._runtime import core

_PTX = re.compile(rb"^[ \t]*\.version\s+\d+\.\d+", re.M)
_PTX_HEAD = 4096  # bytes in which its first directive is looked for
_INVALID_VALUE, _INVALID_PTX = 1, 218  # to the driver and to the runtime
_ACCESSED_BY = 3
_LOG_OPTIONS = ((3, 4), (5, 6))  # the JIT options for a buffer and for its size, of the info log and of the error log


def _sibling(call: Call, name: str) -> Any:
    return getattr(sys.modules[call.__module__], name)


def _is_ptx(image: Any) -> bool:
    try:
        pointer, size = core.host_memory(image.encode() if isinstance(image, str) else image)
    except (TypeError, ValueError, OverflowError, BufferError):
        return False  # the call refuses it, and names the argument
    if not pointer:
        return False
    head = ctypes.string_at(int(pointer), min(size, _PTX_HEAD) if size >= 0 else -1)
    return bool(_PTX.search(head[:_PTX_HEAD].partition(b"\0")[0]))


def _with_plain_options(call: Call, given: dict[str, Any]) -> dict[str, Any]:
    """A JIT option's value stands in the place of a pointer, and may be an enum member, a bool or a float."""
    names, values = ("jitOptions", "jitOptionsValues") if "jitOptions" in given else ("options", "optionValues")
    if not isinstance(given.get(values), list | tuple):
        return given
    plain = [int(each) if isinstance(each, int | float) else each for each in given[values]]
    if isinstance(given[names], list | tuple):
        options = {name: value for name, value in zip(given[names], plain, strict=False) if isinstance(name, int)}
        for log, size in _LOG_OPTIONS:
            _, room = converted(core.host_memory, call, values, options.get(log))
            if options.get(log) is not None and isinstance(options.get(size), int) and 0 <= room < options[size]:
                raise ValueError(
                    f"{call.__name__}() argument {values!r}: the log has {room} bytes, and its size is {options[size]}"
                )
    return given | {values: plain}


def load_image(call: Call, **given: Any) -> Result:
    given = _with_plain_options(call, given)
    backend = selection.choice().name
    if backend == "nvidia" or not _is_ptx(next(iter(given.values()))):
        return modules.load_image(call, **given)
    warnings.warn(
        f"{call.__name__}(): this is PTX, which only NVIDIA's GPUs run, and the back end is {backend}. "
        "Compile the kernel's CUDA source with this package's nvrtc.",
        RuntimeWarning,
        stacklevel=2,
    )
    return _sibling(call, "cudaError_t" if call.__name__.startswith("cuda") else "CUresult")(_INVALID_PTX), None


def load_file(call: Call, **given: Any) -> Result:
    return modules.load_file(call, **_with_plain_options(call, given))


def create_link(call: Call, **given: Any) -> Result:
    return linking.create(call, **_with_plain_options(call, given))


def add_to_link(call: Call, **given: Any) -> Result:
    return call(**_with_plain_options(call, given))


def fill_bytes(call: Call, **given: Any) -> Result:
    """CUDA Python's getters write into `bytes` that the program has just made, as in `b" " * size`."""
    _, name = given
    target = given[name]
    if isinstance(target, bytes):
        view, size = ctypes.c_char * len(target), len(target)
        # The interpreter shares those of one byte among all its users. Only a NUL would go there.
        given[name] = view.from_address(int(core.Pointer(target))) if size > 1 else view()
    return call(**given)


def range_attribute(call: Call, **given: Any) -> Result:
    status, values = call(**given)
    return status, values[0] if values and given["attribute"] != _ACCESSED_BY else values


def _first(call: Call, given: dict[str, Any], name: str) -> list[Any]:
    items = converted(list, call, name, () if given[name] is None else given[name])
    count = converted(operator.index, call, "numAttributes", given["numAttributes"])
    if not 0 <= count <= len(items):
        raise ValueError(f"{call.__name__}() argument {name!r}: it has {len(items)} of {count} items")
    return items[:count]


def _gathered(call: Call, results: list[Result]) -> Result:
    failure = next((status for status, _ in results if status), None)
    success = _sibling(call, "cudaSuccess" if call.__name__.startswith("cuda") else "CUDA_SUCCESS")
    return (success, [value for _, value in results]) if failure is None else (failure, None)


def _require_function(value: Any) -> None:
    pointer, size = core.host_memory(value)
    if pointer and size >= 0:
        raise TypeError(f"expected a C function or its address, got the data of a {type(value).__name__}")


def best_block_size(call: Call, **given: Any) -> Result:
    """The layer itself calls the function that gives the shared memory's size."""
    name = "blockSizeToDynamicSMemSize"
    function = given[name]
    if isinstance(function, _sibling(call, "CUoccupancyB2DSize")):
        function = int(function)
    converted(_require_function, call, name, function)
    return call(**given)


def range_attributes(call: Call, **given: Any) -> Result:
    one = _sibling(call, call.__name__.removesuffix("s"))
    wanted = zip(_first(call, given, "dataSizes"), _first(call, given, "attributes"), strict=True)
    return _gathered(call, [one(size, attribute, given["devPtr"], given["count"]) for size, attribute in wanted])


def pointer_attributes(call: Call, **given: Any) -> Result:
    """Memory that the driver does not know has zero for each."""
    results = [
        _sibling(call, "cuPointerGetAttribute")(each, given["ptr"]) for each in _first(call, given, "attributes")
    ]
    return _gathered(call, [(0, 0) if each[0] == _INVALID_VALUE else each for each in results])
