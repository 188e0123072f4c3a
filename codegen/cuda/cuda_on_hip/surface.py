"""What the layer offers: CUDA 13's descriptions, with the forms that CUDA 12 gave some of their names."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from codegen import cuda
from codegen.description import catalogue, ctype, model
from codegen.description.storage import Store
from codegen.plan.globs import expand

PACKAGE = "hip_python_as_cuda"
OLDER = "_v12"  # ends the name of a declaration's CUDA 12 form
OLDER_MODULES = {"cuda": ("driver", "runtime"), "nvrtc": ("nvrtc",)}  # `cudart` has the names of `cuda`
_NOT_SUPPORTED = {
    "driver": "CUDA_ERROR_NOT_SUPPORTED",
    "runtime": "cudaErrorNotSupported",
    "nvrtc": "NVRTC_ERROR_INTERNAL_ERROR",  # NVRTC has no status for it
}


def by_name(table: dict[str, Any]) -> dict[str, Any]:
    """A TOML table whose keys are lists of names with `{a,b}` in them."""
    return {name: value for key, value in table.items() for word in key.split() for name in expand(word)}


@cache
def supplement() -> dict[str, Any]:
    return catalogue.read_toml(Path(__file__).with_name("surface.toml"))


@cache
def libraries() -> dict[str, catalogue.Library]:
    known = catalogue.load(cuda.CATALOGUE)
    return {
        name: dataclasses.replace(known[name], not_supported=status, always_status=True)
        for name, status in _NOT_SUPPORTED.items()
    }


def _declared(text: str) -> Iterator[tuple[str, ctype.CType]]:
    for each in filter(None, text.split(", ")):
        spelling, name = each.rsplit(" ", 1)
        yield name, ctype.parse(spelling)


def _older_function(function: model.Function, changes: dict[str, str]) -> model.Function:
    params = [
        model.Param(*each)
        for param in function.params
        for each in (_declared(changes[param.name]) if param.name in changes else [(param.name, param.type)])
    ]
    return model.Function(function.name + OLDER, function.result, tuple(params))


def _with_fields(record: model.Record, added: str, scope: model.Description) -> model.Record:
    """The record with more fields, which are placed as a C compiler would."""
    fields, end, align = list(record.fields), record.size, record.align
    for name, type_ in _declared(added):
        offset = 0 if record.keyword == "union" else end + -end % scope.alignof(type_)
        fields.append(model.Field(name, type_, offset))
        end, align = max(end, offset + scope.sizeof(type_)), max(align, scope.alignof(type_))
    return dataclasses.replace(record, fields=tuple(fields), size=end + -end % align, align=align)


def _older_forms(scope: model.Description) -> Iterator[model.Declaration]:
    fields, params = supplement()["older_fields"], by_name(supplement()["older_parameters"])
    for record in scope.all(model.Record):
        if record.name in fields:
            yield _with_fields(dataclasses.replace(record, name=record.name + OLDER), fields[record.name], scope)
    yield from (_older_function(each, params[each.name]) for each in scope.all(model.Function) if each.name in params)


def _extended(scope: model.Description, *added: model.Declaration) -> model.Description:
    return dataclasses.replace(scope, declarations=(*scope.declarations, *added))


def _with_graphics_types(scope: model.Description) -> model.Description:
    for name, definition in by_name(supplement()["graphics_types"].get(scope.library, {})).items():
        if isinstance(definition, str):
            scope = _extended(scope, model.Typedef(name, ctype.parse(definition)))
        else:
            ((keyword, fields),) = definition.items()
            scope = _extended(scope, _with_fields(model.Record(name, keyword, tagged=True), fields, scope))
    return scope


def _with_added_members(declaration: model.Declaration) -> model.Declaration:
    added = supplement()["added_members"].get(declaration.name)
    if added and isinstance(declaration, model.Enum):
        return dataclasses.replace(declaration, members=declaration.members | added)
    return declaration


@cache
def descriptions() -> dict[str, model.Description]:
    store, found = Store(cuda.DESCRIPTIONS), dict[str, model.Description]()
    for name in libraries():
        stored = store[name]
        declarations = tuple(map(_with_added_members, stored.declarations))
        dependencies = tuple(found[each.library] for each in stored.dependencies)
        scope = model.Description(name, stored.version, declarations, dependencies)
        aliases = [model.Alias(*each) for each in supplement()["aliases"].items() if each[1] in scope.functions]
        found[name] = _with_graphics_types(_extended(scope, *_older_forms(scope), *aliases))
    return found


def suffixed_names(scope: model.Description) -> dict[str, str]:
    """Names with a version in them, and the function of CUDA 13 that each stands for."""
    listed = {name: name.rpartition("_")[0] for word in supplement()["suffixed"].split() for name in expand(word)}
    exported = {each.renamed: each.name for each in scope.functions.values() if each.renamed}
    both = (listed | exported).items()
    return {name: target for name, target in both if target in scope.functions and name not in scope.functions}


def functions_by_name(scope: model.Description) -> dict[str, model.Function | model.Constructor]:
    """All that C code can call, which includes aliases and the headers' inline constructors."""
    aliases = {
        each.name: scope.functions[each.target] for each in scope.all(model.Alias) if each.target in scope.functions
    }
    return {**aliases, **{each.name: each for each in scope.all(model.Constructor)}, **scope.functions}


def shared_graphics_types(library: str) -> list[str]:
    """The graphics APIs' own types, which the driver declares and the runtime's module has too."""
    declared = by_name(supplement()["graphics_types"]["driver"])
    return [name for name in declared if library == "runtime" and not name.startswith("CU")]
