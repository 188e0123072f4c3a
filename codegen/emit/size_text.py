"""A function's bounds checks in words, written from their compiled expressions with the function's own names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from codegen.description import ctype, model
from codegen.plan.functions import FunctionPlan
from codegen.plan.schema import Check, Expression

_MOST_CASES = 4
_SUM, _PRODUCT, _ATOM = range(3)  # How tightly a piece of a formula binds.
_READERS = ("argument", "pointee", "element")
_LEAVES = (*_READERS, "table", "ask", "recall", "reach", "rocm")


class _NoFormula(Exception):
    """The size depends on something that a formula of the arguments cannot show."""


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _has_operands(tree: Expression) -> bool:
    return isinstance(tree, list) and tree[0] not in _LEAVES


def _simplified(tree: Expression) -> Expression:
    """Writes out the spans, and drops what matters only for a size that is negative or 0."""
    if not _has_operands(tree):
        return tree
    match [tree[0], *map(_simplified, tree[1:])]:
        case ["if", int() as holds, first, second]:
            return first if holds else second
        case ["span" | "batches", 0, _, _] | ["span" | "batches", _, _, 0]:
            return 0
        case ["span", count, step, 1]:
            return _simplified(["+", ["*", ["-", count, 1], ["abs", step]], 1])
        case ["span" | "batches", count, step, last]:
            return _simplified(["+", ["*", ["-", count, 1], step], last])
        case ["+" | "-" | "max", kept, 0] | ["+", 0, kept] | ["*", kept, 1] | ["*", 1, kept]:
            return kept
        case ["*", _, 0] | ["*", 0, _] | ["min", 0, 0]:
            return 0
        case ["-", first, second] if first == second:
            return 0
        case other:
            return other


def _first_condition(tree: Expression) -> Expression:
    if not _has_operands(tree):
        return None
    if tree[0] == "if":
        return tree[1]
    return next((found for each in tree[1:] if (found := _first_condition(each)) is not None), None)


def _assuming(tree: Expression, condition: Expression, holds: bool) -> Expression:
    if not _has_operands(tree):
        return tree
    if tree[0] == "if" and tree[1] == condition:
        return _assuming(tree[2] if holds else tree[3], condition, holds)
    return [tree[0], *(_assuming(each, condition, holds) for each in tree[1:])]


def _slots(tree: Expression) -> Iterator[int]:
    """The arguments that an expression reads."""
    if not isinstance(tree, list) or not tree:
        return
    if tree[0] in _READERS:
        yield tree[1]
    elif tree[0] == "ask":
        yield tree[2]
    else:
        for each in tree[1:]:
            yield from _slots(each)


class SizeText:
    def __init__(self, plan: FunctionPlan, scope: model.Description) -> None:
        self.plan, self.scope = plan, scope

    def _name(self, slot: int) -> str:
        return self.plan.params[slot].name

    def _formula(self, tree: Expression, binding: int = _SUM) -> str:
        """A Python expression, in parentheses if it binds less tightly than `binding`."""
        match tree:
            case int():
                return str(tree)
            case ["argument" | "pointee", slot, _]:
                return self._name(slot)
            case ["element", slot, _]:
                return f"{self._name(slot)}[i]"
            case ["ask", function, slot, 0]:
                return f"{function}({self._name(slot)})"
            case ["min" | "max" | "abs" as function, *operands]:
                return f"{function}({', '.join(map(self._formula, operands))})"
            case ["+", first, second]:
                text, own = f"{self._formula(first)} + {self._formula(second)}", _SUM
            case ["-", first, second]:
                text, own = f"{self._formula(first)} - {self._formula(second, _PRODUCT)}", _SUM
            case ["*", first, second]:
                text, own = f"{self._formula(first, _PRODUCT)} * {self._formula(second, _PRODUCT)}", _PRODUCT
            case ["/", first, second]:
                # A quotient is rounded down, so as a factor it needs parentheses, as a sum does.
                text, own = f"{self._formula(first, _PRODUCT)} // {self._formula(second, _ATOM)}", _SUM
            case _:
                raise _NoFormula
        return f"({text})" if own < binding else text

    def _value(self, slot: int, number: int) -> str:
        """How a program writes this value of an argument."""
        enum = self.scope.declaration(self.plan.function.params[slot].type)
        if isinstance(enum, model.Enum) and number in enum.members.values():
            return f"`{next(name for name, value in enum.members.items() if value == number)}`"
        if self.plan.params[slot].value.code == "i1" and chr(number).isalpha():
            return f"`ord({chr(number)!r})`"
        return str(number)

    def _condition(self, tree: Expression) -> str:
        match tree:
            case ["==", ["argument", slot, _], int() as number]:
                return f"`{self._name(slot)}` is {self._value(slot, number)}"
            case ["==", first, second]:
                return f"`{self._formula(first)}` equals `{self._formula(second)}`"
            case ["argument", slot, _]:
                return f"`{self._name(slot)}` is not {self._value(slot, 0)}"
            case ["<", 0, ["rocm", _]]:
                return "the back end is ROCm"
            case ["*", ["<", 0, ["rocm", _]], ["<", ["rocm", _], version]]:
                return f"the back end is a ROCm before {version // 100}.{version % 100}"
        raise _NoFormula

    def _is_size(self, tree: Expression) -> bool:
        return isinstance(tree, list) and tree[0] == "argument" and self.plan.params[tree[1]].how == "integer"

    def _cases(self, tree: Expression) -> list[tuple[list[Expression], Expression]]:
        """Each size with the conditions for it. As with `if` and `elif`, the first whose conditions hold applies."""
        condition = _first_condition(tree)
        if condition is None:
            return [([], _simplified(tree))]
        if isinstance(condition, int):
            return self._cases(_assuming(tree, condition, bool(condition)))
        met, unmet = (self._cases(_assuming(tree, condition, holds)) for holds in (True, False))
        if met == unmet or (self._is_size(condition) and unmet == [([], 0)]):
            return met
        return [*(([condition, *others], size) for others, size in met), *unmet]

    def _amount(self, size: Expression, item_size: int) -> str:
        """`size` counts bytes. It is stated in elements if it is a multiple of their size."""
        match size:
            case 0:
                return "nothing"
            case int() if item_size > 1 and size % item_size == 0:
                return "1 element" if size == item_size else f"{size // item_size} elements"
            case int():
                return f"{size} bytes"
            case ["*", count, ["table", ["argument", slot, _], *_]]:
                return f"`{self._formula(count)}` elements of the type that `{self._name(slot)}` selects"
            case ["*", count, factor] if factor == item_size:
                return f"`{self._formula(count)}` elements"
        return f"`{self._formula(size)}` bytes"

    def _amounts(self, size: Expression, item_size: int) -> str:
        cases = self._cases(size)
        if len(cases) > _MOST_CASES:
            raise _NoFormula
        *conditional, (_, otherwise) = cases
        parts = [
            f"{self._amount(each, item_size)} if {' and '.join(map(self._condition, conditions))}"
            for conditions, each in conditional
        ]
        if otherwise != 0 or not parts:
            parts.append(self._amount(otherwise, item_size))
        return "; otherwise ".join(parts)

    def _sentence(self, check: Check) -> str:
        pointer = self.scope.resolve(self.plan.function.params[check.slot].type)
        item_size = self.scope.sizeof(pointer.to) if isinstance(pointer, ctype.Pointer) and not check.each else 0
        is_one_value = check.bytes in (0, item_size or 1) or (
            isinstance(check.bytes, list) and check.bytes[0] == "table"
        )
        if is_one_value or self.plan.params[check.slot].how == "scalar":
            return ""
        try:
            amounts = self._amounts(check.bytes, item_size)
        except _NoFormula:
            read = [f"`{self._name(slot)}`" for slot in sorted(set(_slots(check.bytes)))]
            return f"The size that it needs follows from {listed(read)}, and is checked."
        return f"{'Item `i`' if check.each else 'It'} must hold at least {amounts}."

    def of(self, slot: int) -> str:
        """What is checked of one argument, in whole sentences."""
        checks = [each for each in self.plan.checks if each.slot == slot]
        # The length of a list comes before the sizes of its items.
        sentences = [self._sentence(check) for check in sorted(checks, key=lambda check: check.each) if not check.path]
        name = self._name(slot)
        paths = dict.fromkeys(each.path.removeprefix(f"{name}.") for each in checks if each.path)
        if fields := [f"`{name}.{path}`" for path in paths]:
            shown = listed(fields) if len(fields) <= _MOST_CASES else "its pointer fields"
            sentences.append(f"The size of the memory at {shown} is checked.")
        return " ".join(filter(None, sentences))
