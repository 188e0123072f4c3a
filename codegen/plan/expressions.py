"""The size expressions of annotations, checked against a function and turned into trees that the runtime evaluates."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from codegen.description import ctype, model
from codegen.description.ctype import CType, Named, Pointer
from codegen.errors import GenerationError
from codegen.plan.values import Values

Tree = Any  # a number, a C type, or a list that starts with an operation's name
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/"}
_BUILT_IN = {"max": 2, "min": 2, "span": 3}


class Misfit(Exception):
    """The annotation names something that this description lacks."""


@dataclass(frozen=True)
class Place:
    """A parameter, or a field within the struct that one holds or points to."""

    slot: int
    type: CType
    offset: int | None = None


@cache
def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(f"({text})", mode="eval").body
    except SyntaxError as error:
        raise GenerationError(f"{text!r} is no expression: {error.msg}") from None


def map_types(tree: Tree, number: Callable[[CType | None], int]) -> Tree:
    """Puts a number in the place of each C type; None is the type of a case that a table lacks."""
    if isinstance(tree, list):
        return [map_types(each, number) for each in tree]
    return number(tree) if tree is None or isinstance(tree, CType) else tree


def product(first: Tree, second: Tree) -> Tree:
    if not isinstance(first, list) and not isinstance(second, list):
        return first * second
    return second if first == 1 else first if second == 1 else ["*", first, second]


class Compiler:
    def __init__(self, values: Values, function: model.Function, within: str = "") -> None:
        """With `within`, names are the fields of that parameter."""
        self.values, self.scope, self.function, self.within = values, values.scope, function, within

    def place(self, path: str) -> Place:
        name, *fields = (f"{self.within}.{path}" if self.within else path).split(".")
        slots = {param.name: slot for slot, param in enumerate(self.function.params)}
        if name not in slots:
            raise Misfit(f"there is no parameter {name!r}")
        place = Place(slots[name], self.function.params[slots[name]].type)
        for part in fields:
            holder = self.scope.resolve(place.type)
            record = self.scope.declaration(
                holder.to if isinstance(holder, Pointer) and place.offset is None else holder
            )
            members = {f.name: f for f in self.scope.flat_fields(record)} if isinstance(record, model.Record) else {}
            if part not in members:
                raise Misfit(f"{name} has no field {part!r}")
            place = Place(place.slot, members[part].type, (place.offset or 0) + members[part].offset)
        return place

    def compile(self, text: str) -> Tree:
        return self._tree(_parse(text), {})

    def _code(self, type_: CType, name: str) -> str:
        code = self.values.of(type_).code
        if code[:1] not in ("i", "u"):
            raise Misfit(f"{name} is no integer")
        return code

    def _name(self, path: str) -> Tree:
        if path in self.scope.members:
            return self.scope.members[path].members[path]
        place = self.place(path)
        code = self._code(place.type, path)
        return ["argument", place.slot, code] if place.offset is None else ["pointee", place.slot, code, place.offset]

    def _type(self, spelling: str) -> CType:
        type_ = ctype.parse(spelling)
        if (name := ctype.base(type_).name) not in (*ctype.NUMBERS, "void") and name not in self.scope.types:
            raise Misfit(f"there is no type {name!r}")
        return type_

    def _table(self, name: str, path: str) -> Tree:
        enum, table = self.scope.declaration(self.place(path).type), self.values.notes.tables[name]
        if not isinstance(enum, model.Enum):
            raise Misfit(f"{path} is no enum")
        known = (*ctype.NUMBERS, "void", *self.scope.types)
        types = {value: ctype.parse(table[member]) for member, value in enum.members.items() if member in table}
        return ["table", self._name(path), [[k, t] for k, t in types.items() if ctype.base(t).name in known], None]

    def _call(self, name: str, nodes: list[ast.expr], bound: dict[str, Tree]) -> Tree:
        paths = [ast.unparse(node) for node in nodes]
        if name == "value":
            place = self.place(*paths)
            target = self.scope.resolve(place.type)
            return [
                "pointee",
                place.slot,
                self._code(target.to if isinstance(target, Pointer) else Named("float"), name),
            ]
        if name == "reach":
            return [name, *(self._call("value", [each], bound) for each in nodes[:2]), self._tree(nodes[2], bound)]
        if name == "ask":
            if paths[0] not in self.scope.functions:
                raise Misfit(f"there is no function {paths[0]!r}")
            return ["ask", paths[0], self.place(paths[1]).slot]
        if name in self.values.notes.tables:
            return self._table(name, *paths)
        operands = [self._tree(node, bound) for node in nodes]
        if _BUILT_IN.get(name) == len(operands):
            return [name, *operands]
        for head, body in self.values.notes.shapes.items():
            params = head.replace("(", " ").replace(",", " ").replace(")", " ").split()
            if params[0] == name and len(params) - 1 == len(operands):
                return self._tree(_parse(body), dict(zip(params[1:], operands, strict=True)))
        raise GenerationError(f"there is no shape {name}() of {len(operands)} arguments")

    def _first(self, choices: list[ast.expr], bound: dict[str, Tree]) -> Tree:
        """`a or b` is the first of them that fits, for a family whose members name one thing differently."""
        try:
            return self._tree(choices[0], bound)
        except Misfit:
            if len(choices) == 1:
                raise
        return self._first(choices[1:], bound)

    def _tree(self, node: ast.expr, bound: dict[str, Tree]) -> Tree:
        match node:
            case ast.Constant(value=int() as number):
                return number
            case ast.Constant(value=str() as spelling):
                return self._type(spelling)
            case ast.Name(id=name) if name in bound:
                return bound[name]
            case ast.Name() | ast.Attribute():
                return self._name(ast.unparse(node))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return [_OPERATORS[type(operator)], self._tree(left, bound), self._tree(right, bound)]
            case ast.IfExp(test, body, orelse):
                return ["if", *(self._tree(each, bound) for each in (test, body, orelse))]
            case ast.Compare(left, [ast.Eq()], [right]):
                return ["==", self._tree(left, bound), self._tree(right, bound)]
            case ast.BoolOp(ast.Or(), choices):
                return self._first(choices, bound)
            case ast.Call(ast.Name(id=name), operands, []):
                return self._call(name, operands, bound)
        raise GenerationError(f"{ast.unparse(node)!r} is not allowed in a size")
