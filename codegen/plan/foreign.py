"""Fitting another ROCm's description to the annotations, which were written for the committed one."""

from __future__ import annotations

import dataclasses

from codegen.description import abi, ctype, model
from codegen.description.ctype import CType, Pointer


def unannotated(description: model.Description, committed: model.Description) -> list[str]:
    return [name for name in description.functions if name not in committed.functions]


def _as_const_as(type_: CType, pattern: CType) -> CType:
    if isinstance(type_, Pointer) and isinstance(pattern, Pointer):
        return Pointer(ctype.with_const(_as_const_as(type_.to, pattern.to), pattern.to.const), type_.const)
    return type_


def fitted(description: model.Description, committed: model.Description) -> model.Description:
    """Rules go by parameters' names and `const`, which AMD has tidied over time, so those are taken from `committed`.

    So is the knowledge that a record is only ever a handle's target. The ABI stays that of `description`.
    """
    comparison = abi.Comparison(description, committed)

    def fit(each: model.Declaration) -> model.Declaration:
        known = committed.types.get(each.name) or committed.functions.get(each.name)
        if isinstance(each, model.Record) and isinstance(known, model.Record) and known.opaque:
            return known
        if not isinstance(each, model.Function) or not isinstance(known, model.Function):
            return each
        if not comparison.params_correspond(each, known):
            return each
        params = (
            model.Param(other.name, _as_const_as(one.type, other.type), one.default)
            for one, other in zip(each.params, known.params, strict=True)
        )
        return dataclasses.replace(each, params=tuple(params))

    below = {each.library: each for each in committed.closure}
    dependencies = tuple(fitted(each, below[each.library]) for each in description.dependencies)
    return dataclasses.replace(
        description, declarations=tuple(map(fit, description.declarations)), dependencies=dependencies
    )
