"""Prints what `cuda.bindings` offers, whoever's it is."""

import importlib
import inspect
import json
import re
import sys


def results(function):
    """NVIDIA's docstrings list them under a heading, and so do ours."""
    found = re.search(r"Returns\n *-+\n(.*?)(\n\n|\Z)", function.__doc__ or "", re.S)
    return found and sum(not line.startswith(" ") for line in inspect.cleandoc("\n" + found[1]).splitlines())


def shown(value):
    """NVIDIA's package fails to show its frames of EGL."""
    try:
        return repr(value)
    except TypeError:
        return None


def describe(module, value):
    if hasattr(value, "__members__"):
        return {"members": {name: int(member) for name, member in value.__members__.items()}}
    if isinstance(value, type) and hasattr(value, "getPtr"):
        try:
            size = module.sizeof(value)
        except TypeError:
            size = None
        try:
            made = value()
        except TypeError:  # NVIDIA's members of unions exist only within their unions
            return {"size": size, "fields": [name for name in dir(value) if name[0] != "_"]}
        listed = [name for name in dir(made) if name[0] != "_"]
        return {
            "size": size,
            "fields": [name for name in dir(value) if name[0] != "_"],
            "listed": listed,
            "shown": shown(made),
        }
    if inspect.isroutine(value):
        return {"parameters": list(inspect.signature(value).parameters), "results": results(value)}
    return {"value": int(value)} if isinstance(value, int) else None


found = {}
for name in sys.argv[1:]:
    module = importlib.import_module(name)
    described = {each: describe(module, getattr(module, each)) for each in dir(module) if each[0] != "_"}
    # The runtime has this type of the driver's, without listing it.
    described |= {each: describe(module, getattr(module, each, None)) for each in ("CUuuid", "CUuuid_st")}
    found[name] = {each: entry for each, entry in described.items() if entry}
print(json.dumps(found))
