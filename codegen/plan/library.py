"""The Python form of a whole library."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from codegen.description import ctype, model
from codegen.description.catalogue import Library
from codegen.errors import GenerationError
from codegen.plan.annotations import FOLDER, load
from codegen.plan.functions import FunctionPlan, plan_function
from codegen.plan.records import RecordPlan, plan_record
from codegen.plan.schema import Value
from codegen.plan.values import Values


@dataclass(frozen=True)
class LibraryPlan:
    library: Library
    values: Values
    status: Value | None
    functions: dict[str, FunctionPlan]
    records: dict[str, RecordPlan]
    handles: dict[str, model.Record | model.Typedef]

    @property
    def scope(self) -> model.Description:
        return self.values.scope

    @property
    def module(self) -> str:
        return f"{self.values.package}.{self.library.name}"


def plan_library(
    library: Library,
    scope: model.Description,
    strict: bool = True,
    folder: Path = FOLDER,
    unannotated: Iterable[str] = (),
) -> LibraryPlan:
    """Unless `strict`, an annotation that fits nothing is dropped, and its pointer stays a plain argument.

    No rule applies to the `unannotated` functions, even if its pattern happens to match them.
    """
    values = Values(scope, load(scope, folder))
    for name in unannotated:
        values.notes.functions.pop(name, None)
    return plan_with(library, values, folder / f"{library.name}.toml" if strict else None)


def plan_with(library: Library, values: Values, must_fit: Path | None) -> LibraryPlan:
    """`must_fit` is the file to blame for an annotation that fits nothing."""
    scope = values.scope
    status = values.of(ctype.Named(library.status)) if library.status in scope.types else None
    functions = {name: plan_function(f, values, status, library.always_status) for name, f in scope.functions.items()}
    records = {each.name: plan_record(each, values) for each in scope.all(model.Record) if not values.is_opaque(each)}
    handles: dict[str, model.Record | model.Typedef] = {
        r.name: r for r in scope.all(model.Record) if r.name not in records
    }
    handles |= {each.name: each for each in scope.all(model.Typedef) if values.is_handle_typedef(each)}
    if must_fit and values.notes.problems:
        shown = "".join(f"\n  {problem}" for problem in values.notes.problems[:40])
        raise GenerationError(f"{must_fit} does not fit the description:{shown}")
    return LibraryPlan(library, values, status, functions, records, handles)
