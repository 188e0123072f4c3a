"""A linker keeps the arrays of options that it was given, and writes its logs through them, until it is destroyed."""

from __future__ import annotations

from typing import Any

from hip._adapters import Call, Result, address_of, converted, releasing
from hip._runtime import core, lifetimes

TABLE = "linkers"


def create(call: Call, **given: Any) -> Result:
    _, options, values = given
    for name, kind in ((options, core.ListOfUnsigned), (values, core.ListOfPointer)):
        if isinstance(given[name], list | tuple):
            given[name] = converted(kind, call, name, given[name])
    result = call(**given)
    if not result[0] and result[1]:
        lifetimes.hold(TABLE, int(result[1]), "options", list(given.values()))
    return result


def destroy(call: Call, **given: Any) -> Result:
    return releasing(TABLE, [address_of(*given.values())], call, given)
