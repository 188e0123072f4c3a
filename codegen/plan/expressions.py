"""Compiling the expressions of annotations, for one function, into the trees that the call path evaluates."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from codegen.description import ctype, model
from codegen.description.ctype import CType, Pointer
from codegen.errors import GenerationError
from codegen.plan.schema import Expression
from codegen.plan.values import Values

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/"}
_COMPARISONS = {ast.Eq: "==", ast.Lt: "<"}
_OPERAND_COUNTS = {"max": 2, "min": 2, "span": 3, "batches": 3}

Bindings = dict[str, ast.expr]  # what a shape's parameters stand for


class Misfit(Exception):
    """The annotation names something that this description lacks."""


@dataclass(frozen=True)
class Place:
    """A parameter, or a field within the struct that a parameter holds or points to."""

    slot: int
    type: CType
    offset: int | None = None


@cache
def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(f"({text})", mode="eval").body
    except SyntaxError as error:
        raise GenerationError(f"{text!r} is no expression: {error.msg}") from None


def _substituted(node: ast.expr, bindings: Bindings) -> ast.expr:
    """A shape's body with the arguments in the place of its parameters."""
    if isinstance(node, ast.Name):
        return bindings.get(node.id, node)
    changes = {}
    for name, child in ast.iter_fields(node):
        if isinstance(child, list):
            child = [_substituted(each, bindings) if isinstance(each, ast.expr) else each for each in child]
        elif isinstance(child, ast.expr) and name != "func":
            child = _substituted(child, bindings)
        changes[name] = child
    return type(node)(**changes)


@cache
def _expanded(call: ast.Call, head: str, body: str) -> ast.expr:
    shape = _parse(head)
    assert isinstance(shape, ast.Call)
    if len(shape.args) != len(call.args):
        raise GenerationError(f"the shape {head} is given {len(call.args)} arguments")
    return _substituted(_parse(body), dict(zip(map(_path, shape.args), call.args, strict=True)))


@cache
def _path(node: ast.expr) -> str:
    return ast.unparse(node)


def _map_types(tree: Expression, number: Callable[[CType | None], int]) -> Expression:
    """Replaces each C type with a number. None is the type of a case that a table lacks."""
    if isinstance(tree, list):
        return [_map_types(each, number) for each in tree]
    return number(tree) if tree is None or isinstance(tree, CType) else tree


def may_be_unknown(tree: Expression) -> bool:
    """Whether it depends on a table, which may lack the type, or on what a handle remembers, which may be nothing."""
    return isinstance(tree, list) and (tree[:1] in (["table"], ["recall"]) or any(map(may_be_unknown, tree)))


def product(first: Expression, second: Expression) -> Expression:
    if not isinstance(first, list) and not isinstance(second, list):
        return first * second
    if first == 1:
        return second
    return first if second == 1 else ["*", first, second]


