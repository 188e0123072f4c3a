"""What `help()` shows."""

from __future__ import annotations

from codegen.emit.c_text import prototype
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.records import RecordPlan
from codegen.plan.schema import Value

_MEMORY = "a device array, a buffer, a pointer or an address"
_NUMBERS = {"f": "float", "b": "bool"}


def _noun(value: Value) -> str:
    if value.kind in ("number", "pointer") and value.name:
        return value.name
    if value.loads_as_bytes:
        return "bytes"
    if value.loads_as_int:
        return value.name or "int"
    if value.kind == "number":
        return _NUMBERS.get(value.code[0], "int")
    if value.kind == "array" and value.item:
        return f"list of {value.length} {_noun(value.item)}"
    if value.kind == "pointer":
        return value.item.name if value.item and value.item.kind == "struct" else "Pointer"
    return {"string": "CStr", "chars": "bytes"}.get(value.kind, value.name)


def _accepted(param: ParamPlan, adapted: bool) -> str:
    value, item = param.value, param.value.item
    if param.how == "kernel arguments":
        return "a tuple of the kernel's arguments, a ready C array, or None"
    if param.how == "scalar":
        return f"a number, or one in {_MEMORY}"
    if param.how == "inout" and item:
        return _noun(item)
    if value.kind == "pointer" and value.host and item:
        forms = [f"a {item.name}"] if item.kind == "struct" else []
        if not param.written:
            forms.append(f"a list of {_noun(item)}")
        text = ", ".join([*forms, "a host buffer or an address"])
    else:
        text = {
            "pointer": "a host buffer or an address" if value.host else _MEMORY,
            "string": "str or bytes",
            "enum": f"{value.name} or int",
            "handle": f"{value.name} or its address",
            "callback": "a callable, a ctypes function or an address" if adapted else "a C function's address",
        }.get(value.kind, _noun(value))
    return f"{text}; may be None" if param.null and value.kind in ("pointer", "string", "handle") else text


def _role(param: ParamPlan) -> str:
    if param.need == "optional":
        return "Filled if given, returned if left out."
    words = ["Written." if param.written else "In."]
    if param.how == "inout":
        words = ["In and out."]
    if param.note.count:
        words.append(f"Its length is checked: {' '.join(param.note.count.split())}.")
    if param.need == "defaulted":
        words.append(f"Default: {param.default}.")
    return " ".join(words)


def _result(param: ParamPlan) -> str:
    item = " or ".join(dict.fromkeys(map(_noun, param.types))) or (_noun(param.value.item) if param.value.item else "")
    if param.how == "list out":
        forms = {"text": "CStr", "bytes": "bytes", "list": f"list of {item}"}
        return forms.get(param.form, f"{item}, or a list of them")
    if param.how == "memory out" and param.value.item and param.value.item.item and not param.space:
        return f"list of {_noun(param.value.item.item)}"
    return "DeviceArray" if param.space else item


def text_signature(plan: FunctionPlan) -> str:
    """A signature cannot have a required argument after an optional one, so those are shown as optional too."""
    parts = ["$module", "/"]
    for param in plan.params:
        if param.need == "defaulted":
            parts.append(f"{param.name}={param.default}")
        elif param.need != "result":
            is_optional = param.need == "optional" or "=" in parts[-1]
            parts.append(f"{param.name}=..." if is_optional else param.name)
    return f"{plan.function.name}({', '.join(parts)})"


def of_function(plan: FunctionPlan, documentation: str = "") -> str:
    adapted = bool(plan.notes.adapter)
    arguments = [f"    {p.name}: {_accepted(p, adapted)}. {_role(p)}" for p in plan.params if p.need != "result"]
    results = []
    if plan.status:
        results.append(f"    {plan.status.name}: the status")
    if plan.returns and plan.returns != plan.status:
        results.append(f"    {_noun(plan.returns)}: the function's value")
    for each in plan.params:
        if each.is_output:
            condition = ", if it was left out" if each.need == "optional" else ""
            results.append(f"    {_result(each)}: {each.name}{condition}")
    parts = [f"{text_signature(plan)}\n--", f"C: {prototype(plan.function)}"]
    if plan.function.deprecated:
        parts.append("Deprecated by the library.")
    if arguments:
        parts.append("\n".join(["Arguments, in C's order:", *arguments]))
    parts.append("\n".join(["Returns a tuple of:", *results]) if results else "Returns None.")
    if documentation:
        parts.append(documentation.replace("\0", ""))
    return "\n\n".join(parts)


def of_record(plan: RecordPlan) -> str:
    fields = "".join(f"\n    {field.name}: {_noun(field.value)}" for field in plan.fields)
    return f"The C {plan.record.keyword} {plan.record.name}, of {plan.record.size} bytes.\n\nFields:{fields}"
