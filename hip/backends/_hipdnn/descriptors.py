"""Descriptors: records whose fields C sets and reads by number, before and after they are finalised."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

from hip._dnn_model import codec, model, scalars, shapes
from hip._dnn_model.errors import require
from hip._dnn_model.fields import FLAG, INTEGER, TEXT, Field, Kind, Record
from hip._dnn_model.operation import Operation
from hip._dnn_model.tensor import Tensor
from hip.backends._bridge import abi
from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._hipdnn import planning
from hip.backends._hipdnn.failures import NotFinalized, WrongState, non_null, remember

R = TypeVar("R", bound=Record)
MAX_ELEMENTS = 1 << 20
_ABI = abi.load("hipdnn")
CODEC = codec.Codec(_ABI.values | _ABI.constants)
_CLASSES: dict[str, type[Record]] = {
    "TENSOR_DESCRIPTOR": Tensor,
    "OPERATIONGRAPH_DESCRIPTOR": planning.Graph,
    "ENGINEHEUR_DESCRIPTOR": planning.Heuristics,
    "ENGINE_DESCRIPTOR": planning.EngineChoice,
    "ENGINECFG_DESCRIPTOR": planning.Configuration,
    "EXECUTION_PLAN_DESCRIPTOR": planning.Plan,
    "VARIANT_PACK_DESCRIPTOR": planning.VariantPack,
    **{f"OPERATION_{each.c_descriptor}": each for each in model.OPERATIONS},
}
_BY_NUMBER = {CODEC.find(f"BACKEND_{name}"): class_ for name, class_ in _CLASSES.items()}
_FIELDS = {
    class_: {CODEC.find(f"ATTR_{class_.c_attribute(field)}"): field for field in class_.fields.values()}
    for class_ in _CLASSES.values()
}
_VALUE = CODEC.find("ATTR_TENSOR_VALUE")


@dataclass
class Descriptor:
    record: Record
    finalized: bool = False


handles: Handles[planning.Handle] = Handles("handle")
descriptors: Handles[Descriptor] = Handles("descriptor")
_handle_addresses: dict[int, int] = {}  # by id(), for reading an attribute back


def add_handle(handle: planning.Handle) -> int:
    address = _handle_addresses[id(handle)] = handles.add(handle)
    return address


def create(type_name: str) -> Descriptor:
    class_ = _BY_NUMBER.get(_ABI.values.get(type_name, -1))
    if not class_:
        raise Unsupported(f"descriptorType {type_name} is not supported")
    return Descriptor(class_())


def record(pointer: Pointer, class_: type[R], finalized: bool = True) -> R:
    descriptor = descriptors[non_null(pointer)]
    if not isinstance(descriptor.record, class_):
        raise Invalid(
            f"{pointer.name} is a descriptor of a {type(descriptor.record).__name__}, not a {class_.__name__}"
        )
    if finalized and not descriptor.finalized:
        raise NotFinalized(f"{pointer.name} is not finalised")
    return descriptor.record


def _field(owner: Record, attribute: str) -> Field[Any]:
    field = _FIELDS[type(owner)].get(_ABI.values.get(attribute, -1))
    if not field:
        raise Unsupported(f"attributeName {attribute} is not supported on a {type(owner).__name__}")
    return field


def _check_type(kind: Kind[Any], attribute: str, type_name: str) -> None:
    if _ABI.values.get(type_name) != CODEC.number(f"TYPE_{kind.c_type}"):
        raise Invalid(f"attributeType must be HIPDNN_TYPE_{kind.c_type} for {attribute}, not {type_name}")


def _referent(kind: Kind[Any], address: int, elements: Pointer) -> Any:
    pointer = non_null(Pointer(address, f"an element of {elements.name}", elements.spelling, _ABI))
    return handles[pointer] if kind.c_type == "HANDLE" else record(pointer, Record)


def set_attribute(descriptor: Descriptor, attribute: str, type_name: str, count: int, elements: Pointer) -> None:
    owner = descriptor.record
    if descriptor.finalized:
        raise WrongState("the descriptor is finalised, so it cannot be changed")
    require(0 <= count <= MAX_ELEMENTS, f"elementCount is {count}, and must be 0 to {MAX_ELEMENTS}")
    if isinstance(owner, Tensor) and _ABI.values.get(attribute) == _VALUE:
        _check_type(TEXT, attribute, type_name)
        require(scalars.can_be_scalar(owner.data_type), f"a value cannot have the data type {owner.data_type.name}")
        require(count == scalars.size_in_bytes(owner.data_type), f"elementCount {count} is not the value's size")
        owner.value = scalars.unpack(non_null(elements).read(count), owner.data_type)
        return
    field = _field(owner, attribute)
    kind = field.kind
    require(field.role != "result", f"{attribute} is read-only")
    _check_type(kind, attribute, type_name)
    require(count == 1 or kind.many or kind.c_type == "CHAR", f"elementCount must be 1 for {attribute}, not {count}")
    try:
        value = CODEC.decode(kind, non_null(elements).read(codec.size_of(kind, count)) if count else b"")
        if kind.c_type in ("BACKEND_DESCRIPTOR", "HANDLE"):
            value = (
                [_referent(kind, each, elements) for each in value] if kind.many else _referent(kind, value, elements)
            )
        owner.values[field.name] = kind.accept(value)
    except (TypeError, ValueError) as error:
        raise Invalid(f"{attribute}: {error}") from None


def finalize(descriptor: Descriptor) -> None:
    owner = descriptor.record
    require(not descriptor.finalized, "the descriptor is already finalised")
    for field in owner.fields.values():
        require(not field.required or field.is_set(owner), f"HIPDNN_ATTR_{owner.c_attribute(field)} is not set")
    if isinstance(owner, Tensor):
        require(owner.has_uid(), "HIPDNN_ATTR_TENSOR_UNIQUE_ID is not set")
        shapes.check_layout(owner)
    elif hasattr(owner, "finalize"):
        owner.finalize()
    descriptor.finalized = True


def _read(owner: Record, attribute: str) -> tuple[Kind[Any], Any]:
    """An attribute's kind and value; None if it has none."""
    if isinstance(owner, Tensor) and _ABI.values.get(attribute) == _VALUE:
        return TEXT, None if owner.value is None else scalars.pack(owner.value, owner.data_type)
    if isinstance(owner, Tensor) and attribute == "HIPDNN_ATTR_TENSOR_IS_BY_VALUE":
        return FLAG, owner.get_is_pass_by_value()
    if isinstance(owner, Operation) and attribute == "HIPDNN_ATTR_OPERATION_TYPE_EXT":
        return Kind("OPERATION_TYPE", int), CODEC.number(f"OPERATION_TYPE_{owner.c_type}")
    if isinstance(owner, planning.Configuration) and attribute == "HIPDNN_ATTR_ENGINECFG_WORKSPACE_SIZE":
        return INTEGER, owner.built().workspace_size
    field = _field(owner, attribute)
    return field.kind, field.__get__(owner) if field.is_set(owner) else None


