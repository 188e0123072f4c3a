"""One HIP function as a call of one CUDA function: what is converted before it, what is passed, and what after."""

from __future__ import annotations

from dataclasses import dataclass, field

from codegen.cuda.hip_on_cuda.routes import Rules
from codegen.cuda.mapping.correspondence import Correspondence
from codegen.cuda.mapping.relations import Enums, Irreconcilable, Pointers, Records, Relation, Scalars
from codegen.description import ctype, model
from codegen.description.ctype import CType
from codegen.emit.c_text import declare, prefixed, prototype

CUDA_PREFIX = "nv_"  # it starts the names of CUDA's types, and of the pointers to its functions


def cuda_type(type_: CType, name: str = "") -> str:
    return declare(type_, name, prefixed(CUDA_PREFIX))


@dataclass
class Call:
    hip: model.Function
    cuda: model.Function
    cuda_library: str
    before: list[str] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)  # by CUDA's parameter
    after: list[str] = field(default_factory=list)  # statements that run if the call succeeded
    result: str = "{}"  # a template that converts CUDA's result to HIP's
    sources: dict[str, str] = field(default_factory=dict)  # the HIP parameter that each of CUDA's comes from
    conversions: list[Enums | Records] = field(default_factory=list)

    def definition(self) -> str:
        arguments = ", ".join(self.arguments[param.name] for param in self.cuda.params)
        result = self.result.format(f"{CUDA_PREFIX}{self.cuda.name}({arguments})")
        ending = [f"TRY({result});", *self.after, "return {};"] if self.after else [f"return {result};"]
        return "\n    ".join([f"{prototype(self.hip, self.hip.symbol)} {{", *self.before, *ending]) + "\n}"


def _pointer(call: Call, name: str, relation: Pointers, use: str | None) -> str:
    if not use or not isinstance(relation.to, Scalars | Enums | Records):
        raise Irreconcilable(f"nothing says how {name} is used")
    is_input = use != "one" or relation.hip.const
    is_output = use == "both" or not is_input
    copy = f"cuda_{name}"
    call.before.append(f"{cuda_type(ctype.with_const(relation.cuda, False), copy)}{{}};")
    if is_input:
        call.before.append(f"if ({name}) CONVERT(*{name}, {copy});")
    if is_output:
        call.after.append(f"if ({name}) CONVERT({copy}, *{name});")
    if not isinstance(relation.to, Scalars):
        call.conversions.append(relation.to)
    return f"{name} ? &{copy} : nullptr"


def _argument(call: Call, param: model.Param, target: CType, relation: Relation, rules: Rules) -> str:
    name = param.name
    if isinstance(relation, Pointers) and not relation.identical:
        return _pointer(call, name, relation, rules.pointer_use(call.hip.name, name))
    if isinstance(relation, Scalars | Pointers) and relation.identical:
        return f"({cuda_type(target)}){name}"
    if isinstance(relation, Enums | Records):
        call.conversions.append(relation)
    call.before.append(f"{cuda_type(target, f'cuda_{name}')}; CONVERT({name}, cuda_{name});")
    return f"cuda_{name}"


def _result(call: Call, relation: Relation, status: str) -> str:
    if isinstance(relation, Enums) and relation.hip.name == status:
        return "status({})"
    if call.before or isinstance(relation, Records) or not relation.identical:
        raise Irreconcilable("it has no status with which to report a failed conversion")
    return f"({declare(call.hip.result)}){{}}"


def reconcile(hip: model.Function, cuda: model.Function, sides: Correspondence, rules: Rules, status: str) -> Call:
    """Raises `Irreconcilable` unless every argument and the result can be converted."""
    route = rules.route(hip.name)
    ours = [param for param in hip.params if param.name not in route.ignored]
    theirs = [param for param in cuda.params if param.name not in route.given]
    if len(ours) != len(theirs):
        raise Irreconcilable(f"it has {len(ours)} parameters for the {len(theirs)} of {cuda.name}")
    call = Call(hip, cuda, sides.cuda.library, arguments=dict(route.given))
    if route.requires:
        call.before.append(f"if (!({route.requires})) return refused(NO_COUNTERPART);")
    if route.before:
        call.before.append(route.before)
    for param, other in zip(ours, theirs, strict=True):
        call.arguments[other.name] = _argument(call, param, other.type, sides.relate(param.type, other.type), rules)
        call.sources[other.name] = param.name
    call.result = _result(call, sides.relate(hip.result, cuda.result), status)
    return call
