"""The kinds of name that the CUDA layer's plan files have beyond those of `codegen.plan.schema`."""

from __future__ import annotations

from dataclasses import dataclass

from codegen.plan import schema

Arguments = tuple[tuple[str, str], ...]  # each argument's name and kind of value


@dataclass(frozen=True)
class TwoForms(schema.Entry):
    """A function that takes the arguments of both CUDA 12 and CUDA 13."""

    kind = "two_forms"
    own: schema.Function
    own_arguments: Arguments
    other: schema.Function
    other_arguments: Arguments


@dataclass(frozen=True)
class Number(schema.Entry):
    """An integer type with a class of its own."""

    kind = "number"
    code: str


@dataclass(frozen=True)
class Undescribed(schema.Entry):
    """A function of CUDA Python that our descriptions lack. It returns `status` and then `results` Nones."""

    kind = "undescribed"
    params: tuple[str, ...]
    results: int
    status: str
    doc: str
