"""Calls every function of the driver and the runtime over a back end that only listens, and prints what it heard."""

import ctypes
import json
import sys
import types

from hip_python_as_cuda.bindings import driver, runtime

MOST_PARAMETERS = 12
# The layer reads these results, so they must be written.
# With this many devices, every int that `argument` makes is a valid device number.
ANSWERS = {"hipGetDeviceCount": MOST_PARAMETERS + 2, "hipGetDevice": 0}
heard, listeners = [], {}


def resolve(library, symbol):
    def listen(*words):
        heard.append([symbol, [word % 2**32 for word in words]])
        if symbol in ANSWERS:
            ctypes.c_int.from_address(words[0]).value = ANSWERS[symbol]
        return 0

    kind = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_size_t] * MOST_PARAMETERS)
    return ctypes.cast(listeners.setdefault(symbol, kind(listen)), ctypes.c_void_p).value


def argument(param, place):
    """A value, and the word that HIP must get for it, if it is to pass as it is."""
    value, item = param["value"], param["value"].get("item") or {}
    named = value if value["kind"] in ("enum", "struct") else item if item.get("kind") == "struct" else None
    kind = named and getattr(sys.modules[named["module"]], named["name"])
    if value["kind"] == "enum":
        return sorted(kind)[len(kind) > 1], None
    if param["name"] in ("attributes", "dataSizes"):
        return [1] * MOST_PARAMETERS, None
    if param["name"] == "blockSizeToDynamicSMemSize":
        return None, None  # the layer itself would call it
    if param["how"] in ("scalar", "inout"):
        return 1, None
    if value["kind"] == "struct":
        return kind(), None
    if hasattr(kind, "srcMemoryType"):
        return kind(srcMemoryType=1, dstMemoryType=1), None
    if value["kind"] == "number" and value["code"][0] != "f":
        return place + 2, place + 2
    if value["kind"] == "handle" and value["name"] not in ("CUcontext", "nvrtcProgram"):
        return 4096 + place, 4096 + place
    if value["kind"] == "number":
        return 1.0, None
    return (b"text", None) if value["kind"] == "string" else (ctypes.addressof(zeros), None)


zeros = (ctypes.c_size_t * 4096)()
sys.modules["hip.backends.cpu"] = types.SimpleNamespace(resolve=resolve, kernel_signature=lambda function: None)
calls = {}
for module in (driver, runtime):
    for name in module.__all__:
        plan = module._namespace.plan(name)
        plan = plan["own"] if plan["kind"] == "two_forms" else plan
        if plan["kind"] == "function":
            given = [
                argument(each, each["slot"]) for each in plan["params"] if each["need"] in ("required", "defaulted")
            ]
            heard.clear()
            status, *_ = getattr(module, name)(*(value for value, _ in given))
            calls[name] = {"status": status, "words": [word for _, word in given if word], "heard": list(heard)}
print(json.dumps(calls))
