"""Attributes that the host's compiler may not know. It would ignore them, and so could compute something else."""

from __future__ import annotations

import re

from hip.backends.cpu.compiler.tokens import Tokens

VECTOR = "ext_vector_type"
# Every compiler knows the first of these. The others only tune or check a GPU's code.
_HARMLESS = re.compile(
    r"aligned|packed|used|unused|noinline|always_inline|noreturn|const|pure|vector_size|weak|visibility"
    r"|amdgpu_\w+|address_space|device|host|constant|managed|grid_constant|launch_bounds|device_builtin\w*|convergent"
    r"|noduplicate|nomerge|nodebug|optnone|minsize|overloadable|internal_linkage|annotate|diagnose_if|noescape"
    r"|flag_enum|not_tail_called|fallthrough|lifetimebound|no_\w+|musttail|uninitialized"
)


def _gnu_attributes(tokens: Tokens) -> list[int]:
    return [place for index in tokens.find("__attribute__", "__attribute") for place in tokens.until(index + 3)]


def remove_kernel_hints(tokens: Tokens) -> None:
    """Clang knows these, and refuses them on what is by now an ordinary function."""
    for index in _gnu_attributes(tokens):
        if tokens[index].strip("_").startswith("amdgpu_") and tokens[index + 1] == "(":
            tokens.erase(index, tokens.partner[index + 1])


def doubtful(tokens: Tokens) -> dict[str, list[int]]:
    """The places of each attribute that the compiler must be asked about."""
    places = [index + 2 for index in tokens.find("clang") if tokens[index + 1] == "::" and tokens[index - 1] in "[,"]
    found: dict[str, list[int]] = {}
    for index in places + _gnu_attributes(tokens):
        name = tokens[index].strip("_")
        if name.isidentifier() and name.isascii() and not _HARMLESS.fullmatch(name):
            found.setdefault(name, []).append(index)
    return found


def rewrite_vector(tokens: Tokens, index: int) -> bool:
    """Turns a typedef or an alias with `ext_vector_type` into one of g++'s vectors. False if it has another form."""
    first, last = index - 3, tokens.after(index + 1) + 1
    if tokens[first] != "__attribute__" or tokens.partner.get(first + 1) != last:
        return False
    start, end = tokens.declaration_start(first), tokens.until(first, ";")[-1]
    keywords = [each for each in range(start, first) if tokens[each] in ("typedef", "using")]
    if not keywords or tokens[end] != ";":
        return False
    rest = [each for each in range(keywords[0] + 1, end) if not first <= each <= last]
    name, element = (rest[-1], rest[:-1]) if tokens[keywords[0]] == "typedef" else (rest[0], rest[2:])
    if not tokens[name].isidentifier() or "__attribute__" in tokens.spelled(rest):
        return False
    vector = f"typename __hip::ExtVector<{tokens.spelled(element)}, ({tokens.inside(index + 1)})>::type"
    tokens.erase(keywords[0], end - 1)
    tokens.replace(keywords[0], f"using {tokens[name]} = {vector}")
    return True
