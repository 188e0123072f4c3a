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
from codegen.plan.annotations import expand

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


def _older_record(record: model.Record, added: str, scope: model.Description) -> model.Record:
    fields, end = list(record.fields), record.size
    for name, type_ in _declared(added):
        fields.append(model.Field(name, type_, end))
        end += scope.sizeof(type_)
    return dataclasses.replace(record, name=record.name + OLDER, fields=tuple(fields), size=end + -end % record.align)


@cache
def descriptions() -> dict[str, model.Description]:
    store, found = Store(cuda.DESCRIPTIONS), dict[str, model.Description]()
    fields, params = supplement()["older_fields"], by_name(supplement()["older_parameters"])
    for name in libraries():
        scope = store[name]
        added: list[model.Declaration] = [
            *(_older_record(each, fields[each.name], scope) for each in scope.all(model.Record) if each.name in fields),
            *(_older_function(each, params[each.name]) for each in scope.all(model.Function) if each.name in params),
        ]
        added += [model.Alias(*each) for each in supplement()["aliases"].items() if each[1] in scope.functions]
        dependencies = tuple(found[each.library] for each in scope.dependencies)
        found[name] = model.Description(name, scope.version, (*scope.declarations, *added), dependencies)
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
