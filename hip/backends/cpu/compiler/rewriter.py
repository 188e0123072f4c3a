"""Turns the words of HIP that no macro can express into C++. `include/hip_cpu/kernel.h` is the other half."""

from __future__ import annotations

import re

from hip.backends.cpu.compiler import lockstep
from hip.backends.cpu.compiler.divergence import SCOPE, Divergence
from hip.backends.cpu.compiler.tokens import Tokens

_BOUNDS = "__launch_bounds__"
NOT_NAMES = {"__attribute__", "__declspec", "alignas", "decltype", "noexcept", "throw", "requires", _BOUNDS}
_SPACES = {
    "__host__": "",
    "__device__": "",
    "__constant__": "__attribute__((used))",
    "__managed__": "__attribute__((used))",
}
# More than a block's shared memory, so that a gap follows every variable and an overrun cannot land in the next one.
_APART = "__attribute__((aligned(128 << 10)))"
# Hints for a GPU's compiler, which must stand right before their loop.
_LOOP_PRAGMAS = re.compile(r"^#pragma +(?:unroll|nounroll|clang +loop|clang +force_cuda)\w*\b.*", re.M)


def _rewrite_kernel(tokens: Tokens, keyword: int, divergence: Divergence) -> None:
    """The body moves into a local class, where it has the kernel's template arguments, and can be called and named."""
    *head, body = tokens.until(keyword, "{", ";")
    lists = [index for index in head if tokens[index] == "(" and tokens[index - 1] not in NOT_NAMES]
    if tokens[body] != "{" or not lists:
        return
    name = tokens[lists[-1] - 1] if tokens[lists[-1] - 1].isidentifier() else "kernel"
    whole_head = range(tokens.declaration_start(keyword), body)
    bounds = [tokens.inside(index + 1) for index in whole_head if tokens.words[index : index + 2] == [_BOUNDS, "("]][:1]
    # Under the kernel's own name it would hide the device functions that overload that name.
    function = "&__hip_body::__hip_run"
    for index in range(body, tokens.partner[body]):
        if tokens[index] in ("__func__", "__FUNCTION__"):
            tokens.replace(index, f'"{name}"')
    tokens.replace(keyword, "__attribute__((used))")
    scope = SCOPE if divergence.reaches_warp_operation(body, tokens.partner[body]) else ""
    tokens.append(body, f"struct __hip_body {{ static void __hip_run({tokens.inside(lists[-1])}) {{{scope}")
    tokens.append(
        tokens.partner[body],
        f"static constexpr auto __hip_function() {{ return {function}; }} }};"
        "__attribute__((used)) static constexpr __hip::Kernel __hip_kernel = "
        f"__hip::describe<__hip_body>({', '.join([function, *bounds])}); }}",
    )


def _rewrite_shared(tokens: Tokens, keyword: int, checked: bool) -> None:
    """A core runs one block at a time, so a block's memory is its thread's. An extern array becomes a reference."""
    *rest, end = tokens.until(keyword, ";")
    declaration = [*range(tokens.declaration_start(keyword), keyword), *rest]
    storage = [index for index in declaration if tokens[index] in ("static", "extern")]
    for index in storage:
        tokens.replace(index)
    tokens.replace(keyword, f"static thread_local {_APART}" if checked else "static thread_local")
    if not any(tokens[index] == "extern" for index in storage):
        return
    arrays = [index for index in rest if tokens[index + 1] == "[" and tokens[index].isidentifier()]
    for index in arrays or rest[-1:]:
        name = tokens[index]
        tokens.replace(index, f"(&{name})")
        stop = min(tokens.until(index, ",", ";")[-1], end)
        tokens.append(stop - 1, f" = *static_cast<decltype(&{name})>(__hip::block->shared)")


def tokenize(text: str, own_folder: str) -> Tokens:
    """`own_folder` names the built-in headers' folder."""
    return Tokens(_LOOP_PRAGMAS.sub("", text), own_folder)


def rewrite(tokens: Tokens, checked: bool = False) -> str:
    """Broken code is left to the compiler."""
    if not tokens.is_balanced:
        return re.sub(rf"\b(?:__global__|__shared__|{'|'.join(_SPACES)}|{_BOUNDS} *\([^()]*\))", "", tokens.text())
    for index in tokens.find(*_SPACES):
        tokens.replace(index, _SPACES[tokens[index]])
    divergence = Divergence(tokens, lockstep.mark_stores(tokens))
    divergence.mark_statements()
    for index in tokens.find("__global__"):
        tokens.replace(index)
        _rewrite_kernel(tokens, index, divergence)
    for index in tokens.find("__shared__"):
        _rewrite_shared(tokens, index, checked)
    for index in tokens.find("__noinline__"):  # no macro can do this: the standard headers use it as an attribute
        if tokens[index - 1] not in ("(", ","):
            tokens.replace(index, "__attribute__((noinline))")
    for index in tokens.find(_BOUNDS):
        tokens.erase(index, tokens.after(index + 1) - 1)
    return tokens.text()
