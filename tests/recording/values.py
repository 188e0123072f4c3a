"""Right and wrong values for a parameter, made from its plan."""

import ctypes
import importlib
import mmap
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hip import check, hip

ROOM = 1 << 16
_NO_ACCESS = 0


def _pages(size, protection):
    memory = np.frombuffer(mmap.mmap(-1, size), "u1")
    _protect(memory, protection)
    return memory


def _protect(memory, protection):
    assert (
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data), ctypes.c_size_t(memory.size), protection) == 0
    )


def _class_of(value):
    return getattr(importlib.import_module(value["module"]), value["name"])


class RightValues:
    """Every count is 2, every array has room to spare, and every handle points to memory of its own."""

    def __init__(self, random):
        self.random = random
        self.memory = _pages(64 * ROOM, mmap.PROT_READ | mmap.PROT_WRITE)

    def clear(self, count):
        self.memory[: count * ROOM] = 0

    def _of(self, value, room):
        match value["kind"]:
            case "number":
                return {"b1": 1, "i1": ord("A")}.get(value["code"], 2)  # A flag, one of LAPACK's letters, or a count.
            case "enum":
                return self.random.choice(list(_class_of(value)))
            case "handle":
                return _class_of(value)(room.ctypes.data)
            case "string":
                return b"text"
            case "struct":
                return _class_of(value)()
        return room

    def of(self, param):
        room = self.memory[param["slot"] * ROOM :][:ROOM]
        if param["how"] == "kernel arguments" or param["value"]["kind"] == "callback":
            return None
        item = param["value"].get("item") or {}
        if param["how"] == "inout" and item:
            return self._of(item, room)
        if item.get("kind") in ("string", "enum") and param["value"]["host"] and not param["written"]:
            return [self._of(item, room), self._of(item, room)]
        return self._of(param["value"], room)


def _is_read_by_the_host(param):
    return param["how"] == "scalar" or param["value"].get("host", False)


def _is_memory_or_handle(param, target_sizes):
    return param["value"]["kind"] in ("handle", "string") or param.get("use") == "memory" or any(target_sizes)


class Wrong(NamedTuple):
    """`is_harmful(param, target_sizes)` says whether a library that was given `address` for `param` would crash."""

    name: str
    value: Any
    address: int = 0
    is_harmful: Callable = lambda param, target_sizes: False
    is_for_counts: bool = True


class WrongValues:
    """Where a value has memory, the page tables forbid its misuse, so our own code crashes if it misuses one."""

    def __init__(self, witness):
        self.forbidden = _pages(2 * ROOM, _NO_ACCESS)
        self.handle_address, freed_address = self.forbidden.ctypes.data, self.forbidden.ctypes.data + ROOM
        check(hip.hipFree(freed := witness.device_array(freed_address, ROOM)))
        read_only = _pages(ROOM, mmap.PROT_READ)
        read_only.flags.writeable = False
        fenced = _pages(2 * mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_WRITE)
        _protect(fenced[mmap.PAGESIZE :], _NO_ACCESS)
        short = fenced[mmap.PAGESIZE - 1 : mmap.PAGESIZE]

        def overruns(param, target_sizes):
            return max(target_sizes) > 1 and _is_read_by_the_host(param)

        def is_written(param, _):
            return param.get("written", False)

        def is_dereferenced(param, _):
            return _is_read_by_the_host(param)

        self.for_any = [
            Wrong("a freed array", freed, freed_address, lambda *_: True),
            Wrong("a list with a freed array", [freed, freed]),
            Wrong("a read-only buffer", read_only, read_only.ctypes.data, is_written),
            Wrong("a buffer of one byte", short, short.ctypes.data, overruns),
            Wrong("an empty list", []),
            Wrong("None", None),
            Wrong("np.int64(8)", np.int64(8), 8, lambda param, _: param.get("sized", False)),
            Wrong("np.uint8(0)", np.uint8(0)),
            Wrong("np.float32(2)", np.float32(2)),
            *(Wrong(str(number), number, number, is_dereferenced) for number in (8, 10**10, 2**63)),
            # This lies in the program of an interpreter that is loaded low. As a count it only makes long lists.
            Wrong("5000000", 5_000_000, 5_000_000, is_dereferenced, is_for_counts=False),
            *(Wrong(str(number), number) for number in (1, -1, 2**64, 10**40)),
        ]

    def of(self, param, handle_classes):
        """`handle_classes` are two unrelated kinds of handle, of the API that the parameter belongs to."""
        wanted = [param["value"], param["value"].get("item") or {}]
        classes = [_class_of(each) for each in wanted if each.get("kind") == "handle"]
        handle = next(each for each in handle_classes if each not in classes)(self.handle_address)
        return [
            Wrong("a handle of another kind", handle, self.handle_address, _is_memory_or_handle),
            Wrong("a list with a handle of another kind", [handle, handle]),
            *(each for each in self.for_any if each.is_for_counts or param["how"] not in ("integer", "inout")),
        ]
