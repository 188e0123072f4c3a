"""Moving a description to a newer ROCm without taking a name from the programs that use it."""

from __future__ import annotations

import dataclasses

from codegen.description import abi, ctype, model


def _successors(old: model.Description, new: model.Description) -> dict[str, str]:
    """The records that were renamed, such as `ncclConfig_v22700`, found through the typedefs that lead to them."""
    found = {}
    for typedef in old.all(model.Typedef):
        successor = new.types.get(typedef.name)
        if isinstance(successor, model.Typedef):
            was, now = ctype.base(typedef.type).name, ctype.base(successor.type).name
            if was not in new.types and isinstance(new.types.get(now), model.Record):
                found[was] = now
    return found


def _with_keywords(old: model.Function, new: model.Function) -> model.Function:
    pairs = zip(new.params, old.params, strict=True)
    return dataclasses.replace(new, params=tuple(dataclasses.replace(now, name=was.name) for now, was in pairs))


def keeping_names(old: model.Description, new: model.Description) -> model.Description:
    """`new`, with the declarations, enum members and parameter names that only `old` has."""
    comparison, successors = abi.Comparison(new, old), _successors(old, new)
    declarations = {each.name: each for each in new.declarations}
    for was in old.declarations:
        now = declarations.get(was.name)
        if was.name in successors:
            declarations[was.name] = model.Typedef(was.name, ctype.Named(successors[was.name]))
        elif now is None or isinstance(now, model.Skipped):
            if not isinstance(was, model.Skipped) and was.name not in new.types and was.name not in new.members:
                declarations[was.name] = was
        elif isinstance(was, model.Enum) and isinstance(now, model.Enum):
            dropped = {name: value for name, value in was.members.items() if name not in new.members}
            declarations[was.name] = dataclasses.replace(now, members=now.members | dropped)
        elif isinstance(was, model.Function) and isinstance(now, model.Function):
            declarations[was.name] = _with_keywords(was, now) if comparison.params_correspond(now, was) else now
    return dataclasses.replace(new, declarations=tuple(declarations.values()))
