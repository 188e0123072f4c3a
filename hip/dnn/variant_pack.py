"""Checking an execution's memory against the graph's tensors, and passing it to hipDNN."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any

from hip import hipdnn
from hip._dnn_model import model, scalars, stages
from hip._dnn_model.enums import DataType, ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import INTEGER, INTEGERS, accepted, list_of
from hip._dnn_model.tensor import Tensor
from hip.dnn import memory, staging
from hip.dnn.descriptors import POINTER, Descriptor, checked
from hip.dnn.handle import Handle
from hip.dnn.memory import DeviceBuffer, Memory

if TYPE_CHECKING:
    from hip.dnn.plans import Plan

_POINTERS = list_of(POINTER)
_CACHED_PACKS = 64
_RAW_BYTES = ("uint8", "int8")


def _refusal(message: str) -> GraphError:
    return GraphError(message, ErrorCode.INVALID_VARIANT_PACK)


def _layout(dims: Any, strides: Any) -> list[tuple[int, int]]:
    return [(dim, stride) for dim, stride in zip(dims, strides, strict=True) if dim != 1]


def _has_no_gaps(innermost_first: list[tuple[int, int]]) -> bool:
    expected = 1
    for dim, stride in innermost_first:
        if stride != expected:
            return False
        expected *= dim
    return True


class _Slot:
    """What a tensor asks of its memory, as of when the graph was built."""

    def __init__(self, tensor: Tensor, written: bool) -> None:
        self.label, self.written, self.virtual, self.data_type = str(tensor), written, tensor.virtual, tensor.data_type
        self.by_value = tensor.get_is_pass_by_value() and tensor.get_volume() == 1
        self.constant, self.needed = tensor.get_has_compile_time_constant(), not tensor.virtual and tensor.value is None
        self.ragged, self.size = tensor.has_ragged_offset(), tensor.nbytes
        self.item_size = scalars.size_in_bytes(tensor.data_type)
        self.dims, self.layout = tuple(tensor.dims), _layout(tensor.dims, tensor.strides)
        self.default = None
        if (default := tensor.get_pass_by_value()) is not None:
            # ctypes aligns a buffer of this size to 16 bytes.
            self.default = ctypes.create_string_buffer(scalars.pack(default, tensor.data_type), 32)

    def check(self, given: Memory) -> None:
        if self.virtual:
            raise _refusal(f"{self.label} is virtual, so it has no memory: call set_output(True) on it")
        if given.size is not None and given.size < self.size and not self.ragged:
            raise _refusal(f"{self.label} needs {self.size} bytes, and its buffer has {given.size}")
        if given.read_only and self.written:
            raise _refusal(f"{self.label} is written, and its array is read-only")
        if not self._takes_type(given):
            found = given.data_type.name if given.data_type else given.element
            raise _refusal(f"{self.label} is {self.data_type.name}, and its array is {found}")
        if (layout := _layout(given.dims, given.strides)) != self.layout and not self._is_raw(given, layout):
            raise _refusal(f"{self.label} has (dim, stride) pairs {self.layout}, and its array has {layout}")

    def _takes_type(self, given: Memory) -> bool:
        if not given.element or given.element in _RAW_BYTES or given.data_type is self.data_type:
            return True
        if given.data_type is DataType.BOOLEAN:
            return self.data_type in (DataType.INT8, DataType.UINT8)
        # NumPy has no bfloat16, so programs keep its bits in 16-bit integers.
        return self.data_type is DataType.BFLOAT16 and given.element in ("uint16", "int16")

    def _is_raw(self, given: Memory, layout: list[tuple[int, int]]) -> bool:
        """An array with no gaps is storage for any layout, unless it has the tensor's dims and is not row-major."""
        if tuple(given.dims) == self.dims:
            return _has_no_gaps(layout[::-1])
        return _has_no_gaps(sorted(layout, key=lambda axis: axis[1]))

    def result(self, given: Memory, on_device: DeviceBuffer) -> staging.Result:
        if self.ragged:
            return staging.Result(self.label, given.address, on_device.size(), on_device.size(), [], on_device)
        return staging.Result(self.label, given.address, self.size, self.item_size, self.layout, on_device)


def _remember(cache: dict[Hashable, list[Descriptor]], key: Hashable, packs: list[Descriptor]) -> None:
    if len(cache) >= _CACHED_PACKS:
        cache.clear()
    cache[key] = packs


def _execute(handle: int, plan: Plan, packs: list[Descriptor]) -> None:
    for number, pack in enumerate(packs):
        result = hipdnn.hipdnnBackendExecute(handle, plan.built[number].address, pack.address)
        if result[0]:
            checked(result, ErrorCode.INVALID_VARIANT_PACK)


