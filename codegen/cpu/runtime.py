"""The CPU back end's runtime: its C++ sources, and the functions that follow from the description alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from codegen.description import model
from codegen.emit.c_text import declare, parameters
from codegen.files import ROOT
from codegen.targets import Build, Target

_FOLDER = "hip/backends/cpu"
_PER_THREAD = "_spt"
# Where ROCm's text is more than the name's words, and programs look for it.
_MEANINGS = {
    "hipSuccess": "no error",
    "hipErrorInvalidValue": "invalid argument",
    "hipErrorInvalidDevice": "invalid device ordinal",
    "hipErrorInvalidHandle": "invalid resource handle",
}


def _switch(head: str, texts: dict[int, str]) -> str:
    cases = "".join(f'    case {value}: return "{text}";\n' for value, text in texts.items())
    return f"{head} {{\n  switch (unsigned(value)) {{\n{cases}    default: return nullptr;\n  }}\n}}"


def _names(hip: model.Description, enum: str) -> dict[int, str]:
    """The first name of each value."""
    members = next(each for each in hip.all(model.Enum) if each.name == enum).members
    return {value: name for name, value in reversed(members.items())}


def _words(error: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z]*", error.removeprefix("hipError"))
    return _MEANINGS.get(error) or " ".join(word if word.isupper() else word.lower() for word in words)


def _per_thread_variants(hip: model.Description) -> Iterator[str]:
    for name, function in hip.functions.items():
        if name.endswith(_PER_THREAD):
            head = declare(function.result, f"{name}({parameters(function.params, named=False)})")
            arguments = ", ".join(f"a{i}" for i in range(len(function.params)))
            yield f"{head} {{ cpu::PerThreadDefault scope; return {name.removesuffix(_PER_THREAD)}({arguments}); }}"


def _generated(hip: model.Description) -> str:
    errors, nodes = _names(hip, "hipError_t"), _names(hip, "hipGraphNodeType")
    lines = [
        f'#include "{_FOLDER}/native/names.h"',
        f'#include "{_FOLDER}/native/stream.h"',
        _switch("const char* cpu::name_of(hipError_t value)", errors),
        _switch("const char* cpu::meaning_of(hipError_t value)", {k: _words(v) for k, v in errors.items()}),
        _switch("const char* cpu::name_of(hipGraphNodeType value)", nodes),
        *_per_thread_variants(hip),
    ]
    return "\n".join(lines) + "\n"


def targets(build: Build) -> list[Target]:
    found = sorted((ROOT / _FOLDER / "native").glob("*.cpp"))
    sources = [path for path in found if path.stem != "roctx" or "roctx" in build.libraries]
    sources.append(build.scratch("cpu_runtime_generated.cpp", _generated(build.descriptions["hip"])))
    # Its functions call each other by HIP's names, which a real ROCm in the same process must not capture.
    link_flags = ["-pthread", "-ldl", "-Wl,-Bsymbolic,--no-undefined"]
    # A warning finds the name of its call on the stack, which a tail call would take it off.
    flags = ["-O1", "-pthread", "-fvisibility-inlines-hidden", "-fno-optimize-sibling-calls"]
    return [Target(f"{_FOLDER}/libhip_cpu.so", sources, flags, link_flags)]
