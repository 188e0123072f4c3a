"""What arrays and callbacks must ask of the HIP runtime. It is found by name, when first needed."""

from __future__ import annotations

import importlib
from typing import Any

from hip._loader import selection
from hip._runtime.checking import check

_CPU, _CUDA, _CUDA_HOST, _ROCM, _ROCM_HOST, _CUDA_MANAGED = 1, 2, 3, 10, 11, 13  # DLPack's device types
_DEVICE_TYPES = {
    "rocm": {"device": _ROCM, "pinned": _ROCM_HOST, "managed": _ROCM},
    "nvidia": {"device": _CUDA, "pinned": _CUDA_HOST, "managed": _CUDA_MANAGED},
}
_NO_ORDERING = -1
_LEGACY_STREAM = 1


def _hip() -> Any:
    return importlib.import_module("hip.hip")


def _attributes(address: int) -> Any:
    """None for memory that the runtime does not know, or cannot be asked about."""
    hip = _hip()
    try:
        status, attributes = hip.hipPointerGetAttributes(address)
    except RuntimeError:  # ROCm 5 has another ABI for it
        return None
    if status:
        hip.hipGetLastError()
    return None if status else attributes


def is_allocated(address: int) -> bool:
    """Whether the runtime knows the address as device, pinned or managed memory."""
    attributes = _attributes(address)
    return attributes is not None and bool(attributes.devicePointer)


def space_of(address: int) -> str:
    """Memory counts as a device's unless the runtime says that the CPU can read it."""
    attributes = _attributes(address)
    if attributes is None:
        return "device"
    kind = (attributes.type if hasattr(attributes, "type") else attributes.memoryType).name
    if attributes.isManaged or kind == "hipMemoryTypeManaged":
        return "managed"
    return "pinned" if kind == "hipMemoryTypeHost" and attributes.hostPointer else "device"


def dlpack_device(address: int, space: str) -> tuple[int, int]:
    kind = _CPU if space == "host" else _DEVICE_TYPES.get(selection.choice().name, {}).get(space, _CPU)
    if kind not in (_CUDA, _ROCM):
        return kind, 0
    attributes = _attributes(address)
    return kind, max(attributes.device, 0) if attributes else check(_hip().hipGetDevice())


def _stream(number: int | None) -> int | None:
    """The protocols call the null stream 1, which older HIPs do not."""
    return None if number == _LEGACY_STREAM else number


def synchronize(stream: int) -> None:
    check(_hip().hipStreamSynchronize(_stream(stream)))


def consumer_stream(source: Any, stream: int | None) -> int | None:
    """What `source.__dlpack__` takes for a consumer on `stream`, or on None, which wants no ordering."""
    if not (hasattr(source, "__dlpack__") and hasattr(source, "__dlpack_device__")):
        raise TypeError(f"expected a tensor with __dlpack__ and __dlpack_device__, got {type(source).__name__}")
    kind = source.__dlpack_device__()[0]
    if kind not in (_CUDA, _ROCM, _CUDA_MANAGED):
        return None
    if stream is None:
        return _NO_ORDERING
    return stream or (0 if kind == _ROCM else _LEGACY_STREAM)


def export(address: int, space: str, producer: int | None, consumer: Any, wanted: Any) -> tuple[int, int]:
    """Orders the work pending on `producer` before what the consumer does next, and gives DLPack's device."""
    device = dlpack_device(address, space)
    if wanted is not None and tuple(wanted) != device:
        if tuple(wanted) != (_CPU, 0) or space == "device":
            raise BufferError(f"the array is on DLPack's device {device}, and cannot be viewed from {tuple(wanted)}")
        device = _CPU, 0
    if consumer is not None and not isinstance(consumer, int):
        raise TypeError(f"__dlpack__() argument 'stream': expected an int or None, got {type(consumer).__name__}")
    if consumer == _NO_ORDERING or (producer is None and space == "host"):
        return device
    hip = _hip()
    if device[0] not in (_CUDA, _ROCM) and consumer is None:
        synchronize(producer or 0)  # the consumer is the CPU, which waits on no stream
    elif (_stream(producer) or 0) != (_stream(consumer) or 0):
        event = check(hip.hipEventCreateWithFlags(hip.hipEventDisableTiming))
        try:
            check(hip.hipEventRecord(event, _stream(producer)))
            check(hip.hipStreamWaitEvent(_stream(consumer), event, 0))
        finally:
            hip.hipEventDestroy(event)
    return device
