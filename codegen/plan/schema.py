"""The format of a plan file: every key that the call path reads, defined once.

A record rejects a key that is not declared here. It is always written with all of its keys, and the call path reads
them by subscript, so a misspelt key is an error on either side and cannot turn a check off in silence.
"""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

from codegen.errors import GenerationError

Expression = Any  # a number, or a list that starts with an operation's name; None where there is no expression


class Record:
    """The base of everything that a plan file can hold."""

    def keys(self) -> tuple[str, ...]:
        return _field_names(type(self))  # type: ignore[arg-type]


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in dataclasses.fields(kind))


@dataclass(frozen=True)
class Value(Record):
    """How the values of one C type look in Python. `kind` names a codec, and decides which other keys apply."""

    kind: str
    code: str = ""  # the C type of a number or an enum, such as "i4"
    module: str = ""  # the module of the value's class, if it has a class of its own
    name: str = ""  # the name of that class
    item: Value | None = None  # what a pointer points to, or an array holds; None for `void`
    length: int = 0  # of an array
    host: bool = False  # the CPU reads through this pointer
    text: bool = False  # this char array holds NUL-terminated text
    closed: bool = False  # a number that is no member of this enum is refused
    truncates: bool = False  # the fraction of a float that is given for an integer is dropped
    takes_other_enums: bool = False  # members of the package's other enums are accepted
    takes_int_protocol: bool = False  # any object with `__int__` is accepted as an address
    loads_null: bool = False  # a null handle is returned as a handle, not as None
    loads_as_bytes: bool = False  # a string is returned as bytes, not as a CStr
    loads_as_int: bool = False  # a pointer is returned as an int, not as a Pointer
    loads_as_list: bool = False  # a pointer to structs is read back as the list that it was given

    _POINTER: ClassVar = ("module", "name", "item", "host", "takes_int_protocol", "loads_as_int", "loads_as_list")
    KEYS: ClassVar = {
        "number": ("code", "module", "name", "truncates"),
        "enum": ("code", "module", "name", "closed", "takes_other_enums"),
        "handle": ("module", "name", "takes_int_protocol", "loads_null"),
        "string": ("loads_as_bytes",),
        "chars": ("length", "text"),
        "struct": ("module", "name"),
        "array": ("item", "length"),
        "pointer": _POINTER,
        "callback": _POINTER,
    }

    def keys(self) -> tuple[str, ...]:
        return ("kind", *self.KEYS[self.kind])


@dataclass(frozen=True)
class Param(Record):
    """One parameter. `how` names a class of the call path, and decides which other keys apply."""

    name: str
    slot: int  # its position in the C function
    value: Value
    how: str
    need: str = "required"  # or "defaulted"; "optional" for a result that may be given; or "result"
    default: int | float | None = None
    null: bool = True  # a null pointer is accepted

    written: bool = False
    frees: bool = False
    kept: bool = False  # a handle keeps the argument alive
    sized: bool = False  # there is a bounds check for it
    use: str = ""  # "memory" if it is dereferenced, "address" if it is only looked up, empty if that is not known
    types: tuple[Value, ...] = ()  # what a `void *` may point to
    which: Expression = None  # the index of this call's type in `types`, or -1

    int_is_number: bool = False  # an int for a scalar is never taken for its address
    on_device: Expression = None  # whether the library reads the scalar from device memory

    on_failure: bool = False  # the result is defined even if the call fails
    expected: Expression = None  # whether a handle that the library writes later will get a value
    count: Expression = None  # the length of a list that is returned
    form: str = ""  # how it is returned: "list", "list unless one", "text" or "bytes"
    null_if_empty: bool = False  # a list of length 0 is passed as a null pointer
    size: Expression = None  # the filled length of that list, or the size of returned memory
    space: str = ""  # where returned memory lies, if it is returned as an array

    function_slot: int = -1  # of the kernel that these arguments are for
    other_slot: int = -1  # of the other way to give them
    as_extra: bool = False
    ignored: bool = False  # ROCm does not read this way of giving them

    _POINTER: ClassVar = ("written", "frees", "kept", "sized", "use", "types", "which")
    KEYS: ClassVar = {
        "integer": (),
        "value": (),
        "struct": (),
        "pointer": _POINTER,
        "scalar": (*_POINTER, "int_is_number", "on_device"),
        "out": (*_POINTER, "on_failure"),
        "inout": (*_POINTER, "on_failure"),
        "later out": (*_POINTER, "on_failure", "expected"),
        "list out": (*_POINTER, "on_failure", "count", "form", "null_if_empty", "size"),
        "memory out": (*_POINTER, "on_failure", "size", "space"),
        "kernel arguments": ("function_slot", "other_slot", "as_extra", "ignored"),
    }

    def keys(self) -> tuple[str, ...]:
        return ("name", "slot", "value", "how", "need", "default", "null", *self.KEYS[self.how])


