"""CUDA's types in C++, and the pointers through which its functions are called. Nothing links against CUDA."""

from __future__ import annotations

from collections.abc import Container, Iterable

from codegen.cuda.hip_on_cuda.calls import CUDA_PREFIX, cuda_type
from codegen.description import model
from codegen.emit import c_header
from codegen.emit.c_text import literal, parameters, prefixed


def _called(description: model.Description, used: Container[str]) -> list[model.Function]:
    return [function for function in description.functions.values() if function.name in used]


def header(description: model.Description, used: Container[str]) -> str:
    lines = ["#pragma once", *(f'#include "{each.library}.h"' for each in description.dependencies)]
    lines += c_header.types(description, CUDA_PREFIX)
    for function in _called(description, used):
        pointer = f"(*{CUDA_PREFIX}{function.name})({parameters(function.params, prefixed(CUDA_PREFIX), False)})"
        lines.append(f'extern "C" __attribute__((visibility("hidden"))) {cuda_type(function.result, pointer)};')
    return "\n".join(lines) + "\n"


def slots(descriptions: Iterable[model.Description], used: Container[str]) -> str:
    """Defines the pointers, and the table from which `binding.cpp` fills them."""
    called = [(each.library, function) for each in descriptions for function in _called(each, used)]
    lines = ['#include "hip/backends/nvidia/native/binding.h"', 'extern "C" {']
    lines += [f"void *{CUDA_PREFIX}{function.name} = (void *)absent_function;" for _, function in called]
    lines += ["}", "const Slot slots[] = {"]
    lines += [f"    {{{literal(name)}, {literal(each.symbol)}, &{CUDA_PREFIX}{each.name}}}," for name, each in called]
    return "\n".join([*lines, "    {},", "};"]) + "\n"