class Executor:
    """Executes the plans of one built graph. Memory that it has already checked is passed straight to hipDNN."""

    def __init__(self, graph: model.Model, schedule: stages.Schedule) -> None:
        written = {tensor for operation in graph.operations for tensor in operation.outputs}
        self._slots = {each.get_uid(): _Slot(each, each in written) for each in model.tensors_of(graph.operations)}
        self._sources, self._shared_size = [stage.sources for stage in schedule.stages], schedule.shared_size
        self._packs_by_addresses: dict[Hashable, list[Descriptor]] = {}
        self._packs_by_fingerprint: dict[Hashable, list[Descriptor]] = {}

    def _resolve(self, pack: Mapping[Any, Any], stream: Callable[[], int]) -> dict[int, Memory]:
        found: dict[int, Memory] = {}
        for key, value in pack.items():
            uid = key.uid if isinstance(key, Tensor) else accepted(INTEGER, key, "execute", "a key that is no Tensor")
            if uid is None:
                raise ValueError(f"execute: {key} in variant_pack has no uid, so it is not in this graph")
            given = memory.of_value(value, stream, "execute: a value of variant_pack")
            if (slot := self._slots.get(uid)) and not slot.constant:
                slot.check(given)
                if found.setdefault(uid, given).address != given.address:
                    raise _refusal(f"{slot.label} is given twice")
        for uid, slot in self._slots.items():
            if uid in found and found[uid].address:
                continue
            if slot.needed:
                raise _refusal(f"the variant pack has no memory for {slot.label}")
            if slot.default is not None:
                found[uid] = Memory(ctypes.addressof(slot.default))
        return found

    def _packs(self, pointers: dict[int, int], workspace: int) -> list[Descriptor]:
        """A variant pack for each stage."""
        key = workspace, *pointers.items()
        if packs := self._packs_by_addresses.get(key):
            return packs
        shared = stages.aligned(workspace) if self._shared_size else workspace
        packs = []
        for sources in self._sources:
            addresses = [(shared if uid is None else pointers[uid]) + offset for uid, offset in sources.values()]
            pack = Descriptor.create("VARIANT_PACK_DESCRIPTOR").set("VARIANT_PACK_UNIQUE_IDS", INTEGERS, list(sources))
            pack.set("VARIANT_PACK_DATA_POINTERS", _POINTERS, addresses)
            packs.append(pack.set("VARIANT_PACK_WORKSPACE", POINTER, shared + self._shared_size).finalize())
        _remember(self._packs_by_addresses, key, packs)
        return packs

    def _run_on_copies(self, handle: Handle, plan: Plan, pointers: dict[int, int], hosted: dict[int, Memory]) -> None:
        stream, workspace = handle.get_stream(), DeviceBuffer(plan.workspace_size)
        copies = {uid: staging.upload(each.address, each.size or 0, stream) for uid, each in hosted.items()}
        slots = {uid: self._slots[uid] for uid in hosted}
        results = [slot.result(hosted[uid], copies[uid]) for uid, slot in slots.items() if slot.written]
        staging.check_disjoint(results)
        packs = self._packs(pointers | {uid: copy.ptr() for uid, copy in copies.items()}, workspace.ptr())
        _execute(handle.get(), plan, packs)
        staging.download(results, stream)

    def run(self, handle: Handle, plan: Plan, pack: Mapping[Any, Any], workspace: Any) -> None:
        """Host arrays are copied to the device and back, and then the call waits for the stream."""
        if type(pack) is not dict and not isinstance(pack, Mapping):
            raise TypeError(f"execute: variant_pack must be a dict, not {type(pack).__name__}")
        needed = plan.workspace_size
        fingerprints = memory.fingerprints((*pack.values(), workspace))
        key = (needed, *pack, *fingerprints) if fingerprints else None
        if packs := self._packs_by_fingerprint.get(key):
            return _execute(handle._address, plan, packs)
        found = self._resolve(pack, handle.get_stream)
        space = memory.of_value(0 if workspace is None else workspace, handle.get_stream, "execute: workspace")
        if needed and (not space.address or (space.size is not None and space.size < needed)):
            raise _refusal(f"the workspace needs {needed} bytes, and has {space.size or 0}")
        pointers = {uid: each.address for uid, each in found.items()}
        hosted = {uid: each for uid, each in found.items() if each.on_host and not self._slots[uid].by_value}
        if hosted or (needed and space.on_host):
            return self._run_on_copies(handle, plan, pointers, hosted)
        packs = self._packs(pointers, space.address)
        if key:
            _remember(self._packs_by_fingerprint, key, packs)
        return _execute(handle.get(), plan, packs)
