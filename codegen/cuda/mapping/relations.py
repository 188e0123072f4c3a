"""How a HIP type relates to a CUDA type. Where `identical` holds, the same bytes mean the same on both sides."""

from __future__ import annotations

from dataclasses import dataclass

from codegen.description import model
from codegen.description.ctype import CType


class Irreconcilable(Exception):
    """Two types cannot be converted into each other; the message says why."""


@dataclass(frozen=True)
class Scalars:
    """Numbers, addresses and handles, which a cast converts."""

    hip: CType
    cuda: CType
    identical: bool = True


@dataclass(frozen=True)
class Enums:
    hip: model.Enum
    cuda: model.Enum
    members: tuple[tuple[str, str], ...]  # (HIP's, CUDA's); of pairs that share a value, the first decides

    @property
    def to_cuda(self) -> dict[int, int]:
        return {self.hip.members[ours]: self.cuda.members[theirs] for ours, theirs in reversed(self.members)}

    @property
    def to_hip(self) -> dict[int, int]:
        return {self.cuda.members[theirs]: self.hip.members[ours] for ours, theirs in reversed(self.members)}

    @property
    def identical(self) -> bool:
        """A member that one side lacks is harmless, unless its value means something else on that side."""
        shared = set(self.hip.members.values()) & set(self.cuda.members.values())
        return self.to_cuda == self.to_hip == {value: value for value in shared}


@dataclass(frozen=True)
class Fields:
    hip: str  # a path, such as `gridDim.x`
    cuda: str
    relation: Relation
    case: str = ""  # in a union: the value of the record's selector, as HIP names it, that makes this field active


@dataclass(frozen=True)
class Records:
    hip: model.Record
    cuda: model.Record
    fields: tuple[Fields, ...]
    selector: str  # the path of the HIP field that says which member of a union is active
    refused_cases: tuple[str, ...]  # the selector's values whose member of the union cannot be converted
    hip_only: tuple[str, ...]  # neither lists reserved fields, or members of a union
    cuda_only: tuple[str, ...]
    identical: bool


@dataclass(frozen=True)
class Arrays:
    of: Relation
    length: int

    @property
    def identical(self) -> bool:
        return self.of.identical


@dataclass(frozen=True)
class Pointers:
    """Pointers to types that both sides declare. The types give neither the element count nor the direction."""

    to: Relation
    hip: CType  # what is pointed to
    cuda: CType

    @property
    def identical(self) -> bool:
        return self.to.identical


Relation = Scalars | Enums | Records | Arrays | Pointers
