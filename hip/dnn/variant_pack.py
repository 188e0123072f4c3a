"""Checking an execution's memory against the graph's tensors, and passing it to hipDNN."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import hip
from hip import hip as runtime
from hip import hipdnn
from hip._dnn_model import model, scalars
from hip._dnn_model.enums import ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import INTEGER, INTEGERS, accepted, list_of
from hip._dnn_model.tensor import Tensor, span
from hip.dnn import memory
from hip.dnn.descriptors import POINTER, Descriptor, checked
from hip.dnn.handle import Handle
from hip.dnn.memory import DeviceBuffer, Memory

_POINTERS = list_of(POINTER)


def _refusal(message: str) -> GraphError:
    return GraphError(message, ErrorCode.INVALID_VARIANT_PACK)


def _layout(dims: Any, strides: Any) -> list[tuple[int, int]]:
    return [(dim, stride) for dim, stride in zip(dims, strides, strict=True) if dim != 1]


class _Slot:
    """What a tensor asks of its memory, as of when the graph was built."""

    def __init__(self, tensor: Tensor, written: bool) -> None:
        self.label, self.written, self.virtual, self.data_type = str(tensor), written, tensor.virtual, tensor.data_type
        self.by_value = tensor.get_is_pass_by_value() and tensor.get_volume() == 1
        self.constant, self.needed = tensor.get_has_compile_time_constant(), not tensor.virtual and tensor.value is None
        self.ragged, self.size = tensor.has_ragged_offset(), tensor.nbytes
        self.dims, self.layout = tuple(tensor.dims), _layout(tensor.dims, tensor.strides)
        self._accepted: tuple[Any, ...] = ()

    def check(self, given: Memory) -> None:
        """Memory of bytes, or in row-major order, counts as raw storage."""
        if given[1:-1] == self._accepted:
            return
        if self.virtual:
            raise _refusal(f"{self.label} is virtual, so it has no memory: call set_output(True) on it")
        if given.size is not None and given.size < self.size and not self.ragged:
            raise _refusal(f"{self.label} needs {self.size} bytes, and its buffer has {given.size}")
        if given.read_only and self.written:
            raise _refusal(f"{self.label} is written, and its array is read-only")
        if given.data_type not in (None, self.data_type) and self._is_typed(given):
            raise _refusal(f"{self.label} is {self.data_type.name}, and its array is {given.data_type.name}")
        if (layout := _layout(given.dims, given.strides)) != self.layout and not self._is_raw(given, layout):
            raise _refusal(f"{self.label} has (dim, stride) pairs {self.layout}, and its array has {layout}")
        self._accepted = given[1:-1]  # all but its address and its owner

    def _is_typed(self, given: Memory) -> bool:
        assert given.data_type
        return given.data_type in scalars.REAL_TYPES or scalars.size_in_bytes(given.data_type) > 1

    def _is_raw(self, given: Memory, layout: list[tuple[int, int]]) -> bool:
        # With the tensor's own dims, any order but row-major was chosen on purpose, and so is a mistake.
        axes = layout[::-1] if tuple(given.dims) == self.dims else sorted(layout, key=lambda axis: axis[1])
        return all(
            stride == span(*zip(*axes[:n], strict=True)) if n else stride == 1 for n, (_, stride) in enumerate(axes)
        )


class Executor:
    """Executes the plans of one built graph."""

    def __init__(self, graph: model.Model) -> None:
        written = {tensor for operation in graph.operations for tensor in operation.outputs}
        self._slots = {each.get_uid(): _Slot(each, each in written) for each in model.tensors_of(graph.operations)}
        self._last: tuple[dict[int, int], int, Descriptor] | None = None

    def _resolve(self, pack: Mapping[Any, Any], stream: Callable[[], int]) -> dict[int, Memory]:
        if not isinstance(pack, Mapping):
            raise TypeError(f"execute: variant_pack must be a dict, not {type(pack).__name__}")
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
            if slot.needed and not (uid in found and found[uid].address):
                raise _refusal(f"the variant pack has no memory for {slot.label}")
        return found

    def _pack(self, pointers: dict[int, int], workspace: int) -> Descriptor:
        last = self._last
        if not last or last[:2] != (pointers, workspace):
            pack = Descriptor.create("VARIANT_PACK_DESCRIPTOR").set("VARIANT_PACK_UNIQUE_IDS", INTEGERS, list(pointers))
            pack.set("VARIANT_PACK_DATA_POINTERS", _POINTERS, list(pointers.values()))
            last = self._last = pointers, workspace, pack.set("VARIANT_PACK_WORKSPACE", POINTER, workspace).finalize()
        return last[2]

    def _execute(self, handle: Handle, plan: Descriptor, pointers: dict[int, int], workspace: int) -> None:
        pack = self._pack(pointers, workspace)
        checked(hipdnn.hipdnnBackendExecute(handle.get(), plan.address, pack.address), ErrorCode.INVALID_VARIANT_PACK)

    def _written(self, hosted: dict[int, Memory]) -> list[int]:
        """Each is copied back whole, gaps included, so they must not overlap."""
        uids = sorted((uid for uid in hosted if self._slots[uid].written), key=lambda uid: hosted[uid].address)
        for first, second in itertools.pairwise(uids):
            if hosted[first].address + (hosted[first].size or 0) > hosted[second].address:
                raise _refusal(f"the host arrays of {self._slots[first].label} and {self._slots[second].label} overlap")
        return uids

    def run(self, handle: Handle, plan: Descriptor, needed: int, pack: Mapping[Any, Any], workspace: Any) -> None:
        """Host arrays are copied to the device and back, and then the call waits for the stream."""
        found = self._resolve(pack, handle.get_stream)
        space = memory.of_value(0 if workspace is None else workspace, handle.get_stream, "execute: workspace")
        if needed and (not space.address or (space.size is not None and space.size < needed)):
            raise _refusal(f"the workspace needs {needed} bytes, and has {space.size or 0}")
        pointers = {uid: each.address for uid, each in found.items()}
        hosted = {uid: each for uid, each in found.items() if each.on_host and not self._slots[uid].by_value}
        if not hosted and not (needed and space.on_host):
            return self._execute(handle, plan, pointers, space.address)
        written, stream, scratch = self._written(hosted), handle.get_stream(), DeviceBuffer(needed)
        copies = {uid: DeviceBuffer(each.size or 0) for uid, each in hosted.items()}
        for uid, copy in copies.items():
            _copy(copy.ptr(), hosted[uid].address, copy.size(), stream)
        self._execute(handle, plan, pointers | {uid: copy.ptr() for uid, copy in copies.items()}, scratch.ptr())
        hip.check(runtime.hipStreamSynchronize(stream))
        for uid in written:
            _copy(hosted[uid].address, copies[uid].ptr(), copies[uid].size(), stream)


def _copy(target: int, source: int, size: int, stream: int) -> None:
    hip.check(runtime.hipMemcpyAsync(target, source, size, runtime.hipMemcpyKind.hipMemcpyDefault, stream))
    hip.check(runtime.hipStreamSynchronize(stream))
