"""Handles, which in cuDNN's frontend are integers."""

from __future__ import annotations

import importlib
from typing import Any

from hip import dnn

_live: dict[int, dnn.Handle] = {}


def __getattr__(name: str) -> Any:
    """Pickles from an earlier release look for `kernel_cache` here."""
    if name == "kernel_cache":
        return importlib.import_module("hip_python_as_cuda.cudnn.caching").kernel_cache
    raise AttributeError(name)


def find(handle: int | dnn.Handle, function: str) -> dnn.Handle:
    if isinstance(handle, dnn.Handle):
        return handle
    return _required(_live.get(handle), handle, function)


def _required(found: dnn.Handle | None, handle: object, function: str) -> dnn.Handle:
    if found is None:
        raise RuntimeError(f"{function}: handle {handle!r} is not a live one from create_handle")
    return found


def create_handle() -> int:
    handle = dnn.Handle()
    _live[int(handle)] = handle
    return int(handle)


def destroy_handle(handle: int) -> None:
    address = int(handle) if isinstance(handle, dnn.Handle) else handle
    dnn.destroy_handle(_required(_live.pop(address, None), handle, "destroy_handle"))


def set_stream(handle: int, stream: Any) -> None:
    find(handle, "set_stream").set_stream(stream)


def get_stream(handle: int) -> int:
    return find(handle, "get_stream").get_stream()
