"""Host memory stays alive for as long as it is registered, since the device can reach it."""

from __future__ import annotations

from typing import Any

from hip._adapters import Call, Result, converted
from hip._runtime import core

_registered: dict[int, core.Pointer] = {}


def register(call: Call, **given: Any) -> Result:
    memory, _ = converted(core.host_memory, call, "hostPtr", given["hostPtr"])
    result = call(**{**given, "hostPtr": memory})
    if not result[0]:
        _registered[int(memory)] = memory
    return result


def unregister(call: Call, **given: Any) -> Result:
    result = call(**given)
    if not result[0]:
        _registered.pop(int(core.Pointer(given["hostPtr"])), None)
    return result
