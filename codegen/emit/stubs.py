"""`<library>.pyi`: the types of a module, for checkers and editors."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from codegen.description import model
from codegen.emit.docstrings import Docstrings, literal
from codegen.names import python_name
from codegen.plan import names
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.records import RecordPlan
from codegen.plan.schema import Value

_HEAD = """# Generated: do not edit.
# mypy: disable-error-code="overload-overlap, overload-cannot-match"

import builtins
from collections.abc import Sequence
from typing import Any, Final, NoReturn, TypeAlias, overload

from hip._runtime import _hints as _takes
from hip._runtime import core as _core
from hip._runtime import enums as _enums
"""


def documented(head: str, doc: str) -> str:
    return f"{head}:\n{literal(doc, '    ')}"


class StubWriter:
    head = _HEAD
    bases = "_core"  # where the bases of the classes are
    keywords: tuple[str, ...] = ()  # what a struct's constructor takes beside its fields

    def __init__(self, docs: Docstrings) -> None:
        self.plan, self.docs = docs.plan, docs
        self.imports: set[str] = set()

    def name(self, module: str, name: str) -> str:
        if module == self.plan.module:
            return name
        self.imports.add(module)
        return f"_{module.replace('.', '_')}.{name}"

    def class_name(self, module: str, name: str) -> str:
        """A class goes by the typedef that programs write, so that editors and checkers show that name."""
        usual = self.docs.types.usual(module, name)
        return self.name(usual.module, usual.name)

    def given(self, value: Value) -> str:
        """The type of a value that comes from C."""
        if value.kind == "number":
            return {"f": "float", "b": "bool"}.get(value.code[0], "int")
        if value.kind in ("enum", "struct"):
            return self.class_name(value.module, value.name)
        if value.kind == "array" and value.item:
            return f"list[{self.given(value.item)}]"
        if value.kind == "chars":
            return "builtins.bytes"
        kind = names.class_of(value) if value.kind != "callback" else None
        pointer = "_core.CStr" if value.kind == "string" else "_core.Pointer"
        return f"{self.class_name(kind.module, kind.name) if kind else pointer} | None"

    def taken(self, value: Value) -> str:
        """The type of a value that goes to C."""
        if value.kind == "number":
            return "_takes.Real" if value.code[0] == "f" else "_takes.Integer"
        if value.kind == "enum":
            return f"{self.given(value)} | int"
        if value.kind == "struct":
            return f"{self.given(value)} | Sequence[Any] | _takes.Complex | _takes.HostMemory"
        if value.kind == "handle":
            stream = " | _takes.HasStream" if self.plan.values.note(value.name).stream else ""
            return f"{self.class_name(value.module, value.name)} | _takes.Address{stream}"
        if value.kind == "array" and value.item:
            return f"Sequence[{self.taken(value.item)}]"
        if value.kind == "pointer" and value.host:
            return "_takes.HostMemory" + (f" | Sequence[{self.taken(value.item)}]" if value.item else "")
        others = {"string": "_takes.Text", "chars": "_takes.Text", "callback": "_takes.Function"}
        return others.get(value.kind, "_takes.Memory")

    def argument(self, param: ParamPlan, plan: FunctionPlan) -> str:
        if param.how == "kernel arguments":
            return "_takes.KernelArguments"
        if param.how == "scalar":
            return "_takes.Complex | _takes.Memory"
        if param.how == "inout" and param.value.item:
            return self.taken(param.value.item)
        if param.value == Value("pointer") and plan.notes.adapter:
            return "object"  # a callback's user data, or code as text
        return "_takes.HostMemory" if param.written and param.value.host else self.taken(param.value)

    def result(self, param: ParamPlan) -> str:
        item = param.value.item
        if param.types or item is None:
            return "Any"
        if param.how == "list out":
            listed = self.given(item).removesuffix(" | None")
            return {"text": "_core.CStr", "bytes": "builtins.bytes"}.get(param.form, f"list[{listed}]")
        if param.space:
            return "_core.DeviceArray | None"
        if param.how == "memory out" and item.item:
            return f"list[{self.given(item.item).removesuffix(' | None')}]"
        return self.given(item)

    def form(self, plan: FunctionPlan, optional: list[ParamPlan]) -> str:
        """One way to call: with the `optional` results given, and the others returned."""
        params = [each for each in plan.params if each.need in ("required", "defaulted") or each in optional]
        last_required = max((each.slot for each in params if each.need != "defaulted"), default=-1)
        head = [f"{p.name}: {self.argument(p, plan)}{' = ...' if p.slot > last_required else ''}" for p in params]
        results = [self.given(each) for each in dict.fromkeys([plan.status, plan.returns]) if each]
        results += [self.result(each) for each in plan.params if each.is_output and each not in optional]
        return f"({', '.join(head)}) -> {'tuple[' + ', '.join(results) + ']' if results else 'None'}"

    def function(self, plan: FunctionPlan, doc: str) -> Iterator[str]:
        arguments = [each for each in plan.params if each.need != "result"]
        optional = [each for each in arguments if each.need == "optional"]
        trailing = not optional or all(p.need != "required" for p in arguments if p.slot > optional[0].slot)
        counts = range(len(optional) + 1) if trailing else (0, len(optional))
        forms = [self.form(plan, optional[:count]) for count in counts]
        if not trailing:
            # No call matches this form. It makes the overloads agree with the one signature that `inspect` shows.
            before = [f"{each.name}: NoReturn" for each in arguments if each.slot < optional[0].slot]
            forms.append(f"({', '.join([*before, '*', f'{optional[0].name}: NoReturn'])}) -> NoReturn")
        for form in forms:
            if len(forms) > 1:
                yield "@overload"
            yield documented(f"def {plan.function.name}{form}", doc)

    def record(self, name: str, plan: RecordPlan) -> Iterator[str]:
        members, params = [], ["self"]
        for field in plan.fields:
            given, taken = self.given(field.value), self.taken(field.value)
            if field.function_offset is not None or any(field.name == each.user_data for each in plan.fields):
                given, taken = "Any", "object"
            given = "Any" if field.user_data else given
            params.append(f"{field.name}: {taken} = ...")
            if not field.name.startswith("__"):  # a class would mangle that
                members.append(f"@property\ndef {field.name}(self) -> {given}: ...")
                members.append(f"@{field.name}.setter\ndef {field.name}(self, value: {taken}) -> None: ...")
            members += [
                f"def get_{field.name}(self, i: int) -> {given}: ...",
                f"def set_{field.name}(self, i: int, value: {taken}) -> None: ...",
            ]
        params += self.keywords
        if name == "dim3":
            # Type checkers know the length only of a tuple, and they need it to accept `(f, *grid, *block, ...)`.
            yield f"class {name}({self.bases}.Struct, tuple[int, int, int]):  # type: ignore[misc]"
            members.append(f"def __new__(cls, *values: Any, **named: Any) -> {name}: ...")
        else:
            yield f"class {name}({self.bases}.Struct):"
        yield literal(self.docs.record(plan), "    ")
        yield textwrap.indent("\n".join([f"def __init__({', '.join(params)}) -> None: ...", *members]), "    ")

    def own_class(self, c_name: str) -> str:
        return self.class_name(self.plan.module, self.plan.values.class_name(c_name))

    def declaration(self, each: model.Declaration) -> Iterator[str]:
        values = self.plan.values
        if isinstance(each, model.Enum):
            name = self.own_class(each.name)
            yield documented(f"class {name}(_enums.Enum)", self.docs.enum(each.name))
            yield from (f"    {member} = {value}" for member, value in names.members(self.plan, each).items())
            yield from (f"{member}: Final = {name}.{member}" for member in each.members)
        elif isinstance(each, model.Callback):
            yield documented(f"class {each.name}({self.bases}.Pointer)", self.docs.callback(each.name))
        elif isinstance(each, model.Constant):
            value = values.of(each.type)
            plain = "builtins.bytes" if isinstance(each.value, str) else type(each.value).__name__
            typed = value.kind in ("enum", "handle") and each.value
            yield f"{each.name}: Final[{self.class_name(value.module, value.name) if typed else plain}]"
        elif isinstance(each, model.Initializer):
            yield f"{each.name}: {self.given(values.of(each.type))}"
        elif isinstance(each, model.Constructor):
            params = ", ".join(f"{python_name(p.name)}: {self.taken(values.of(p.type))}" for p in each.params)
            head = f"def {each.name}({params}) -> {self.given(values.of(each.result))}"
            yield documented(head, self.docs.constructor(each))

    def reference(self, name: str, target: names.Reference) -> str:
        if name == target.name and target.module != self.plan.module:
            return f"from {target.module} import {name} as {name}"
        if target.module == self.plan.module and name == self.class_name(target.module, target.name):
            return f"{target.name}: TypeAlias = {name}"
        scope = self.plan.scope
        kind = ": TypeAlias"
        if target.name in scope.members:
            kind = ": Final"
        elif target.name in scope.functions:
            kind = ""
        return f"{name}{kind} = {self.name(target.module, target.name)}"

    def body(self) -> Iterator[str]:
        plan = self.plan
        for each in plan.scope.declarations:
            yield from self.declaration(each)
        for name in plan.handles:
            yield documented(f"class {self.own_class(name)}({self.bases}.Handle)", self.docs.handle(name))
            if plan.values.note(name).stream:
                yield "    def __cuda_stream__(self) -> tuple[int, int]: ..."
        for name, record in plan.records.items():
            yield from self.record(self.own_class(name), record)
        for name, function in plan.functions.items():
            yield from self.function(function, self.docs.function(name))
        references = dict(names.references(plan))
        borrowed = {name: target for name, target in names.borrowed(plan) if name not in references}
        yield from (self.reference(name, target) for name, target in (references | borrowed).items())
        yield from (f"import {module} as {name}" for name, module in plan.values.notes.modules.items())

    def text(self, public: list[str]) -> str:
        body = list(self.body())
        imports = [f"import {module} as _{module.replace('.', '_')}" for module in sorted(self.imports)]
        return "\n".join([literal(self.docs.module()), self.head, *imports, "", f"__all__ = {public!r}", "", *body, ""])


C_LAYER = """# Generated: do not edit. The rest of this module is for `cimport`.

from hip._loader.library import Library

__test__: dict[str, str]
DLL: bytes | str
_library: Library
"""
