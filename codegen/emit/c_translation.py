"""C that lets bindings from one ROCm's headers call a back end, which has the committed ROCm's ABI.

Enum members and record fields are matched by name. A value with no counterpart makes the call "not supported".
"""

from __future__ import annotations

from codegen.description import abi, model
from codegen.description.catalogue import Library
from codegen.description.ctype import CType, Named, Pointer
from codegen.emit.c_text import PREFIX, declare, parameters, prefixed


class _NoCounterpart(Exception):
    pass


def _copy(comparison: abi.Comparison, type_: CType, other: CType, source: str, target: str) -> list[str]:
    """Statements that turn the `type_` at address `source` into the `other` at `target`."""
    ours, theirs = comparison.ours, comparison.theirs
    one, two = ours.declaration(type_), theirs.declaration(other)
    if not comparison.types(type_, other):
        return [f"memcpy({target}, {source}, {ours.sizeof(type_)});"]
    if isinstance(one, model.Enum) and isinstance(two, model.Enum) and ours.sizeof(type_) == theirs.sizeof(other) == 4:
        known = abi.meaningful_values(theirs, two)
        pairs = {value: known[name] for name, value in abi.meaningful_values(ours, one).items() if name in known}
        if pairs:
            cases = "".join(f"case {value}: value = {there}; break; " for value, there in pairs.items())
            switch = f"switch (value) {{ {cases}default: return unsupported; }}"
            return [f"memcpy(&value, {source}, 4); {switch} memcpy({target}, &value, 4);"]
    if isinstance(one, model.Record) and isinstance(two, model.Record):
        fields = comparison.fields(one, two)
        if not any(field.bits or match.bits for field, match in fields):
            return [
                line
                for field, match in fields
                for line in _copy(
                    comparison, field.type, match.type, f"{source} + {field.offset}", f"{target} + {match.offset}"
                )
            ]
    raise _NoCounterpart


def _translator(ours: model.Description, theirs: model.Description, name: str, library: Library) -> list[str]:
    function, other, spell = ours.functions[name], theirs.functions[name], prefixed(PREFIX)
    there, back = abi.Comparison(ours, theirs), abi.Comparison(theirs, ours)
    if not there.params_correspond(function, other):
        raise _NoCounterpart
    if there.types(function.result, other.result) or ours.resolve(function.result) != ours.resolve(
        Named(library.status)
    ):
        raise _NoCounterpart
    before, arguments, after = [], [], []
    for i, (one, two) in enumerate(zip(function.params, other.params, strict=True)):
        type_, their_type = ours.resolve(one.type), theirs.resolve(two.type)
        arguments.append(f"a{i}")
        if not there.types(type_, their_type):
            continue
        if isinstance(ours.declaration(type_), model.Enum):
            before += _copy(there, type_, their_type, f"&a{i}", f"&a{i}")
        elif isinstance(type_, Pointer) and isinstance(their_type, Pointer) and name in library.single_values:
            before.append(f"char t{i}[{theirs.sizeof(their_type.to)}] __attribute__((aligned(16))) = {{0}};")
            arguments[i] = f"a{i} ? (void *)t{i} : NULL"
            if type_.to.const:
                before += [f"if (a{i}) {{", *_copy(there, type_.to, their_type.to, f"(char *)a{i}", f"t{i}"), "}"]
            else:
                after += [f"if (a{i}) {{", *_copy(back, their_type.to, type_.to, f"t{i}", f"(char *)a{i}"), "}"]
        else:
            raise _NoCounterpart
    result, params = declare(function.result, "", spell), parameters(function.params, spell, False)
    body = [
        f"const {result} unsupported = {PREFIX}{library.not_supported};",
        "int value;",
        *before,
        f"{result} status = (({result} (*)({params}))target_{name})({', '.join(arguments)});",
        "if (status) return status;",
        *after,
        "return status;",
    ]
    head = f"static {result} translated_{name}({params}) {{"
    return [f"static void *target_{name};", head, *(f"    {line}" for line in body), "}"]


def translators(ours: model.Description, theirs: model.Description, library: Library) -> tuple[list[str], list[str]]:
    """The changed functions that can be translated, and the C of `hipb_translate(function, target)`, which gives the
    address to call in place of `target`."""
    names, lines = [], []
    for name in abi.compare(ours, theirs).changed:
        try:
            lines += _translator(ours, theirs, name, library)
            names.append(name)
        except _NoCounterpart:
            continue
    lines += ["static void *hipb_translate(const char *function, void *target) {"]
    lines += [f'    if (!strcmp(function, "{n}")) return target_{n} = target, (void *)translated_{n};' for n in names]
    return names, [*lines, "    return target;", "}"]
