"""The name by which programs know each class: `hipStream_t` for the struct `ihipStream_t`, for example."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from codegen.description import ctype, model
from codegen.plan import names
from codegen.plan.names import Reference
from codegen.plan.values import Values


def _spellings(library: model.Description) -> Iterator[str]:
    """A type's name for each time that the library's declarations write it."""
    for each in library.declarations:
        if isinstance(each, model.Function | model.Constructor):
            yield from (ctype.base(type_).name for type_ in [each.result, *(param.type for param in each.params)])
        elif isinstance(each, model.Record):
            yield from (ctype.base(field.type).name for field in each.fields)


def _is_read_only(name: str) -> bool:
    """Programs do not think of a handle by the typedef of its read-only form, such as `hipArray_const_t`."""
    return "const" in name.lower()


def usual_names(values: Values) -> dict[Reference, Reference]:
    """For each struct, handle or enum with a typedef, the name that the library's own declarations write most."""
    scope = values.scope
    own = Counter(_spellings(scope))
    others = Counter(name for each in scope.closure[:-1] for name in _spellings(each))
    tagged = [each.name for each in scope.types.values() if isinstance(each, model.Record | model.Enum)]
    candidates = {Reference(values.module(name), values.class_name(name)): [name] for name in tagged}
    for name, each in scope.types.items():
        if isinstance(each, model.Typedef) and not _is_read_only(name):
            target = names.type_target(name, values)
            if target in candidates:
                candidates[target].append(name)

    def usual(tag: str, *typedefs: str) -> Reference:
        # Where nothing writes any of the names, the owner's first typedef wins.
        owners = [name for name in typedefs if scope.owners[name] == scope.owners[tag]]
        name = max([*owners, tag, *typedefs], key=lambda name: (own[name], others[name]))
        return Reference(values.module(name), values.class_name(name))

    return {kind: usual(*choices) for kind, choices in candidates.items()}
