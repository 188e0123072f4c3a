"""Reading `summaries/<library>.toml`, which says in words what each function does.

A large library has a folder of such files instead, one for each topic. The manual's internals describe the format.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from codegen.description import generations, model
from codegen.description.catalogue import read_toml
from codegen.errors import GenerationError
from codegen.plan.globs import matcher, select

FOLDER = Path(__file__).parents[1] / "summaries"

Signatures = Mapping[str, Sequence[str]]  # The parameters' names, by function.

_SHARED_FILE = "library"  # In a folder, the parameters' lines of this file apply to all the others.
_FILE_KEYS = {"about": str, "link": str, "parameters": dict, "types": dict, "family": list, "variant": list}
_VARIANT_KEYS = {"functions": str, "except": str, "details": str, "parameters": dict}
_FAMILY_KEYS = {**_VARIANT_KEYS, "summary": str, "returns": str}


@dataclass
class Summary:
    """What is said of one function."""

    summary: str = ""
    details: str = ""
    parameters: dict[str, str] = field(default_factory=dict)  # A line for each, by its name in C.
    returns: str = ""  # The meaning of the C function's own value, if that is not a status.


@dataclass
class Summaries:
    about: str = ""  # What the library is for.
    link: str = ""  # The vendor's documentation.
    functions: dict[str, Summary] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)  # The purpose of a struct, a handle or an enum.

    def of(self, function: str) -> Summary:
        return self.functions.get(function, Summary())


def signatures(scope: model.Description) -> Signatures:
    """Everything in a description that Python calls as a function."""
    callables = [each for each in scope.declarations if isinstance(each, model.Function | model.Constructor)]
    return {each.name: [param.name for param in each.params] for each in callables}


def _check_keys(table: Any, allowed: Mapping[str, type], required: Sequence[str], where: str) -> None:
    if not isinstance(table, dict):
        raise GenerationError(f"{where} must be a table")
    for key, value in table.items():
        if key not in allowed:
            raise GenerationError(f"{where} has no key {key!r}; there are {', '.join(allowed)}")
        if not isinstance(value, allowed[key]):
            raise GenerationError(f"{where}: {key!r} must be a {allowed[key].__name__}")
    for key in required:
        if not table.get(key, "").strip():
            raise GenerationError(f"{where} lacks {key!r}")
    for key, line in (table.get("parameters", {}) | table.get("types", {})).items():
        if not isinstance(line, str):
            raise GenerationError(f"{where}: the line for {key!r} must be a str")


def _read(path: Path) -> dict[str, Any]:
    data = read_toml(path)
    _check_keys(data, _FILE_KEYS, [], str(path))
    for number, family in enumerate(data.get("family", []), 1):
        _check_keys(family, _FAMILY_KEYS, ["functions", "summary"], f"{path}: family {number}")
    for number, variant in enumerate(data.get("variant", []), 1):
        _check_keys(variant, _VARIANT_KEYS, ["functions"], f"{path}: variant {number}")
    return data


def _joined(*texts: str) -> str:
    """One paragraph, however the file has broken its lines."""
    return " ".join(word for text in texts for word in text.split())


class _Matching:
    """Applies the tables of a library's files to its functions, and collects what does not fit."""

    def __init__(self, functions: Signatures, inherited: Mapping[str, Summary]) -> None:
        self.signatures, self.inherited = functions, inherited
        self.found: dict[str, Summary] = {}
        self.problems: list[str] = []

    def chosen(self, table: dict[str, Any]) -> set[str]:
        included = select(table["functions"], self.signatures, self.problems)
        return included - select(table.get("except", ""), self.signatures, self.problems)

    def lines(self, table: dict[str, Any], functions: set[str]) -> dict[str, str]:
        """The table's line for each parameter of the functions. A later key overrides an earlier one."""
        names = {name for function in functions for name in self.signatures[function]}
        lines: dict[str, str] = {}
        for keys, line in table.get("parameters", {}).items():
            for key in keys.split("|"):
                matches = list(filter(matcher(key).match, names))
                if not matches:
                    self.problems.append(f"no parameter of {table.get('functions', 'the library')!r} is called {key!r}")
                lines |= dict.fromkeys(matches, _joined(line))
        return lines

    def add_family(self, family: dict[str, Any], shared_lines: dict[str, str]) -> None:
        functions = self.chosen(family)
        own_lines = self.lines(family, functions)
        summary, details, returns = (_joined(family.get(key, "")) for key in ("summary", "details", "returns"))
        for name in sorted(functions):
            if name in self.found:
                self.problems.append(f"{name} is in two families: {self.found[name].summary!r} and {summary!r}")
                continue
            self.found[name] = Summary(summary, details, self._lines_of(name, shared_lines, own_lines), returns)

    def add_inherited(self, shared_lines: dict[str, str]) -> None:
        for name in self.inherited.keys() - self.found.keys():
            self.found[name] = replace(self.inherited[name], parameters=self._lines_of(name, shared_lines, {}))

    def _lines_of(self, function: str, shared_lines: dict[str, str], own_lines: dict[str, str]) -> dict[str, str]:
        lines = ChainMap(own_lines, self.inherited.get(function, Summary()).parameters, shared_lines)
        return {name: lines[name] for name in self.signatures[function] if name in lines}

    def types(self, table: dict[str, str], names: Collection[str]) -> dict[str, str]:
        return {
            name: _joined(line) for keys, line in table.items() for name in select(keys, names, self.problems, "type")
        }

    def add_variant(self, variant: dict[str, Any]) -> None:
        functions = self.chosen(variant)
        lines = self.lines(variant, functions)
        for name in functions & self.found.keys():
            found = self.found[name]
            found.details = _joined(found.details, variant.get("details", ""))
            for each in lines.keys() & self.signatures[name]:
                found.parameters[each] = _joined(found.parameters.get(each, ""), lines[each])


def load(
    library: str,
    functions: Signatures,
    strict: bool = True,
    folder: Path = FOLDER,
    types: Collection[str] = (),
    inherited: Mapping[str, Summary] | None = None,
) -> Summaries:
    """A library with no file has no summaries. Unless `strict`, an entry that fits nothing is dropped.

    A function that no family matches keeps its `inherited` summary, which another library has given it.
    """
    paths = [*folder.glob(f"{library}.toml"), *sorted(folder.glob(f"{library}/*.toml"))]
    files = {path.stem: _read(path) for path in paths}
    matching = _Matching(functions, inherited or {})
    library_lines = matching.lines(files.get(_SHARED_FILE, {}), set(functions))
    for data in files.values():
        own_lines = matching.lines(data, set(functions))
        for family in data.get("family", []):
            matching.add_family(family, library_lines | own_lines)
    matching.add_inherited(library_lines)
    purposes: dict[str, str] = {}
    for data in files.values():
        purposes |= matching.types(data.get("types", {}), types)
        for variant in data.get("variant", []):
            matching.add_variant(variant)
    if strict and matching.problems:
        shown = "".join(f"\n  {problem}" for problem in matching.problems[:40])
        raise GenerationError(f"the summaries in {folder / library} do not fit the description:{shown}")
    about, link = (next((data[key] for data in files.values() if key in data), "") for key in ("about", "link"))
    return Summaries(_joined(about), link, matching.found, purposes)


def of_library(scope: model.Description, strict: bool = True) -> Summaries:
    """The files also cover the functions that ROCm has removed, because a build from older headers has them."""
    older = [store[scope.library] for store in generations.known().values() if scope.library in store]
    functions = {name: params for each in [*older, scope] for name, params in signatures(each).items()}
    return load(scope.library, functions, strict, types={each.name for each in scope.declarations})
