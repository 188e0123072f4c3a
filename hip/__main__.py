"""`python -m hip` prints what a bug report needs; with `--json`, as JSON."""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import importlib
import json
import os
import pkgutil
import platform
import warnings
from collections.abc import Iterator
from typing import Any

import hip
import hip._runtime  # It refuses an installation that is mixed with AMD's.
from hip._loader import discovery, dynamic, selection
from hip._loader.library import Library

FORMAT = 1
_VARIABLES = (
    selection.VARIABLE, "ROCM_PATH", "ROCM_HOME", "HIP_PATH", "LD_LIBRARY_PATH", "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
)  # fmt: skip


def _libraries() -> dict[str, Library]:
    """Those that are built."""
    names = [module.name for module in pkgutil.iter_modules(hip.__path__) if module.name.startswith("c")]
    found = (getattr(importlib.import_module(f"hip.{name}"), "_library", None) for name in names)
    return {each.entry.name: each for each in found if isinstance(each, Library)}


def _library(library: Library) -> dict[str, Any]:
    facts: dict[str, Any] = {"described": library.entry.version or None, "path": None, "version": None}
    try:
        if selection.backend():
            facts["path"] = f"hip.backends.{selection.choice().name}"
        else:
            _, guard = library.open()
            facts |= {"path": os.path.realpath(guard.path), "generation": guard.found, "refused": guard.changed()}
            facts["version"] = os.path.basename(facts["path"]).partition(".so.")[2] or None
            facts["mismatch"] = guard.mismatch() or None
        version_call = library.entry.version_call
        if version_call and (reported := dynamic.stored_int(library.address(version_call))):
            facts["version"] = str(reported)
    except discovery.NotFound as error:
        facts["sought"] = error.tried
    except RuntimeError as error:
        facts["error"] = str(error)
    return facts


def _architecture(device: int) -> str | None:
    """None where the guard refuses the question."""
    with contextlib.suppress(RuntimeError):
        _, properties = importlib.import_module("hip.hip").hipGetDeviceProperties(device)
        return str(properties.gcnArchName.decode(errors="replace")) or None
    return None


def _devices(runtime: Library) -> list[dict[str, Any]]:
    """Through functions whose ABI is the same in every ROCm."""

    def call(function: str, *arguments: Any) -> None:
        if status := ctypes.CFUNCTYPE(ctypes.c_int)(runtime.address(function))(*arguments):
            name = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)(runtime.address("hipGetErrorName"))(status)
            raise RuntimeError(f"{function}: {name.decode(errors='replace') if name else status}")

    count, name, memory = ctypes.c_int(), ctypes.create_string_buffer(256), ctypes.c_size_t()
    call("hipGetDeviceCount", ctypes.byref(count))
    devices = []
    for index in range(count.value):
        call("hipDeviceGetName", name, len(name) - 1, index)
        call("hipDeviceTotalMem", ctypes.byref(memory), index)
        facts = {"name": name.value.decode(errors="replace"), "architecture": _architecture(index)}
        devices.append({"index": index, **facts, "memory_bytes": memory.value})
    return devices


def collect() -> dict[str, Any]:
    libraries = _libraries()
    facts: dict[str, Any] = {
        "format": FORMAT,
        "version": hip.__version__,
        "described_hip": libraries["hip"].entry.version,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "environment": {name: os.environ[name] for name in _VARIABLES if name in os.environ},
        "backend": None,
        "libraries": {},
        "devices": [],
        "problems": [],
    }
    try:
        facts["backend"] = vars(selection.choice())
        selection.backend()
        facts["libraries"] = {name: _library(each) for name, each in libraries.items()}
        facts["backend"] = vars(selection.choice())  # finding any of ROCm's libraries settles it
        if facts["libraries"]["hip"]["path"]:
            facts["devices"] = _devices(libraries["hip"])
    except RuntimeError as error:
        facts["problems"].append(str(error))
    return facts


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    yield "hip-bindings {version}, describing HIP {described_hip}".format(**facts)
    yield f"Python {facts['python']} on {facts['platform']}"
    yield from (f"{name}={value}" for name, value in facts["environment"].items())
    if facts["backend"]:
        yield "Back end: {name} ({reason})".format(**facts["backend"])
    yield "Libraries:" if facts["libraries"] else "Libraries: none"
    for name, each in facts["libraries"].items():
        details = [f"{key} {each[key]}" for key in ("version", "described") if each[key]]
        yield f"  {name}: " + ", ".join([each["path"] or "not found", *details])
        yield from (f"    sought in {place}" for place in each.get("sought", []))
        yield from (f"    {each[key]}" for key in ("mismatch", "error") if each.get(key))
        yield from (f"    refused: {function}" for function in each.get("refused", []))
    yield "Devices:" if facts["devices"] else "Devices: none"
    for each in facts["devices"]:
        details = [each["name"], each["architecture"], f"{each['memory_bytes'] >> 20} MiB"]
        yield f"  {each['index']}: " + ", ".join(filter(None, details))
    yield from (f"Problem: {problem}" for problem in facts["problems"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hip", description="Prints what a bug report needs.")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    options = parser.parse_args()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the report has what they would say
        facts = collect()
    text = json.dumps(facts, indent=2) if options.json else "\n".join(_lines(facts))
    print(text.encode(errors="backslashreplace").decode())


if __name__ == "__main__":
    main()
