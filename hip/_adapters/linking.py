"""A linker keeps the arrays of options that it was given, and writes its logs through them, until it is destroyed."""

from __future__ import annotations

from typing import Any

from hip._adapters import Call, Result, converted, released
from hip._runtime import core

_options: dict[int, list[Any]] = {}


def create(call: Call, **given: Any) -> Result:
    _, options, values = given
    for name, kind in ((options, core.ListOfUnsigned), (values, core.ListOfPointer)):
        if isinstance(given[name], list | tuple):
            given[name] = converted(kind, call, name, given[name])
    result = call(**given)
    if not result[0] and result[1]:
        _options[int(result[1])] = list(given.values())
    return result


def destroy(call: Call, **given: Any) -> Result:
    return released(_options, call, given)
