"""What a back end supplies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from hip._dnn_model.operation import Operation
from hip._dnn_model.scalars import Scalar
from hip._dnn_model.tensor import Tensor

Launch = Callable[[int], None]  # queues work on the stream that it is given


class Arguments(NamedTuple):
    """The memory and scalars of an execution. They have been checked."""

    addresses: dict[Tensor, int]
    scalars: dict[Tensor, Scalar]  # every tensor that is passed by value
    workspace: int


class Executable(Protocol):
    workspace_size: int

    def describe(self) -> list[str]:
        """A line for each step."""

    def numerical_notes(self) -> list[str]:
        """The names of cuDNN's numerical notes that apply to it."""

    def bind(self, arguments: Arguments) -> list[Launch]:
        """Prepares all that does not depend on the stream, so that repeating an execution is cheap."""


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
    # Given a device and (address, size) pairs, it makes a cheap test that the device is current and the memory usable.
    quick_check: Callable[[int, list[tuple[int, int]]], Callable[[], int]] | None = None
