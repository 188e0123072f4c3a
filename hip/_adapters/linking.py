"""Linkers. One keeps the arrays of options that it was given until it is destroyed, and a failure carries its log."""

from __future__ import annotations

import ctypes
from typing import Any

from hip._adapters import Call, Result, address_of, converted, releasing
from hip._imports import import_late
from hip._loader import selection
from hip._runtime import core, lifetimes

TABLE = "linkers"
_ERROR_LOG_BUFFER, _ERROR_LOG_SIZE = 5, 6  # of hipJitOption
_LOG_BYTES = 1 << 16


def create(call: Call, **given: Any) -> Result:
    _, options, values = given
    for name, kind in ((options, core.ListOfUnsigned), (values, core.ListOfPointer)):
        if isinstance(given[name], list | tuple):
            given[name] = converted(kind, call, name, given[name])
    result = call(**given)
    if not result[0] and result[1]:
        lifetimes.hold(TABLE, int(result[1]), "options", list(given.values()))
    return result


def _options_by_number(count: Any, options: Any, values: Any) -> dict[Any, Any] | None:
    """None unless they are given as whole lists."""
    if isinstance(count, int) and count == 0:
        return {}
    if isinstance(options, list | tuple) and isinstance(values, list | tuple) and len(options) == len(values) == count:
        return dict(zip(options, values, strict=True)) if all(isinstance(each, int) for each in options) else None
    return None


def create_with_log(call: Call, **given: Any) -> Result:
    """The back ends write their log only into a buffer that the options name, so one is added if there is none."""
    count, options, values = given
    chosen = _options_by_number(*given.values())
    if chosen is None or not selection.backend():
        return create(call, **given)
    if _ERROR_LOG_BUFFER not in chosen:
        chosen |= {_ERROR_LOG_BUFFER: ctypes.create_string_buffer(_LOG_BYTES), _ERROR_LOG_SIZE: _LOG_BYTES}
        given = {count: len(chosen), options: list(chosen), values: list(chosen.values())}
    result = create(call, **given)
    if not result[0] and result[1]:
        lifetimes.hold(TABLE, int(result[1]), "log", (chosen[_ERROR_LOG_BUFFER], chosen.get(_ERROR_LOG_SIZE)))
    return result


def _log_in_buffer(linker: int) -> str:
    buffer, size = lifetimes.held(TABLE, linker, "log", (None, None))
    if buffer is None or not isinstance(size, int) or not (pointer := core.Pointer(buffer)):
        return ""
    return (ctypes.c_char * size).from_address(int(pointer)).value.decode(errors="replace").rstrip()


def _log_in_rocms_hiprtc(linker: int) -> str:
    """ROCm accepts a buffer for the log, but never writes to it, and has no call that returns a linker's log.

    hiprtc's linkers and programs keep their logs in one base class, so the call for a program's log reads a linker's
    too. That is not relied on in a version of ROCm that the bindings do not know.
    """
    _, guard = import_late("hip.chiprtc")._library.open()
    return "" if guard.warning else str(import_late("hip._adapters.compiling").program_log(linker))


def explain_failure(call: Call, **given: Any) -> Result:
    """For the calls that add an input to a linker or complete the link."""
    result = call(**given)
    linker = address_of(next(iter(given.values())))
    if not result[0] or lifetimes.held(TABLE, linker, "options") is None:
        return result
    if selection.backend():
        core.explain(result, _log_in_buffer(linker))
    elif call.__name__.startswith("hiprtc"):
        core.explain(result, _log_in_rocms_hiprtc(linker))
    return result


def destroy(call: Call, **given: Any) -> Result:
    return releasing(TABLE, [address_of(*given.values())], call, given)