def _exported(kind: Kind[Any], value: Any) -> Any:
    """What stands for `value` in C. A descriptor is a new one, for the caller to destroy."""
    if kind.c_type == "BEHAVIOR_NOTE":
        return CODEC.number(kind.c_member.format(value))
    if kind.c_type == "BACKEND_DESCRIPTOR":
        return descriptors.add(Descriptor(value, finalized=True))
    return _handle_addresses[id(value)] if kind.c_type == "HANDLE" else value


def _fill_configurations(kind: Kind[Any], choices: list[planning.EngineChoice], elements: Pointer) -> None:
    """The heuristics' results go into descriptors that the caller made."""
    for address, choice in zip(
        CODEC.decode(kind, elements.read(codec.size_of(kind, len(choices)))), choices, strict=True
    ):
        pointer = Pointer(address, f"an element of {elements.name}", elements.spelling, _ABI)
        configuration = record(pointer, planning.Configuration, finalized=False)
        require(not descriptors[pointer].finalized, f"{pointer.name} is already finalised")
        configuration.engine = choice


def get_attribute(descriptor: Descriptor, attribute: str, type_name: str, wanted: int, elements: Pointer) -> int:
    """Writes up to `wanted` elements and returns how many; if none is wanted, how many there are."""
    owner = descriptor.record
    if not descriptor.finalized:
        raise WrongState("the descriptor is not finalised")
    require(wanted >= 0, f"requestedElementCount is {wanted}")
    kind, value = _read(owner, attribute)
    _check_type(kind, attribute, type_name)
    if isinstance(owner, planning.Heuristics) and owner.operation_graph.obstacle:
        remember(owner.operation_graph.obstacle)  # the ABI has no other way to say why there are no results
    if value is None:
        return 0
    values: Any = CODEC.encode(kind, value)[1] if kind.c_type == "CHAR" else value if kind.many else [value]
    if not wanted or not elements:
        return len(values)
    values = values[:wanted]
    if attribute == "HIPDNN_ATTR_ENGINEHEUR_RESULTS":
        _fill_configurations(kind, values, elements)
    elif isinstance(values, bytes):
        elements.write(values)
    else:
        exported = [_exported(kind, each) for each in values]
        elements.write(CODEC.encode(kind, exported if kind.many else exported[0])[1])
    return len(values)
