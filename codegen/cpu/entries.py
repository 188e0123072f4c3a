"""The C entry points of the libraries that the back ends write in Python. See `hip/backends/_bridge/_entries.c`."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.cpu.signatures import Table
from codegen.description import model
from codegen.description.catalogue import Library
from codegen.files import ROOT
from codegen.targets import Build, Target

_C_TYPES = {
    **{f"i{size}": f"int{8 * size}_t" for size in (1, 2, 4, 8)},
    **{f"u{size}": f"uint{8 * size}_t" for size in (1, 2, 4, 8)},
    "b1": "bool",
    "float16": "uint16_t",
    "f4": "float",
    "f8": "double",
}


def _is_in_python(library: str, symbol: str) -> bool:
    module = ROOT / "hip/backends/cpu" / library
    return symbol.startswith("hipLink") or module.is_dir() or module.with_suffix(".py").is_file()


def _c_type(table: Table, spelling: str) -> str | None:
    """A type that is passed in the same way; None for those that `Abi.decode` does not take by value."""
    if spelling[0] in "*&":
        return "uintptr_t"
    if spelling[0] == "@":
        return "int32_t"
    if spelling[0] == "#":
        return f"struct {{ unsigned char data[{table.records[spelling[1:]]['size']}]; }}"
    return _C_TYPES.get(spelling)


def _failure(function: model.Function, description: model.Description, library: Library) -> int:
    """The value in the `except?` clause of the cimported function."""
    found = description.declaration(function.result)
    if isinstance(found, model.Enum):
        return found.members.get(library.not_supported, list(found.members.values())[-1])
    return 0 if Table(description).spell(function.result)[0] in "*&" else -1


def _lines(build: Build) -> Iterator[str]:
    rows: list[str] = []
    aliases: dict[str | None, str] = {}
    for name, description in build.descriptions.items():
        table = Table(description)
        for function in description.functions.values():
            types = [_c_type(table, table.spell(param.type)) for param in function.params]
            if None in types or not _is_in_python(name, function.symbol):
                continue
            for each in types:
                if each not in aliases:
                    aliases[each] = f"T{len(aliases)}"
                    yield f"typedef {each} {aliases[each]};"
            declared = [f"{aliases[each]} a{i}" for i, each in enumerate(types)]
            fields = "".join(f"{each}; " for each in declared)
            values = ", ".join(f"a{i}" for i in range(len(types)))
            index = len(rows)
            body = f"struct {{ {fields}}} all = {{{values}}}; return enter({index}, &all);"
            yield f"static intptr_t entry{index}({', '.join(declared) or 'void'}) {{ {body} }}"
            failure = _failure(function, description, build.libraries[name])
            rows.append(f'{{"{function.symbol}", (void (*)(void))entry{index}, {failure}}},')
    yield from ["static Entry entries[] = {", *rows, "{NULL}};", ""]


def targets(build: Build) -> list[Target]:
    build.scratch("include/bridge_entries.h", "\n".join(_lines(build)))
    # Thousands of one-line functions take long to optimise, and gain nothing by it.
    return [Target("hip.backends._bridge._entries", [ROOT / "hip/backends/_bridge/_entries.c"], ["-O0"])]
