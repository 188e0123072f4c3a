"""Planning a C function's Python form from its declaration and its annotations."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from codegen.description import ctype, model
from codegen.description.ctype import CType, Pointer
from codegen.names import python_name
from codegen.plan import effects, field_checks
from codegen.plan.annotations import FunctionNotes, Note
from codegen.plan.expressions import Compiler, Misfit, may_be_unknown, product
from codegen.plan.schema import Check, Effects, Expression, Param, Value
from codegen.plan.values import Values

_RESULT_ROLES = ("result", "optional", "inout")


@dataclass(frozen=True)
class ParamPlan(Param):
    note: Note = field(default_factory=Note)

    @property
    def is_output(self) -> bool:
        return self.need in ("result", "optional") or self.how == "inout"

    @property
    def turn(self) -> int:
        """A parameter that reads other arguments is converted after them, and a list after its length."""
        if self.how == "list out":
            return 2
        return 1 if self.how == "kernel arguments" or self.which is not None or self.on_device is not None else 0


@dataclass(frozen=True)
class FunctionPlan:
    function: model.Function
    params: tuple[ParamPlan, ...]
    checks: tuple[Check, ...]
    effects: tuple[Effects, ...]
    frees_if: Expression
    returns: Value | None
    status: Value | None  # the enum that leads the tuple
    notes: FunctionNotes

    @property
    def undecided(self) -> list[str]:
        """Pointers that might be results, and that stay arguments because no rule speaks of them."""
        return [each.name for each in self.params if each.written and each.note == Note()]


class _Planner:
    def __init__(self, function: model.Function, values: Values) -> None:
        self.function, self.values, self.scope = function, values, values.scope
        self.notes = values.notes.functions.get(function.name, FunctionNotes())
        self.compiler = Compiler(values, function)
        self.checks: list[Check] = []

    def param(self, slot: int, param: model.Param) -> ParamPlan:
        value, note = self.values.of(param.type), self.notes.params.get(param.name, Note())
        default = param.default
        if default == 0 and isinstance(self.scope.resolve(param.type), Pointer):
            default = None
        need = "required" if param.default is None else "defaulted"
        plan = ParamPlan(python_name(param.name), slot, value, "value", need, default)
        if isinstance(self.scope.declaration(param.type), model.Record):
            return replace(plan, how="struct")
        if value.kind == "number":
            return plan if value.code[0] == "f" else replace(plan, how="integer")
        if value.kind == "string" and note.count:
            value = Value("pointer", host=True)  # With a count, a `const char *` is bytes that may include NULs.
            plan = replace(plan, value=value)
        if value.kind in ("handle", "string"):
            null = self.values.note(value.name).null if value.kind == "handle" else not self.notes.annotated
            return replace(plan, null=(null or need == "defaulted") if note.null is None else note.null, note=note)
        if value.kind != "pointer":
            return plan
        try:
            return self.pointer(plan, param, note)
        except Misfit as error:
            self.compiler.report(param.name, error)
            return self.pointer(plan, param, Note(role="in" if note.role == "in" else ""))

    def pointer(self, plan: ParamPlan, param: model.Param, note: Note) -> ParamPlan:
        if note.role.startswith("kernel"):
            return self.kernel_arguments(plan, note)
        pointer = self.scope.resolve(param.type)
        assert isinstance(pointer, Pointer)
        is_result = note.role in _RESULT_ROLES
        host = (is_result or plan.value.host) if note.host is None else note.host
        written = is_result or note.role == "out" or (not note.role and not self.scope.resolve(pointer.to).const)
        plan = replace(
            plan,
            how="pointer",
            value=replace(plan.value, host=host),
            note=note,
            null=self.takes_null(plan, note, host, written),
            written=written,
            frees=bool(note.frees),
            kept=bool(note.kept_by),
            use=_use(plan.value, note),
        )
        if note.type and (is_result or note.role == "scalar" or (written and note.count in ("", "1"))):
            plan = self.typed(plan, note)
        if note.role == "scalar":
            on_device = self.compiler.compile(note.on_device) if note.on_device else None
            plan = replace(plan, how="scalar", on_device=on_device, int_is_number=self.values.int_is_number)
        elif is_result:
            plan = self.result(plan, note)
        return self.checked(plan, pointer.to, note)

    def takes_null(self, plan: ParamPlan, note: Note, host: bool, written: bool) -> bool:
        """Libraries read through most host pointers without a test, so in an annotated function those are required."""
        if note.null is not None:
            return note.null
        if note.role == "scalar":
            return False
        undecided = not self.notes.annotated or (written and note == Note())
        return undecided or not host or note.role in _RESULT_ROLES or plan.need != "required"

    def checked(self, plan: ParamPlan, target: CType, note: Note) -> ParamPlan:
        """Adds the bounds checks. A pointer to one value needs no annotation for that."""
        if note.each:
            self.checks.append(Check(plan.slot, self.compiler.compile(note.each), note.each_written, each=True))
        is_single = plan.is_output or not plan.null or (plan.value.host and plan.value.item is not None)
        if note.role in ("result", "inout") or not (note.bytes or note.count or is_single):
            return plan
        if note.bytes:
            size = self.compiler.compile(note.bytes)
        else:
            item_size = self.compiler.size_of(note.type) if note.type else self.scope.sizeof(target) or 1
            size = product(self.compiler.compile(note.count or "1"), item_size)
        self.checks.append(Check(plan.slot, size, plan.written))
        # A size that cannot be known counts as 0, and a freed array or a handle must not pass for that reason.
        return replace(plan, sized=not may_be_unknown(size))

    def typed(self, plan: ParamPlan, note: Note) -> ParamPlan:
        """Gives a `void *` the types that other arguments can choose for it."""
        found: dict[Value, int] = {}

        def index(type_: CType | None) -> int:
            # An array only gives the size of a type that no Python number converts to.
            if type_ is None or type_ == ctype.VOID or isinstance(type_, ctype.Array):
                return -1
            return found.setdefault(self.values.of(type_), len(found))

        which = self.compiler.compile_types(note.type, index)
        return replace(plan, types=tuple(found), which=which)

    def result(self, plan: ParamPlan, note: Note) -> ParamPlan:
        if plan.value.item is None and not plan.types:
            raise Misfit("a result needs a type")
        if note.role == "inout":
            return replace(plan, how="inout")
        plan = replace(plan, how="out", need=note.role, on_failure=note.on_failure)
        size = self.compiler.compile(note.size) if note.size else None
        if note.filled_later:
            return replace(plan, how="later out", expected=self.compiler.compile(note.filled_later))
        if note.count:
            plan = replace(plan, how="list out", null_if_empty=self.values.empty_result_is_null)
            return replace(plan, count=self.compiler.compile(note.count), form=note.form or "list", size=size)
        if note.size or note.space:
            return replace(plan, how="memory out", size=-1 if size is None else size, space=note.space)
        if note.form == "text":
            return replace(plan, value=replace(plan.value, item=Value("string")))
        return plan

    def kernel_arguments(self, plan: ParamPlan, note: Note) -> ParamPlan:
        kernels = [slot for slot, each in enumerate(self.function.params) if each.name in note.kernel.split("|")]
        if not kernels:
            raise Misfit(f"there is no parameter {note.kernel!r}")
        plan = replace(plan, how="kernel arguments", note=note, function_slot=kernels[0], ignored=note.ignored)
        for name, other in self.notes.params.items():
            if other.role.startswith("kernel") and other.role != note.role:
                plan = replace(plan, other_slot=self.compiler.place(name).slot)
        return replace(plan, as_extra=note.role == "kernel_extra")

    def plan(self, status: Value | None, always_status: bool) -> FunctionPlan:
        params = tuple(self.param(slot, each) for slot, each in enumerate(self.function.params))
        read = [each.slot for each in params if not each.is_output]
        checks = (*self.checks, *field_checks.plan(self.compiler, self.notes, read))
        returns = None if self.function.result == ctype.VOID else self.values.of(self.function.result)
        return FunctionPlan(
            self.function,
            params,
            checks,
            effects.plan(self.compiler, [(each.value, each.note) for each in params]),
            effects.frees_if(self.compiler, [each.note for each in params]),
            returns,
            status if always_status or returns == status else None,
            self.notes,
        )


def _use(value: Value, note: Note) -> str:
    if note.role == "address" or (note.frees and value.item is None):
        return "address"
    return "memory" if value.item is not None or note.role == "out" or note.kept_by else ""


def plan_function(function: model.Function, values: Values, status: Value | None, always_status: bool) -> FunctionPlan:
    """With `always_status`, a function that returns no status has success put in front of its value."""
    return _Planner(function, values).plan(status, always_status)
