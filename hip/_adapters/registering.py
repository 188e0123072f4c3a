"""Host memory stays alive for as long as it is registered, since the device can reach it."""

from __future__ import annotations

from typing import Any

from hip._adapters import Call, Result, converted, releasing
from hip._runtime import core, lifetimes

TABLE = "registered memory"


def register(call: Call, **given: Any) -> Result:
    name = next(iter(given))
    memory, _ = converted(core.host_memory, call, name, given[name])
    result = call(**{**given, name: memory})
    if not result[0]:
        lifetimes.hold(TABLE, int(memory), "memory", memory)
    return result


def unregister(call: Call, **given: Any) -> Result:
    name = next(iter(given))
    return releasing(TABLE, [int(converted(core.Pointer, call, name, given[name]))], call, given)