@dataclass(frozen=True)
class Check(Record):
    """A bounds check of an argument, of a pointer field within it, or of each pointer in a list."""

    slot: int
    bytes: Expression
    written: bool = False
    path: str = ""  # the field's name
    offset: int = 0  # the field's offset
    each: bool = False


@dataclass(frozen=True)
class Kept(Record):
    """An argument that a handle keeps alive, until the handle is released or is given another under the same name."""

    slot: int
    name: str
    index: Expression = None  # a number that tells several of this name apart


@dataclass(frozen=True)
class Effects(Record):
    """What a call does to one handle's entry in the registry of lifetimes."""

    slot: int
    table: str
    creates: bool  # the handle is a result
    uses: bool  # the call reads or writes the arrays that the handle keeps
    releases: bool
    kept: tuple[Kept, ...]
    facts: dict[str, Expression]


@dataclass(frozen=True)
class Field(Record):
    name: str
    offset: int  # in bytes, or in bits for a bit-field
    bits: int  # 0 unless it is a bit-field
    value: Value
    function_offset: int | None  # for kernel arguments, the offset of the kernel's field
    as_extra: bool
    user_data: str  # for a callback, the field with its user data


class Entry(Record):
    """One name of a module. `kind` names the method of `Namespace` that makes it."""

    kind: ClassVar[str]

    def keys(self) -> tuple[str, ...]:
        return ("kind", *super().keys())


@dataclass(frozen=True)
class Function(Entry):
    kind = "function"
    symbol: str
    signature: str  # it selects the thunk
    params: tuple[Param, ...]
    order: tuple[int, ...]  # the slots in the order of conversion
    checks: tuple[Check, ...]
    effects: tuple[Effects, ...]
    counted_slot: int  # of the result that gives the lists' length, for a call that is made twice; or -1
    freed_slot: int  # of the argument that the call frees; or -1
    frees_if: Expression
    returns: Value | None
    returns_status: bool
    status: Value | None  # the enum that leads the result
    also_succeeds: int  # a second status with which the results are valid; or 0
    none_on_failure: bool  # a failed call returns None for every result, numbers included
    reuses_result: bool  # its handle or struct is returned again by the next call, if nothing else refers to it
    adapter: str
    adapt_while: tuple[str, ...]
    doc: str


@dataclass(frozen=True)
class Struct(Entry):
    kind = "struct"
    size: int
    align: int
    fields: tuple[Field, ...]
    defaults: dict[str, int]
    portable: bool  # it holds no address, so it can be pickled
    complex: bool
    doc: str
    status_field: str


@dataclass(frozen=True)
class Handle(Entry):
    kind = "handle"
    stream: bool
    stands_for: tuple[str, ...]
    is_address: bool
    doc: str


@dataclass(frozen=True)
class Callback(Entry):
    kind = "callback"
    doc: str


@dataclass(frozen=True)
class Enum(Entry):
    kind = "enum"
    members: dict[str, int]
    code: str
    status: bool  # it is the library's status
    error_string: str  # the function that gives a status's message
    not_supported: str  # the status by which a back end says that it lacks a function
    doc: str
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Member(Entry):
    kind = "member"
    module: str
    enum: str


@dataclass(frozen=True)
class Constant(Entry):
    kind = "constant"
    value: int | float | str
    type: Value | None = None  # for an enum member or a handle


@dataclass(frozen=True)
class Unsigned(Entry):
    """An unsigned macro that is too large for an int."""

    kind = "unsigned"
    value: int


@dataclass(frozen=True)
class Alias(Entry):
    kind = "alias"
    module: str
    name: str = ""  # empty for the module itself
    old_members: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Initializer(Entry):
    kind = "initializer"
    module: str
    name: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Constructor(Entry):
    kind = "constructor"
    module: str
    name: str
    params: tuple[str, ...]
    doc: str


def _as_object(record: Record) -> dict[str, Any]:
    keys = record.keys()
    if isinstance(record, Value | Param):
        for name, default in _foreign_defaults(Value if isinstance(record, Value) else Param, keys):
            if getattr(record, name) != default:
                raise GenerationError(f"the key {name!r} does not apply to {record}")
    return {key: getattr(record, key) for key in keys}


@cache
def _foreign_defaults(kind: type, keys: tuple[str, ...]) -> list[tuple[str, object]]:
    return [(each.name, each.default) for each in dataclasses.fields(kind) if each.name not in keys]


def dumps(entry: Entry) -> str:
    return json.dumps(entry, default=_as_object, separators=(",", ":"), check_circular=False)
