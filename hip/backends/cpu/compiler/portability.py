"""What ROCm's hiprtc would refuse in source that compiles here, as far as can be told without it.

Suspect source is compiled once more, for its diagnostics alone. The built-in headers then behave like ROCm's, and the
host's functions and variables are marked as deprecated, so that the compiler's own name lookup finds each use.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from hip.backends.cpu.compiler.options import Options
from hip.backends.cpu.compiler.rewriter import NOT_NAMES
from hip.backends.cpu.compiler.tokens import Tokens

_SHARED_BYTES = 64 << 10
_SUSPECT = re.compile(r"warpSize|__\w+_sync|__syncwarp|__assert_fail|u?int\w+_t")
_ON_DEVICE = {"__device__", "__global__", "__constant__", "__shared__", "__managed__", "constexpr", "consteval"}
_SCOPES = {"namespace", "struct", "class", "union"}
_NO_VARIABLE = {*_SCOPES, "typedef", "using", "enum", "template", "extern", "friend", "static_assert"}
# The likelier names of macros among those that ROCm's built-in header uses for something else.
_TAKEN_NAMES = re.compile(r"[ABFTUXa-eghilnp-z]|FP|Op|[Ww]idth|[Hh]eight|[Dd]epth|size|value|index|length|offset|type")
_BEFORE_CONSTRUCTOR = ("{", "}", ";", ":", ">", "explicit", "inline", "__host__")
# The parts of the standard libraries that kernels most often reach for in vain.
_HOST_FUNCTIONS = {
    "rand",
    "srand",
    "time",
    "exit",
    "puts",
    "fprintf",
    "sprintf",
    "strlen",
    "qsort",
    "calloc",
    "realloc",
}
_HOST_CLASSES = {"cout", "cerr", "vector", "string", "map", "unordered_map", "set", "function"}
_MARK = "not on ROCm: "


def _declarations(tokens: Tokens, index: int = 0, in_class: bool = False) -> Iterator[tuple[list[int], bool]]:
    """Each declaration outside functions: its tokens outside brackets, up to its body or its end."""
    while tokens[index] not in ("", "}"):
        head = tokens.until(index, ";", "{")
        words = {tokens[each] for each in head}
        has_body = tokens[head[-1]] == "{"
        if has_body and not _parameters(tokens, head) and (words & _SCOPES or tokens[head[-1] - 1].startswith('"')):
            yield from _declarations(tokens, head[-1] + 1, bool(words & (_SCOPES - {"namespace"})))
        else:
            yield head, in_class
        index = tokens.after(head[-1])


def _parameters(tokens: Tokens, head: list[int]) -> int | None:
    """Where a function's parameters begin; None if it is no function."""
    for index in head:
        if tokens[index] == "=" and tokens[head[0]] != "template" and "operator" not in tokens.words[index - 3 : index]:
            return None
        if tokens[index] == "(" and tokens[index - 1] not in (*NOT_NAMES, "operator"):
            return index
    return None


def _host_definitions(tokens: Tokens) -> Iterator[tuple[int, list[int]]]:
    """For each of the host's functions and variables, the token after its name, and its declaration."""
    for head, in_class in _declarations(tokens):
        words = {tokens[each] for each in head}
        if words & _ON_DEVICE or tokens[head[0]] in (":", ","):  # the latter go on after a member's braced initialiser
            continue
        if {"device", "constant", "managed"}.intersection(tokens.words[head[0] : head[-1]]):  # spelled as attributes
            continue
        if parameters := _parameters(tokens, head):
            if tokens[head[-1]] == "{":
                yield parameters, head
        elif not in_class and len(head) > 2 and not words & _NO_VARIABLE:
            is_constant = "const" in words and not any(word.endswith("warpSize") for word in words)
            after_name = next((each for each in head if tokens[each] in ("[", "=", ",", ";", "{")), head[0])
            if not is_constant and tokens[after_name - 1].isidentifier():
                yield after_name, head


def is_suspect(tokens: Tokens) -> bool:
    return any(map(_SUSPECT.fullmatch, set(tokens.words))) or any(_host_definitions(tokens))


