"""The types of arguments, results and fields, as a docstring names them."""

from __future__ import annotations

from codegen.description import ctype
from codegen.description.ctype import CType
from codegen.emit.typedefs import usual_names
from codegen.plan.functions import ParamPlan
from codegen.plan.names import Reference
from codegen.plan.schema import Value
from codegen.plan.values import Values

_NUMBERS = {"f": "float", "b": "bool"}


def _either(choices: list[str]) -> str:
    return f"{', '.join(choices[:-1])} or {choices[-1]}" if len(choices) > 1 else choices[0]


class TypeText:
    def __init__(self, values: Values) -> None:
        self.values, self._usual_names = values, usual_names(values)

    def usual(self, module: str, name: str) -> Reference:
        """The name by which programs know a class."""
        kind = Reference(module, name)
        return self._usual_names.get(kind, kind)

    def given(self, value: Value) -> str:
        """The type of a value that comes from C."""
        if value.name:
            return self.usual(value.module, value.name).name
        if value.loads_as_bytes or value.kind == "chars":
            return "bytes"
        if value.kind == "number":
            return _NUMBERS.get(value.code[0], "int")
        if value.kind == "string":
            return "CStr"
        if value.kind == "array" and value.item:
            return f"list of {value.length} {self.given(value.item)}"
        if value.item and value.item.kind == "struct":
            return self.given(value.item)
        return "int" if value.loads_as_int else "Pointer"

    def result(self, param: ParamPlan) -> str:
        choices = param.types or filter(None, [param.value.item])
        item = _either(list(dict.fromkeys(map(self.given, choices))))
        if param.how == "list out":
            return {"text": "CStr", "bytes": "bytes", "list": f"list of {item}"}.get(param.form, f"{item}, or a list")
        if param.space:
            return "DeviceArray"
        if param.how == "memory out" and param.value.item and param.value.item.item:
            return f"list of {self.given(param.value.item.item)}"
        return item

    def _array(self, type_: CType) -> str:
        """An array is named by the C type of its elements, which tells their width."""
        pointer = self.values.scope.resolve(type_)
        if not isinstance(pointer, ctype.Pointer) or ctype.with_const(pointer.to, False) == ctype.VOID:
            return "array"
        return f"{pointer.to.name if isinstance(pointer.to, ctype.Named) else 'pointer'} array"

    def _memory(self, param: ParamPlan, type_: CType) -> list[str]:
        item = param.value.item
        access = "writable " if param.written else ""
        if not param.value.host:
            return [*filter(None, [param.value.name]), access + self._array(type_), "address"]
        if item and not param.note.count and (item.kind == "struct" or (item.kind == "handle" and param.frees)):
            return [self.given(item)]
        if item and not param.written:
            return [f"list of {'str' if item.kind == 'string' else self.given(item)}", "host array", "address"]
        return [f"{access}host {self._array(type_)}", "address"]

    def _none_has_a_meaning(self, param: ParamPlan) -> bool:
        """Most pointers and handles take None only to pass it on for the library to refuse, which is not shown."""
        if param.value.kind == "handle" and self.values.note(param.value.name).stream:
            return True
        return bool(param.note.null) or (param.need == "defaulted" and param.default is None)

    def argument(self, param: ParamPlan, type_: CType, adapted: bool) -> str:
        """What a parameter takes. An `adapted` function takes Python callables."""
        value = param.value
        if param.how == "kernel arguments":
            return "tuple, address or None"
        if param.how == "inout" and value.item:
            return self.given(value.item)
        if param.how == "scalar":
            choices = ["number", f"host {self._array(type_)}" if value.host else self._array(type_), "address"]
        elif value.kind == "pointer":
            choices = self._memory(param, type_)
        elif value.kind == "string":
            choices = ["str", "bytes"]
        elif value.kind == "callback":
            choices = ["callable" if adapted else "ctypes function", "address"]
        else:
            choices = [self.given(value)]
        if self._none_has_a_meaning(param):
            choices.append("None")
        return _either(choices)
