"""Arrays that hold no numbers, but give the C++ expression of any one element."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from hip._dnn_model.shapes import broadcast

Indices = list[str]


def flatten(indices: Indices, dims: Sequence[int]) -> str:
    """The row-major place."""
    terms = [f"{index} * {math.prod(dims[axis + 1 :])}LL" for axis, index in enumerate(indices) if dims[axis] > 1]
    return f"({' + '.join(terms)})" if terms else "0"


def unflatten(place: str, dims: Sequence[int]) -> Indices:
    return [
        f"({place} / {math.prod(dims[axis + 1 :])}LL % {dim}LL)" if dim > 1 else "0" for axis, dim in enumerate(dims)
    ]


def literal(number: float) -> str:
    if math.isfinite(number):
        return f"({float(number)!r})"
    if math.isnan(number):
        return "not_a_number()"
    return "infinity()" if number > 0 else "(-infinity())"


def block(statements: str) -> str:
    """Statements that end in a `return`, as an expression."""
    return f"[&]() -> double {{ {statements} }}()"


def fold(function: str, start: float, variable: str, first: str, end: int, step: int, term: str) -> str:
    loop = f"for (long long {variable} = {first}; {variable} < {end}LL; {variable} += {step})"
    total = f"{variable}_total"
    return block(f"double {total} = {literal(start)}; {loop} {total} = {function}({total}, {term}); return {total};")


def variable(indices: Indices) -> str:
    """A name for a loop's counter that hides none that `indices` use. Equal expressions get equal names."""
    text = " ".join(indices)
    return next(name for number in range(len(text) + 1) if (name := f"r{number}_") not in text)


def elementwise(pattern: str, *operands: Any) -> Expression:
    arrays = [each if isinstance(each, Expression) else Expression.constant(each) for each in operands]
    dims = broadcast(*(each.shape for each in arrays))
    return Expression(dims, lambda indices: pattern.format(*(each.at(indices) for each in arrays)))


def _operator(symbol: str, reflected: bool = False) -> Any:
    pattern = f"double({{{int(reflected)}}} {symbol} {{{int(not reflected)}}})"
    return lambda self, other: elementwise(pattern, self, other)


class Expression:
    """A `Value` of the algebra."""

    def __init__(self, shape: Sequence[int], element: Callable[[Indices], str]) -> None:
        self.shape, self._element = list(shape), element

    @classmethod
    def constant(cls, number: float) -> Expression:
        return cls([], lambda _: literal(number))

    def at(self, indices: Indices) -> str:
        """The element that broadcasts to `indices`."""
        own = indices[len(indices) - len(self.shape) :]
        return self._element([index if dim > 1 else "0" for index, dim in zip(own, self.shape, strict=True)])

    __add__, __sub__, __mul__, __truediv__ = map(_operator, "+-*/")
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_operator(symbol, reflected=True) for symbol in "+-*/")
    __lt__, __le__, __gt__, __ge__, __and__, __or__ = map(_operator, ["<", "<=", ">", ">=", "&&", "||"])
    __eq__, __ne__ = _operator("=="), _operator("!=")

    def __neg__(self) -> Expression:
        return elementwise("(-{})", self)

    def __getitem__(self, rows: slice) -> Expression:
        kept = range(self.shape[0])[rows]
        return Expression([len(kept), *self.shape[1:]], lambda i: self.at([f"({i[0]} + {kept.start})", *i[1:]]))

    def __matmul__(self, other: Expression) -> Expression:
        def element(indices: Indices) -> str:
            *batch, row, column = indices
            k = variable(indices)
            return fold(
                "sum", 0, k, "0", self.shape[-1], 1, f"{self.at([*batch, row, k])} * {other.at([*batch, k, column])}"
            )

        return Expression([*broadcast(self.shape[:-2], other.shape[:-2]), self.shape[-2], other.shape[-1]], element)

    def swapaxes(self, first: int, second: int) -> Expression:
        order = [{first: second, second: first}.get(axis, axis) for axis in range(len(self.shape))]
        return Expression([self.shape[axis] for axis in order], lambda i: self.at([i[axis] for axis in order]))

    def reshape(self, dims: Sequence[int]) -> Expression:
        def element(indices: Indices) -> str:
            # Runs of axes that hold the same elements are mapped apart, which spares most of the divisions.
            own: Indices = []
            start = 0
            for end in range(1, len(dims) + 1):
                ends = [
                    n
                    for n in range(len(own), len(self.shape) + 1)
                    if math.prod(self.shape[:n]) == math.prod(dims[:end])
                ]
                if ends:
                    place, run = flatten(indices[start:end], dims[start:end]), self.shape[len(own) : ends[-1]]
                    own += [place] if len(run) == 1 else unflatten(place, run)
                    start = end
            return self.at(own)

        return Expression(dims, element)
