"""One declaration gives a field its setter and getter, its attribute in the C ABI, and its key in JSON.

`x, set_x, get_x = declare(...)` in the body of a `Record` makes all three names.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from hip._dnn_model import enums, scalars
from hip._dnn_model.errors import WrongType, WrongValue

if TYPE_CHECKING:
    from typing_extensions import Self

T = TypeVar("T")
R = TypeVar("R", bound="Record")
E = TypeVar("E", bound=Enum)


@dataclass(frozen=True)
class Kind(Generic[T]):
    """What a field holds."""

    c_type: str  # after HIPDNN_TYPE_
    accept: Callable[[Any], T]  # raises WrongType or WrongValue, saying what it wants
    many: bool = False
    enum: type[Enum] | None = None
    c_member: str = ""  # the pattern of an enum's members in C


def _integer(value: Any, bits: int = 64) -> int:
    if not hasattr(value, "__index__"):
        raise WrongType(f"must be an integer, not {type(value).__name__}")
    if not -(1 << bits - 1) <= (number := operator.index(value)) < 1 << bits - 1:
        raise WrongValue(f"must fit in {bits} bits")
    return number


def _real(value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise WrongType(f"must be a number, not {type(value).__name__}")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise WrongValue("is too large for a float")
    return scalars.convert(float(value), enums.DataType.FLOAT, "as a float")


def _flag(value: Any) -> bool:
    if not isinstance(value, int) and type(value).__name__ not in ("bool", "bool_"):
        raise WrongType(f"must be a bool, not {type(value).__name__}")
    return bool(value)


def instance_of(class_: type[T]) -> Callable[[Any], T]:
    def accept(value: Any) -> T:
        if not isinstance(value, class_):
            raise WrongType(f"must be a {class_.__name__}, not {type(value).__name__}")
        return value

    return accept


def list_of(kind: Kind[T]) -> Kind[list[T]]:
    def accept(values: Any) -> list[T]:
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise WrongType(f"must be a sequence, not {type(values).__name__}")
        return [kind.accept(each) for each in values]

    return Kind(kind.c_type, accept, True, kind.enum, kind.c_member)


def optional(kind: Kind[T]) -> Kind[T | None]:
    return Kind(
        kind.c_type, lambda value: None if value is None else kind.accept(value), kind.many, kind.enum, kind.c_member
    )


def _choice(enum: type[E], c_type: str, c_member: str) -> Kind[E]:
    return Kind(c_type, instance_of(enum), enum=enum, c_member=c_member)


INTEGER = Kind("INT64", _integer)
INTEGER_32 = Kind("INT32", lambda value: _integer(value, 32))
INTEGERS = list_of(INTEGER)
REAL = Kind("FLOAT", _real)
FLAG = Kind("BOOLEAN", _flag)
TEXT = Kind("CHAR", instance_of(str))
DATA_TYPE = _choice(enums.DataType, "DATA_TYPE", "DATA_{}")
CONVOLUTION_MODE = _choice(enums.ConvolutionMode, "CONVOLUTION_MODE", "{}")
POINTWISE_MODE = _choice(enums.PointwiseMode, "POINTWISE_MODE", "POINTWISE_{}")
REDUCTION_MODE = _choice(enums.ReductionMode, "REDUCTION_OPERATOR_TYPE", "REDUCE_TENSOR_{}")
RESAMPLE_MODE = _choice(enums.ResampleMode, "RESAMPLE_MODE", "RESAMPLE_{}")
PADDING_MODE = _choice(enums.PaddingMode, "PADDING_MODE", "PADDING_{}")
PHASE = _choice(enums.NormFwdPhase, "NORM_FWD_PHASE", "NORM_FWD_{}")
DIAGONAL = _choice(enums.DiagonalAlignment, "DIAGONAL_ALIGNMENT_EXT", "DIAGONAL_ALIGNMENT_{}")
IMPLEMENTATION = _choice(enums.AttentionImplementation, "ATTENTION_IMPLEMENTATION_EXT", "ATTENTION_IMPLEMENTATION_{}")
HEURISTIC_MODE = _choice(enums.HeuristicMode, "HEUR_MODE", "HEUR_MODE_{}")


def accepted(kind: Kind[T], value: Any, function: str, argument: str) -> T:
    try:
        return kind.accept(value)
    except WrongType as error:
        raise TypeError(f"{function}: {argument} {error}") from None
    except WrongValue as error:
        raise ValueError(f"{function}: {argument} {error}") from None


@dataclass(eq=False)
class Field(Generic[T]):
    kind: Kind[T]
    default: Any
    c_name: str  # after HIPDNN_ATTR_; a pattern for `Record.c_attribute`
    key: str  # in JSON
    role: str = "parameter"  # or "input" or "output", for an operation's tensors
    required: bool = False
    name: str = ""
    setter_name: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.setter_name = name, f"set_{name}"
        self.key = (self.key or name) + ("" if self.role == "parameter" else "_tensor_uid")

    def __get__(self, record: Record, owner: type | None = None) -> T:
        value: Any = self if record is None else record.values.get(self.name, self.default)
        result: T = list(value) if isinstance(value, list) else value  # type: ignore[assignment]
        return result

    def __set__(self, record: Record, value: T) -> None:
        record.values[self.name] = accepted(self.kind, value, f"{type(record).__name__}.{self.setter_name}", self.name)

    def is_set(self, record: Record) -> bool:
        value: Any = self.__get__(record)
        return value is not None and value != [] and value != "" and getattr(value, "_name_", "") != "NOT_SET"


class Setter(Generic[T]):
    """Sets the field, and returns its owner so that calls can be chained."""

    def __init__(self, field: Field[T]) -> None:
        self._field = field

    def __set_name__(self, owner: type, name: str) -> None:
        if name.startswith("set_"):
            self._field.setter_name = name

    def __get__(self, record: R, owner: type | None = None) -> Callable[[Any], R]:
        def set_field(record: R, value: T, /) -> R:
            self._field.__set__(record, value)
            return record

        method: Callable[[Any], R] = set_field.__get__(record, owner)
        return method


class Getter(Generic[T]):
    """Returns the field."""

    def __init__(self, field: Field[T]) -> None:
        self._field = field

    def __get__(self, record: Record, owner: type | None = None) -> Callable[[], T]:
        def get_field(record: Record, /) -> T:
            return self._field.__get__(record)

        method: Callable[[], T] = get_field.__get__(record, owner)
        return method


Declared = tuple[Field[T], Setter[T], Getter[T]]


def declare(
    kind: Kind[T], default: Any, c_name: str = "", key: str = "", role: str = "parameter", required: bool = False
) -> Declared[T]:
    field = Field(kind, default, c_name, key, role, required)
    return field, Setter(field), Getter(field)


class Record:
    """Something made of declared fields."""

    fields: ClassVar[dict[str, Field[Any]]] = {}
    c_pattern: ClassVar[str] = ""  # for the fields that give no name in C
    c_words: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls) -> None:
        members = (member for base in reversed(cls.__mro__) for member in vars(base).values())
        cls.fields = {member.name: member for member in members if isinstance(member, Field)}

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}

    @classmethod
    def c_attribute(cls, field: Field[Any]) -> str:
        return (field.c_name or cls.c_pattern).format(name=field.name.upper(), **cls.c_words)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), values=dict(self.values))
        return twin
