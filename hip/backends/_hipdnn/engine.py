"""What a back end supplies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from hip._dnn_model.operation import Operation
from hip._dnn_model.scalars import Scalar
from hip._dnn_model.tensor import Tensor


class Arguments(NamedTuple):
    """One execution's. They have been checked."""

    stream: int
    addresses: dict[Tensor, int]
    scalars: dict[Tensor, Scalar]  # every tensor that is passed by value
    workspace: int


class Executable(Protocol):
    workspace_size: int

    def describe(self) -> list[str]:
        """A line for each step."""

    def run(self, arguments: Arguments) -> None:
        """Queues the work."""


@dataclass(frozen=True)
class Engine:
    """It runs every graph that `support.check` passes."""

    id: int  # stored in serialised plans, so it never changes
    name: str
    build: Callable[[list[Operation]], Executable]
    notes: tuple[str, ...]  # after HIPDNN_BEHAVIOR_NOTE_


@dataclass(frozen=True)
class Device:
    engines: list[Engine]  # the best first
    accessible_bytes: Callable[[int], int]  # to the end of an address's allocation; 0 if the device cannot use it
