"""Warp-synchronous code: lanes that pass values through a `volatile` array, with no barrier between.

It counts on a warp's lanes all reading before any writes, and all writing before any goes on. So each store to such an
array is made a warp operation.
"""

from __future__ import annotations

from collections.abc import Iterator

from hip.backends.cpu.compiler.tokens import Tokens


def _declarations(tokens: Tokens) -> Iterator[tuple[str, range]]:
    """Each volatile variable's name, and the tokens that can see it."""
    for keyword in tokens.find("volatile"):
        name = tokens.until(keyword, "[", "=", ",", ";")[-1] - 1
        end = tokens.until(keyword)[-1]
        if tokens[end] == ")":  # a parameter
            end = tokens.after(tokens.until(end + 1, "{", ";")[-1])
        if tokens[name].isidentifier():
            yield tokens[name], range(name + 1, end)


def _may_spin(tokens: Tokens, names: set[str]) -> bool:
    """A thread that spins on a lock or a flag would never let a suspended one go on."""
    conditions = (tokens.words[each : tokens.after(each + 1)] for each in tokens.find("while"))
    return bool(tokens.find("atomicCAS", "atomicExch")) or any(names.intersection(each) for each in conditions)


def _mark_store(tokens: Tokens, start: int) -> bool:
    if tokens[start - 1] not in (";", "{", "}", ")", "else") or tokens[start + 1] != "[":
        return False
    *target, equals = tokens.until(start, "=", ";")
    operator = [tokens[each] for each in target[1:] if tokens[each] != "["]
    end = tokens.until(equals, ";", ",", "{")[-1]
    is_assignment = tokens[equals] == "=" != tokens[equals + 1] and "".join(operator) in ("", *"+-*/&|^")
    if not is_assignment or tokens[end] != ";":
        return False
    tokens.replace(start, f"__syncwarp(), {tokens[start]}")
    tokens.append(equals, "__hip::in_step(")
    tokens.replace(end, "), __syncwarp();")
    return True


def mark_stores(tokens: Tokens) -> list[int]:
    """Returns where they are."""
    declarations = list(_declarations(tokens))
    if _may_spin(tokens, {name for name, _ in declarations}):
        return []
    uses = {index for name, scope in declarations for index in scope if tokens[index] == name}
    return [index for index in sorted(uses) if _mark_store(tokens, index)]