class Compiler:
    def __init__(self, values: Values, function: model.Function, within: str = "") -> None:
        """With `within`, names are those of the fields of that parameter or nested struct."""
        self.values, self.scope, self.function, self.within = values, values.scope, function, within

    def inside(self, name: str) -> Compiler:
        return Compiler(self.values, self.function, f"{self.within}.{name}" if self.within else name)

    def report(self, name: str, error: Misfit) -> None:
        self.values.notes.problems.append(f"{self.function.name}, {name}: {error}")

    def place(self, path: str) -> Place:
        name, *fields = (f"{self.within}.{path}" if self.within else path).split(".")
        slots = {param.name: slot for slot, param in enumerate(self.function.params)}
        if name not in slots:
            raise Misfit(f"there is no parameter {name!r}")
        place = Place(slots[name], self.function.params[slots[name]].type)
        for part in fields:
            holder = self.scope.resolve(place.type)
            if isinstance(holder, Pointer) and place.offset is None:
                holder = holder.to
            record = self.scope.declaration(holder)
            members = {f.name: f for f in self.scope.flat_fields(record)} if isinstance(record, model.Record) else {}
            if part not in members:
                raise Misfit(f"{name} has no field {part!r}")
            place = Place(place.slot, members[part].type, (place.offset or 0) + members[part].offset)
        return place

    def compile(self, text: str) -> Expression:
        return self._tree(_parse(text))

    def compile_types(self, text: str, number: Callable[[CType | None], int]) -> Expression:
        """Compiles an expression whose value is a C type, with `number` of each type in the type's place."""
        return _map_types(self.compile(text), number)

    def size_of(self, text: str) -> Expression:
        return self.compile_types(text, self._size)

    def _size(self, type_: CType | None) -> int:
        return self.scope.sizeof(type_) if type_ else 0

    def _code(self, type_: CType, name: str) -> str:
        code = self.values.of(type_).code
        if code[:1] not in ("i", "u"):
            raise Misfit(f"{name} is no integer")
        return code

    def _read(self, place: Place, code: str) -> Expression:
        return ["argument", place.slot, code] if place.offset is None else ["pointee", place.slot, code, place.offset]

    def _name(self, path: str) -> Expression:
        if path in self.scope.members:
            return self.scope.members[path].members[path]
        place = self.place(path)
        return self._read(place, self._code(place.type, path))

    def _type(self, spelling: str) -> CType:
        type_ = ctype.parse(spelling)
        if not self._is_known(type_):
            raise Misfit(f"there is no type {ctype.base(type_).name!r}")
        return type_

    def _is_known(self, type_: CType) -> bool:
        name = ctype.base(type_).name
        return name == "void" or name in ctype.NUMBERS or name in self.scope.types

    def _table(self, name: str, key: ast.expr) -> Expression:
        """A parameter's own enum chooses among the table's rows, since one table may serve several enums."""
        table, members = self.values.notes.tables[name], self.scope.members
        if isinstance(key, ast.Name | ast.Attribute):
            enum = self.scope.declaration(self.place(_path(key)).type)
            if not isinstance(enum, model.Enum):
                raise Misfit(f"{_path(key)} is no enum")
            numbers = {member: number for member, number in enum.members.items() if member in table}
        else:
            numbers = {member: members[member].members[member] for member in table if member in members}
        types = {number: ctype.parse(table[member]) for member, number in numbers.items()}
        return ["table", self._tree(key), [[k, type_] for k, type_ in types.items() if self._is_known(type_)], None]

    def _pointee(self, operation: str, pointer: ast.expr, spelling: ast.expr | None = None) -> Expression:
        place = self.place(_path(pointer))
        resolved = self.scope.resolve(place.type)
        if not isinstance(resolved, Pointer):
            raise Misfit(f"{_path(pointer)} is no pointer")
        return [operation, place.slot, self._code(self._tree(spelling) if spelling else resolved.to, _path(pointer))]

    def _element_size(self, pointer: ast.expr) -> int:
        resolved = self.scope.resolve(self.place(_path(pointer)).type)
        if not isinstance(resolved, Pointer):
            raise Misfit(f"{_path(pointer)} is no pointer")
        return self.scope.sizeof(resolved.to) or 1

    def _ask(self, function: ast.expr, handle: ast.expr, index: ast.expr | None = None) -> Expression:
        if _path(function) not in self.scope.functions:
            raise Misfit(f"there is no function {_path(function)!r}")
        return ["ask", _path(function), self.place(_path(handle)).slot, self._tree(index) if index else 0]

    def _recall(self, handle: ast.expr, fact: ast.expr, default: ast.expr | None = None) -> Expression:
        place = self.place(_path(handle))
        table = self.values.table(self.values.of(place.type))
        return ["recall", table, _path(fact), self._read(place, "u8"), self._tree(default) if default else 0]

    def _call(self, name: str, call: ast.Call) -> Expression:
        nodes = call.args
        rocm_version = ["rocm", f"hip.c{self.values.library_name}"]
        match name:
            case "value":
                return self._pointee("pointee", *nodes)
            case "item":
                return self._pointee("element", *nodes)
            case "reach":
                return [name, *(self._pointee("pointee", each) for each in nodes[:2]), self._tree(nodes[2])]
            case "address":
                return self._read(self.place(_path(*nodes)), "u8")
            case "ask":
                return self._ask(*nodes)
            case "recall":
                return self._recall(*nodes)
            case "size":
                return _map_types(self._tree(*nodes), self._size)
            case "element_size":
                return self._element_size(*nodes)
            case "on_rocm":
                return ["<", 0, rocm_version]
            case "before":
                major, minor = map(self._tree, nodes)
                return ["*", ["<", 0, rocm_version], ["<", rocm_version, 100 * major + minor]]
        if name in self.values.notes.tables:
            return self._table(name, *nodes)
        if _OPERAND_COUNTS.get(name) == len(nodes):
            return [name, *map(self._tree, nodes)]
        for head, body in self.values.notes.shapes.items():
            if head.partition("(")[0] == name:
                return self._tree(_expanded(call, head, body))
        raise GenerationError(f"there is no shape {name}() of {len(nodes)} arguments")

    def _first(self, choices: list[ast.expr]) -> Expression:
        """`a or b` is the first of them that fits, for a family whose members name one thing differently."""
        try:
            return self._tree(choices[0])
        except Misfit:
            if len(choices) == 1:
                raise
        return self._first(choices[1:])

    def _tree(self, node: ast.expr) -> Expression:
        match node:
            case ast.Constant(value=int() as number):
                return number
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int() as number)):
                return -number
            case ast.Constant(value=str() as spelling):
                return self._type(spelling)
            case ast.Name() | ast.Attribute():
                return self._name(_path(node))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return [_OPERATORS[type(operator)], self._tree(left), self._tree(right)]
            case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
                return [_COMPARISONS[type(operator)], self._tree(left), self._tree(right)]
            case ast.IfExp(test, body, orelse):
                return ["if", *map(self._tree, (test, body, orelse))]
            case ast.BoolOp(ast.Or(), choices):
                return self._first(choices)
            case ast.Call(ast.Name(id=name), _, []):
                return self._call(name, node)
        raise GenerationError(f"{ast.unparse(node)!r} is not allowed in a size")