def _deprecate(tokens: Tokens, after_name: int) -> None:
    name, before = tokens[after_name - 1], tokens[after_name - 2]
    is_named_function = tokens[after_name] == "(" and name.isidentifier()
    if is_named_function and (before in ("::", "~") or name in tokens.built_in_functions):
        return  # it is too late to mark it, or a kernel would get the built-in overload
    subject = name if name.isidentifier() else "this operator"
    mark = f'deprecated("{_MARK}{subject} exists only on the host; declare it __device__")'
    if is_named_function and before in _BEFORE_CONSTRUCTOR:
        tokens.prepend(after_name - 1, f" __attribute__(({mark})) ")
    else:
        tokens.prepend(after_name, f" [[{mark}]] ")


def mark_host_definitions(tokens: Tokens) -> None:
    for after_name, head in list(_host_definitions(tokens)):
        _deprecate(tokens, after_name)
        # The host's own functions may use them, so their bodies go, unless the result's type is deduced from one.
        if tokens[after_name] == "(" and "auto" not in tokens.words[head[0] : after_name]:
            tokens.erase(head[-1] + 1, tokens.partner[head[-1]] - 1)


def _uses_of_host_libraries(tokens: Tokens) -> Iterator[int]:
    heads = [head for head, _ in _declarations(tokens)]
    functions = _HOST_FUNCTIONS - {tokens[index] for head in heads for index in head}
    for head in heads:
        if tokens[head[-1]] != "{" or not any(tokens[index] in ("__global__", "__device__") for index in head):
            continue
        for index in range(head[-1], tokens.partner[head[-1]]):
            is_call = tokens[index + 1] == "(" and not re.fullmatch(r"\w+|[.>]", tokens[index - 1])
            is_standard = tokens.words[index - 2 : index] == ["std", "::"]
            if (is_call and tokens[index] in functions) or (is_standard and tokens[index] in _HOST_CLASSES):
                yield index


def in_diagnostics(log: str) -> str:
    """The first finding of the second compilation."""
    for place, kind, message in re.findall(r"^(.*?:\d+):\d+: (warning|error): (.*?)(?: \[-W.*)?$", log, re.M):
        if _MARK in message:
            return f"{place}: {message.partition(_MARK)[2]}"
        if kind == "error" and message.startswith("expected"):
            return ""  # a mark stands where it may not, so the rest of the log means nothing
        if kind == "error":
            hint = " (warpSize is not a constant there)" if "runtime_warpSize" in log or "vla" in log else ""
            return f"{place}: {message.replace('__hip_runtime_', '')}{hint}"
    return ""


def in_options(options: Options) -> str:
    for option in options.only_for_nvidia:
        return f"{option} is an option of NVIDIA's compiler"
    for name in filter(_TAKEN_NAMES.fullmatch, options.macros):
        return f"-D{name} breaks its built-in header, which uses that name; define it in the source or rename it"
    return ""


def in_tokens(tokens: Tokens) -> str:
    for index in tokens.find("__managed__"):
        return f"{tokens.place(index)}: it has no __managed__ variables"
    for index in tokens.find("__shared__"):
        if tokens[tokens.until(index, "=", ";")[-1]] == "=":
            return f"{tokens.place(index)}: a __shared__ variable cannot have an initialiser"
    for index in _uses_of_host_libraries(tokens):
        return f"{tokens.place(index)}: {tokens[index]} exists only on the host"
    return ""


def in_assembly(assembly: str) -> str:
    """Which kernel calls a device function is not known here, so its shared memory counts only with a lone kernel."""
    kernels = set(re.findall(r"^_ZZ(\w+)E12__hip_kernel:", assembly, re.M))
    sizes: Counter[str] = Counter()
    for section in re.split(r"^\s*\.(?:section|text|data|bss)\b", assembly, flags=re.M):
        if section.lstrip().startswith(".tbss"):
            for symbol, size in re.findall(r"\.size\s+(\w+), (\d+)", section):
                if not re.search("threadIdx|blockIdx|blockDim|gridDim|^_ZN5__hip", symbol):
                    sizes[symbol] += int(size)
    for kernel in kernels:
        total = sum(size for symbol, size in sizes.items() if len(kernels) == 1 or symbol.startswith(f"_ZZZ{kernel}E"))
        if total > _SHARED_BYTES:
            return f"a kernel has {total} bytes of __shared__ variables, and the limit is {_SHARED_BYTES}"
    return ""
