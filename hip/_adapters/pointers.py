"""ROCm writes only the low 32 bits of a pointer's range size, so that is taken from `hipMemGetAddressRange`."""

from __future__ import annotations

import ctypes
from typing import Any

from hip import hip
from hip._adapters import Call, Result, host_integers
from hip._runtime import core

_RANGE_SIZE = hip.hipPointer_attribute.HIP_POINTER_ATTRIBUTE_RANGE_SIZE


def _range_size(pointer: Any) -> int | None:
    status, _, size = hip.hipMemGetAddressRange(pointer)
    if status:
        hip.hipGetLastError()  # the program's own call has succeeded, so it must not see this failure
        return None
    return size


def _store(target: Any, size: int) -> None:
    pointer, room = core.host_memory(target)
    if pointer and not 0 <= room < ctypes.sizeof(ctypes.c_size_t):
        ctypes.c_size_t.from_address(int(pointer)).value = size


def attribute(call: Call, **given: Any) -> Result:
    result = call(**given)
    if result[0] or given["attribute"] != _RANGE_SIZE or (size := _range_size(given["ptr"])) is None:
        return result
    if "data" not in given:
        return result[0], size
    _store(given["data"], size)
    return result


def attributes(call: Call, **given: Any) -> Result:
    result = call(**given)
    count = int(given["numAttributes"])
    if result[0] or not count:
        return result
    targets = given["data"]
    if not isinstance(targets, list | tuple):
        targets = (ctypes.c_void_p * count).from_address(int(core.Pointer(targets)))
    for index, each in enumerate(host_integers(given["attributes"], ctypes.c_int, count)):
        if each == _RANGE_SIZE and (size := _range_size(given["ptr"])) is not None:
            _store(targets[index], size)
    return result
