"""A plan as a sequence of steps, with the tensors that pass between them in the workspace."""

from __future__ import annotations

from typing import Any, Protocol

from hip._dnn_model.operation import Operation
from hip._dnn_model.stages import ALIGNMENT, aligned
from hip._dnn_model.tensor import Tensor
from hip.backends._hipdnn import formulas
from hip.backends._hipdnn.engine import Arguments, Engine, Launch
from hip.backends._hipdnn.symbolic import Kernel, Symbolic, compile_kernels


class Step(Protocol):
    description: str
    tensors: list[Tensor]  # those that it reads or writes in memory, or takes by value
    workspace_size: int  # its own, which it gives up when it ends
    numerical_notes: frozenset[str]

    def bind(self, arguments: Arguments) -> Launch: ...


def _first_gap(taken: list[tuple[int, int]], size: int) -> int:
    start = 0
    for begin, end in sorted(taken):
        if start + size <= begin:
            break
        start = end
    return start


class Program:
    """An `Executable`, once it is finished."""

    def __init__(self) -> None:
        self.steps: list[Any] = []
        self.algebra = Symbolic(self.steps)
        self.workspace_size = 0
        self._offsets: dict[Tensor | int, int] = {}  # of the virtual tensors, and of each step's own workspace

    def add(self, step: Step) -> None:
        self.steps.append(step)

    def add_kernels(self, operation: Operation, reason: str = "") -> None:
        self.algebra.description = f"{operation.label} ({reason})" if reason else operation.label
        formulas.compute(self.algebra, operation)

    def finish(self) -> Program:
        compile_kernels([step for step in self.steps if isinstance(step, Kernel)])
        last_use = {tensor: number for number, step in enumerate(self.steps) for tensor in step.tensors}
        live: dict[Tensor | int, tuple[int, int]] = {}
        size = 0
        for number, step in enumerate(self.steps):
            needs = {tensor: tensor.nbytes for tensor in step.tensors if tensor.virtual and tensor not in live}
            for owner, needed in {**needs, number: step.workspace_size}.items():
                start = self._offsets[owner] = _first_gap(list(live.values()), aligned(needed))
                live[owner] = start, start + aligned(needed)
                size = max(size, live[owner][1])
            live = {owner: place for owner, place in live.items() if last_use.get(owner, 0) > number}
        self.workspace_size = size and size + ALIGNMENT  # the caller's pointer need not be aligned
        return self

    def describe(self) -> list[str]:
        return [step.description for step in self.steps]

    def numerical_notes(self) -> list[str]:
        notes = {note for step in self.steps for note in step.numerical_notes}
        # This one is a promise, so it holds only if every step makes it.
        if not all("STRICT_NAN_PROP" in step.numerical_notes for step in self.steps):
            notes.discard("STRICT_NAN_PROP")
        return sorted(notes)

    def bind(self, arguments: Arguments) -> list[Launch]:
        base = aligned(arguments.workspace)
        inside = {owner: base + offset for owner, offset in self._offsets.items() if isinstance(owner, Tensor)}
        addresses = arguments.addresses | inside
        return [
            step.bind(Arguments(addresses, arguments.scalars, base + self._offsets[number]))
            for number, step in enumerate(self.steps)
        ]


def _build(operations: list[Operation]) -> Program:
    program = Program()
    for operation in operations:
        program.add_kernels(operation)
    return program.finish()


KERNELS = Engine(3, "GENERATED_KERNELS", _build, ("RUNTIME_COMPILATION", "SUPPORTS_GRAPH_CAPTURE"))
