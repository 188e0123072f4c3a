"""A C function and its annotations to its Python form."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field

from codegen.description import ctype, model
from codegen.description.ctype import CType, Pointer
from codegen.errors import GenerationError
from codegen.names import python_name
from codegen.plan.annotations import FunctionNotes, Note
from codegen.plan.expressions import Compiler, Misfit, Tree, map_types, product
from codegen.plan.values import Value, Values

MAX_PARAMS = 48  # the runtime's limit
_OUTPUTS = ("result", "optional")


@dataclass(frozen=True)
class ParamPlan:
    name: str
    slot: int
    value: Value
    how: str  # one of the runtime's kinds of parameter
    need: str = "required"  # or "defaulted", "optional", "result"
    default: int | float | None = None
    note: Note = field(default_factory=Note)
    null: bool = True
    written: bool = False
    types: tuple[Value, ...] = ()  # the choices for a `void *`
    settings: dict[str, Tree] = field(default_factory=dict)  # what else its kind needs

    @property
    def is_output(self) -> bool:
        return self.need in _OUTPUTS or self.how == "inout"


@dataclass(frozen=True)
class FunctionPlan:
    function: model.Function
    params: tuple[ParamPlan, ...]
    checks: tuple[dict[str, Tree], ...]
    returns: Value | None
    status: Value | None  # the enum that leads the tuple
    notes: FunctionNotes

    @property
    def undecided(self) -> list[str]:
        """Pointers that might be results, and stay arguments because no rule speaks of them."""
        return [each.name for each in self.params if each.written and each.note == Note()]


class _Planner:
    def __init__(self, function: model.Function, values: Values) -> None:
        self.function, self.values, self.scope = function, values, values.scope
        self.notes = values.notes.functions.get(function.name, FunctionNotes())
        self.compiler = Compiler(values, function)
        self.checks: list[dict[str, Tree]] = []

    def misfit(self, name: str, error: Misfit) -> None:
        self.values.notes.problems.append(f"{self.function.name}, {name}: {error}")

    def param(self, slot: int, param: model.Param) -> ParamPlan:
        value, note = self.values.of(param.type), self.notes.params.get(param.name, Note())
        default = param.default or None if isinstance(self.scope.resolve(param.type), Pointer) else param.default
        need = "required" if param.default is None else "defaulted"
        plain = ParamPlan(python_name(param.name), slot, value, "value", need, default)
        if isinstance(self.scope.declaration(param.type), model.Record):
            return dataclasses.replace(plain, how="struct")
        if value.kind == "number":
            return dataclasses.replace(plain, how="value" if value.code[0] == "f" else "integer")
        if value.kind in ("handle", "string"):
            usual = value.kind == "handle" and self.values.note(value.name).null
            null = (usual or need == "defaulted") if note.null is None else note.null
            return dataclasses.replace(plain, null=null, note=note)
        if value.kind != "pointer":
            return plain
        try:
            return self.pointer(plain, param, note)
        except Misfit as error:
            self.misfit(param.name, error)
            return self.pointer(plain, param, Note(role="in" if note.role == "in" else ""))

    def item_size(self, target: CType, note: Note) -> Tree:
        if not note.type:
            return self.scope.sizeof(target) or 1
        return map_types(self.compiler.compile(note.type), lambda each: self.scope.sizeof(each) if each else 0)

    def choices(self, note: Note) -> tuple[tuple[Value, ...], Tree]:
        found: dict[Value, int] = {}
        tree = self.compiler.compile(note.type)

        def index(type_: CType | None) -> int:
            # An array only gives the size of a type that no Python number converts to.
            if type_ is None or type_ == ctype.VOID or isinstance(type_, ctype.Array):
                return -1
            return found.setdefault(self.values.of(type_), len(found))

        which = map_types(tree, index)
        return tuple(found), which

    def pointer(self, plain: ParamPlan, param: model.Param, note: Note) -> ParamPlan:
        pointer = self.scope.resolve(param.type)
        assert isinstance(pointer, Pointer)
        if note.role.startswith("kernel"):
            return self.kernel_arguments(plain, note)
        output = note.role in (*_OUTPUTS, "inout")
        host = output or plain.value.host if note.host is None else note.host
        required = note.role == "scalar" or (host and not output and plain.need == "required")
        plan = dataclasses.replace(
            plain,
            how="pointer",
            value=dataclasses.replace(plain.value, host=host),
            note=note,
            null=not required if note.null is None else note.null,
            written=output or note.role == "out" or (not note.role and not self.scope.resolve(pointer.to).const),
        )
        if note.type and (output or note.role == "scalar"):
            types, which = self.choices(note)
            plan = dataclasses.replace(plan, types=types, settings={"which": which})
        if note.role == "scalar":
            mode = {"on_device": self.compiler.compile(note.on_device)} if note.on_device else {}
            plan = dataclasses.replace(plan, how="scalar", settings=plan.settings | mode)
        elif output:
            plan = self.output(plan, note)
        single = output or not plan.null or (host and plan.value.item is not None)
        if note.role not in ("result", "inout") and (note.count or single):
            count = self.compiler.compile(note.count) if note.count else 1
            self.checks.append({"slot": plan.slot, "bytes": product(count, self.item_size(pointer.to, note))})
        return plan

    def output(self, plan: ParamPlan, note: Note) -> ParamPlan:
        how, settings, value = "out", dict(plan.settings), plan.value
        if value.item is None and not plan.types:
            raise Misfit("a result needs a type")
        if note.role == "inout":
            return dataclasses.replace(plan, how="inout")
        if note.count:
            how = "list out"
            settings |= {"count": self.compiler.compile(note.count), "form": note.form or "list"}
            settings |= {"size": self.compiler.compile(note.size)} if note.size else {}
        elif note.size or note.space:
            how = "memory out"
            settings |= {"size": self.compiler.compile(note.size) if note.size else -1}
            settings |= {"space": note.space} if note.space else {}
        elif note.form == "text":
            value = dataclasses.replace(value, item=Value("string"))
        return dataclasses.replace(plan, how=how, need=note.role, value=value, settings=settings)

    def kernel_arguments(self, plain: ParamPlan, note: Note) -> ParamPlan:
        kernels = [slot for slot, each in enumerate(self.function.params) if each.name in note.kernel.split("|")]
        if not kernels:
            raise Misfit(f"there is no parameter {note.kernel!r}")
        settings: dict[str, Tree] = {"function_slot": kernels[0], "as_extra": note.role == "kernel_extra"}
        for name, other in self.notes.params.items():
            if other.role.startswith("kernel") and other.role != note.role:
                settings["other_slot"] = self.compiler.place(name).slot
        return dataclasses.replace(plain, how="kernel arguments", note=note, settings=settings)

    def field_notes(self, params: tuple[ParamPlan, ...]) -> Iterator[tuple[Compiler, str, Note]]:
        yield from ((self.compiler, path, note) for path, note in self.notes.params.items() if "." in path)
        for param, plan in zip(self.function.params, params, strict=True):
            type_ = self.scope.resolve(param.type)
            record = self.scope.declaration(type_.to if isinstance(type_, Pointer) else type_)
            if record and not plan.is_output and plan.note.role != "out" and not plan.note.count:
                inside = Compiler(self.values, self.function, param.name)
                yield from ((inside, *each) for each in self.values.notes.structs.get(record.name, {}).items())

    def check_field(self, compiler: Compiler, path: str, note: Note) -> None:
        place = compiler.place(path)
        pointer = self.scope.resolve(place.type)
        assert isinstance(pointer, Pointer)
        size = product(compiler.compile(note.count), self.scope.sizeof(pointer.to) or 1)
        self.checks.append(
            {"slot": place.slot, "field": place.offset, "path": path, "bytes": size, "written": note.role == "out"}
        )

    def plan(self, status: Value | None, always_status: bool) -> FunctionPlan:
        if len(self.function.params) > MAX_PARAMS:
            raise GenerationError(f"{self.function.name} has more than the limit of {MAX_PARAMS} parameters")
        params = tuple(self.param(slot, each) for slot, each in enumerate(self.function.params))
        for compiler, path, note in self.field_notes(params):
            try:
                if note.count:
                    self.check_field(compiler, path, note)
            except Misfit as error:
                self.misfit(path, error)
        returns = None if self.function.result == ctype.VOID else self.values.of(self.function.result)
        leads = status if always_status or returns == status else None
        return FunctionPlan(self.function, params, tuple(self.checks), returns, leads, self.notes)


def plan_function(function: model.Function, values: Values, status: Value | None, always_status: bool) -> FunctionPlan:
    """With `always_status`, a function that returns none is given success in front of its value."""
    return _Planner(function, values).plan(status, always_status)
