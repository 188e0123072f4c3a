"""The plan files and the type stubs of the Python modules."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from codegen.cuda.cuda_on_hip import surface
from codegen.cuda.cuda_on_hip.entries import Arguments, Number, TwoForms, Undescribed
from codegen.cuda.cuda_on_hip.python_types import NUMBER_CLASSES
from codegen.cuda.cuda_on_hip.stubs import SAME_AS_CUDA, CudaStubWriter, older_module
from codegen.cuda.cuda_on_hip.surface import OLDER
from codegen.description import model
from codegen.description.ctype import Named
from codegen.emit import plan_file
from codegen.emit.docstrings import Docstrings
from codegen.plan import schema
from codegen.plan.functions import FunctionPlan
from codegen.plan.schema import Entry


def _as_older(plan: FunctionPlan) -> FunctionPlan:
    """A CUDA 12 form under the name that programs call it by."""
    if not plan.function.name.endswith(OLDER):
        return plan
    function = dataclasses.replace(plan.function, name=plan.function.name.removesuffix(OLDER))
    return dataclasses.replace(plan, function=function)


def _form(plan: FunctionPlan, docs: Docstrings) -> schema.Function:
    params, checks, scope = list(plan.params), list(plan.checks), docs.plan.scope
    # Programs written for AMD's layer may pass a struct to be filled.
    for param in plan.params:
        item = param.value.item
        if param.how == "out" and item and item.kind == "struct":
            params[param.slot] = dataclasses.replace(param, need="optional", sized=True)
            checks.append(schema.Check(param.slot, scope.sizeof(Named(item.name)), written=True))
    return dataclasses.replace(
        plan_file.function_entry(plan, scope, docs.builtin(_as_older(plan))),
        params=tuple(params),
        checks=tuple(checks),
        none_on_failure=plan.returns == plan.status,
    )


def _arguments(plan: FunctionPlan) -> Arguments:
    return tuple((each.name, each.value.kind) for each in plan.params if each.need != "result")


def _function(own: FunctionPlan, other: FunctionPlan | None, docs: Docstrings) -> Entry:
    """It also takes the arguments of its form in the `other` release, if they can be told from its own."""
    if other and [kind for _, kind in _arguments(own)] != [kind for _, kind in _arguments(other)]:
        return TwoForms(_form(own, docs), _arguments(own), _form(other, docs), _arguments(other))
    return _form(own, docs)


def _entries(docs: Docstrings) -> dict[str, Entry]:
    plan = docs.plan
    entries = plan_file.own_entries(plan, docs)
    for name, function in plan.functions.items():
        entries[name] = _function(function, plan.functions.get(name + OLDER), docs)
        if name.endswith(OLDER):
            del entries[name]
    for each in plan.scope.all(model.Typedef):
        alias = entries.get(each.name)
        if NUMBER_CLASSES.fullmatch(each.name):
            entries[each.name] = Number(plan.values.of(Named(each.name)).code)
        elif isinstance(alias, schema.Alias) and isinstance(enum := entries.get(alias.name), schema.Enum):
            entries[alias.name] = dataclasses.replace(enum, other_names=(*enum.other_names, each.name))
    for name in surface.shared_graphics_types(plan.library.name):
        entries[name] = schema.Alias(f"{surface.PACKAGE}.bindings.driver", name)
    for name, text in surface.supplement()["undescribed"][plan.library.name].items():
        results, *params = text.split()
        entries[name] = Undescribed(tuple(params), int(results), plan.library.not_supported, docs.purpose(name))
    return entries


def _older_names(docs: Docstrings, entries: dict[str, Entry]) -> Iterator[tuple[str, Entry]]:
    plan = docs.plan
    for name in entries:
        if older := plan.functions.get(name + OLDER):
            yield name, _function(older, plan.functions[name], docs)
        else:
            yield name, schema.Alias(plan.module, name + OLDER if name + OLDER in entries else name)
    for name, target in surface.suffixed_names(plan.scope).items():
        yield name, schema.Alias(plan.module, target)


def files(docs: dict[str, Docstrings]) -> dict[str, str]:
    """By their paths within the package."""
    plans = {name: each.plan for name, each in docs.items()}
    found, entries = {}, {name: _entries(each) for name, each in docs.items()}
    for name, plan in plans.items():
        # AMD's `runtime` has the driver's names too, and numba-hip relies on that.
        unlisted = dict(_older_names(docs["driver"], entries["driver"])) if name == "runtime" else {}
        found[f"bindings/_plans/{name}.jsonl"] = plan_file.text(plan, entries[name], unlisted)
        found[f"bindings/{name}.pyi"] = CudaStubWriter(docs[name], entries[name]).module()
    for name, libraries in surface.OLDER_MODULES.items():
        older = {k: entry for each in reversed(libraries) for k, entry in _older_names(docs[each], entries[each])}
        found[f"_plans/{name}.jsonl"] = plan_file.indexed(older, {})
        forms = [
            (docs[each], _as_older(f)) for each in libraries for k, f in plans[each].functions.items() if OLDER in k
        ]
        found[f"{name}.pyi"] = older_module(name, older, forms)
    return found | {"cudart.pyi": SAME_AS_CUDA}
