"""CUDA's types as CUDA Python shows them."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Named, Pointer
from codegen.plan.schema import Value
from codegen.plan.values import Values

ADDRESS = "CUdeviceptr"
NUMBER_CLASSES = re.compile(
    r"cuuint(32|64)_t|CU(device|texObject|surfObject|memGenericAllocationHandle)|(CU|cuda)[gG]raphConditionalHandle"
    r"|(CU|cuda)[lL]ogIterator|cuda(Texture|Surface)Object_t|GL(enum|uint)|EGLint|Vdp(Device|\w+Surface)"
)
_PARAMETERS = {"len": "length", "bytes": "numbytes", "type": "typename", "format": "pformat", "input": "input_"}


def parameter_name(name: str) -> str:
    return _PARAMETERS.get(name, name)


def _is_named_by_typedef(typedef: model.Typedef, scope: model.Description) -> bool:
    if isinstance(typedef.type, Pointer):
        return getattr(scope.declaration(typedef.type.to), "opaque", False)
    return isinstance(typedef.type, Named) and isinstance(scope.types.get(typedef.type.name), model.Enum)


class _Renaming:
    """An enum or a handle goes by its first typedef, as `CUresult` and `CUstream` do, and not by its tag."""

    def __init__(self, scope: model.Description) -> None:
        typedefs = [each for each in scope.types.values() if isinstance(each, model.Typedef)]
        named = [each for each in typedefs if _is_named_by_typedef(each, scope)]
        self.scope, self.names = scope, {ctype.base(each.type).name: each.name for each in reversed(named)}

    def type(self, type_: CType) -> CType:
        if isinstance(type_, Array):
            return Array(self.type(type_.of), type_.length)
        if isinstance(type_, Named):
            return Named(self.names.get(type_.name, type_.name), type_.const)
        is_handle = isinstance(type_.to, Named) and isinstance(self.scope.types.get(type_.to.name), model.Record)
        if is_handle and ctype.base(type_).name in self.names:
            return Named(self.names[ctype.base(type_).name], type_.const)
        return Pointer(self.type(type_.to), type_.const)

    def within(self, item: Any) -> Any:
        changes: dict[str, Any] = {key: self.type(vars(item)[key]) for key in ("type", "result") if key in vars(item)}
        changes |= {key: tuple(map(self.within, vars(item)[key])) for key in ("fields", "params") if key in vars(item)}
        if isinstance(item, model.Param):
            changes |= {"name": parameter_name(item.name), "default": None}
        return dataclasses.replace(item, **changes)

    def declarations(self, each: model.Declaration) -> list[model.Declaration]:
        if each.name in self.names:
            renamed = dataclasses.replace(each, name=self.names[each.name])
            return [renamed, model.Typedef(each.name, Named(renamed.name))] if isinstance(each, model.Enum) else []
        if isinstance(each, model.Typedef) and each.name in self.names.values():
            return [model.Typedef(each.name, Pointer(ctype.VOID))] if isinstance(each.type, Pointer) else []
        if each.name == ADDRESS:
            return [model.Typedef(ADDRESS, Pointer(ctype.VOID))]
        if isinstance(each, model.Constant) and isinstance(each.type, Pointer):
            return [dataclasses.replace(each, type=Named("size_t"))]
        return [self.within(each)]


def renamed(scope: model.Description) -> model.Description:
    renaming = _Renaming(scope)
    declarations = tuple(new for each in scope.declarations for new in renaming.declarations(each))
    return model.Description(scope.library, scope.version, declarations, tuple(map(renamed, scope.dependencies)))


_CONVENTIONS: dict[str, dict[str, Any]] = {
    "number": {"truncates": True},
    "enum": {"takes_other_enums": True},
    "handle": {"takes_int_protocol": True, "loads_null": True},
    "string": {"loads_as_bytes": True},
    "callback": {"takes_int_protocol": True},
}


class CudaValues(Values):
    """CUDA Python's conventions: addresses are ints, strings are bytes, and conversions are lenient."""

    int_is_number = True
    empty_result_is_null = True
    library_name = "hip"

    def table(self, handle: Value) -> str:
        """The layer's handles are HIP's."""
        return "hip"

    def of(self, type_: CType) -> Value:
        name = re.sub(r"_v\d$", "", type_.name) if isinstance(type_, Named) else ""
        if name == ADDRESS:
            return Value("pointer", module=self.module(name), name=name, takes_int_protocol=True)
        value = super().of(type_)
        if NUMBER_CLASSES.fullmatch(name):
            value = dataclasses.replace(value, module=self.module(name), name=name)
        if value.kind != "pointer":
            return dataclasses.replace(value, **_CONVENTIONS.get(value.kind, {}))
        to_struct = value.item is not None and value.item.kind == "struct"
        return dataclasses.replace(value, takes_int_protocol=True, loads_as_int=not to_struct, loads_as_list=to_struct)
