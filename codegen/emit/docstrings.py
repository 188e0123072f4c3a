"""What `help()` shows."""

from __future__ import annotations

from codegen.emit.c_text import prototype
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.records import RecordPlan
from codegen.plan.values import Value

_MEMORY = "a device array, a buffer, a pointer or an address"
_NUMBERS = {"f": "float", "b": "bool"}


def _noun(value: Value) -> str:
    if value.plain and (value.name or value.kind != "number") and not (value.item and value.item.kind == "struct"):
        return value.name or ("bytes" if value.kind == "string" else "int")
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
        single = f"a {item.name}, " * (item.kind == "struct")
        text = f"{single}{f'a list of {_noun(item)}, ' * (not param.written)}a host buffer or an address"
    else:
        text = {
            "pointer": "a host buffer or an address" if value.host else _MEMORY,
            "string": "str or bytes",
            "enum": f"{value.name} or int",
            "handle": f"{value.name} or its address",
            "callback": "a callable, a ctypes function or an address" if adapted else "a C function's address",
        }.get(value.kind, _noun(value))
    return text + "; may be None" * (param.null and value.kind in ("pointer", "string", "handle"))


def _role(param: ParamPlan) -> str:
    if param.need == "optional":
        return "Filled if given, returned if left out."
    words = ["In and out." if param.how == "inout" else "Written." if param.written else "In."]
    if param.note.count:
        words.append(f"Its length is checked: {' '.join(param.note.count.split())}.")
    return " ".join(words + [f"Default: {param.default}."] * (param.need == "defaulted"))


def _result(param: ParamPlan) -> str:
    item = " or ".join(dict.fromkeys(map(_noun, param.types))) or (_noun(param.value.item) if param.value.item else "")
    if param.how == "list out":
        forms = {"text": "CStr", "bytes": "bytes", "list": f"list of {item}"}
        return forms.get(param.settings["form"], f"{item}, or a list of them")
    if param.how == "memory out" and param.value.item and param.value.item.item and "space" not in param.settings:
        return f"list of {_noun(param.value.item.item)}"
    return "DeviceArray" if "space" in param.settings else item


def text_signature(plan: FunctionPlan) -> str:
    """Python has no word for an optional argument in the middle, so all after one show as optional too."""
    parts = ["$module", "/"]
    for param in plan.params:
        if param.need == "defaulted":
            parts.append(f"{param.name}={param.default}")
        elif param.need != "result":
            parts.append(param.name + "=..." * (param.need == "optional" or "=" in parts[-1]))
    return f"{plan.function.name}({', '.join(parts)})"


def of_function(plan: FunctionPlan, documentation: str = "") -> str:
    adapted = bool(plan.notes.adapter)
    arguments = [f"    {p.name}: {_accepted(p, adapted)}. {_role(p)}" for p in plan.params if p.need != "result"]
    results = [f"    {each.name}: the status" for each in [plan.status] if each]
    results += [f"    {_noun(each)}: the function's value" for each in [plan.returns] if each and each != plan.status]
    results += [
        f"    {_result(each)}: {each.name}" + ", if it was left out" * (each.need == "optional")
        for each in plan.params
        if each.is_output
    ]
    parts = [
        f"{text_signature(plan)}\n--",
        f"C: {prototype(plan.function)}",
        "Deprecated by the library." * plan.function.deprecated,
        "\n".join(["Arguments, in C's order:", *arguments]) * bool(arguments),
        "\n".join(["Returns a tuple of:", *results]) if results else "Returns None.",
        documentation.replace("\0", ""),
    ]
    return "\n\n".join(filter(None, parts))


def of_record(plan: RecordPlan) -> str:
    fields = "".join(f"\n    {field.name}: {_noun(field.value)}" for field in plan.fields)
    return f"The C {plan.record.keyword} {plan.record.name}, of {plan.record.size} bytes.\n\nFields:{fields}"
