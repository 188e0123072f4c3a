"""What arrays must ask of the HIP runtime.

The call path depends on this module, so it calls HIP's C functions through ctypes, and not through `hip.hip`.
"""

from __future__ import annotations

import contextlib
import ctypes
import enum
from collections.abc import Iterator
from ctypes import byref, c_int, c_uint, c_void_p
from functools import cache
from typing import Any

from hip._errors import Error
from hip._loader import selection
from hip._version import HIP_VERSION_TUPLE
from hip.chip import _library

# DLPack's DLDeviceType.
kDLCPU, kDLCUDA, kDLCUDAHost, kDLROCM, kDLROCMHost, kDLCUDAManaged = 1, 2, 3, 10, 11, 13
_DEVICE_TYPES = {
    "rocm": {"device": kDLROCM, "pinned": kDLROCMHost, "managed": kDLROCM},
    "nvidia": {"device": kDLCUDA, "pinned": kDLCUDAHost, "managed": kDLCUDAManaged},
}
# Special values of DLPack's `stream`.
_NO_ORDERING, _LEGACY_STREAM, _PER_THREAD_STREAM = -1, 1, 2

_EVENT_DISABLE_TIMING = 2
# ROCm 6 renumbered hipMemoryType.
_MEMORY_TYPE_HOST, _MEMORY_TYPE_MANAGED = (1, 3) if HIP_VERSION_TUPLE[0] >= 6 else (0, 4)


class _PointerAttributes(ctypes.Structure):
    """hipPointerAttribute_t."""

    _fields_ = (
        ("type", c_int),
        ("device", c_int),
        ("devicePointer", c_void_p),
        ("hostPointer", c_void_p),
        ("isManaged", c_int),
        ("allocationFlags", c_uint),
    )


@cache
def _function(name: str, result: Any = c_int) -> Any:
    return ctypes.CFUNCTYPE(result)(_library.address(name))


def _call(name: str, *arguments: Any) -> None:
    if status := _function(name)(*arguments):
        status_name, message = (
            _function(getter, ctypes.c_char_p)(status).decode() for getter in ("hipGetErrorName", "hipGetErrorString")
        )
        statuses: Any = enum.IntEnum("hipError_t", {status_name: status})  # type: ignore[misc]
        raise Error(statuses(status), message, name)


def _succeeds(name: str, *arguments: Any) -> bool:
    """For a question that the runtime may be unable to answer. A failure does not stay as HIP's last error."""
    try:
        function = _function(name)
    except RuntimeError:  # an older ROCm lacks the function, or has another ABI for it
        return False
    if status := function(*arguments):
        _function("hipGetLastError")()
    return not status


def _attributes(address: int) -> _PointerAttributes | None:
    """None for memory that the runtime does not know."""
    attributes = _PointerAttributes()
    if _succeeds("hipPointerGetAttributes", byref(attributes), c_void_p(address)) and attributes.devicePointer:
        return attributes
    return None


def is_allocated(address: int) -> bool:
    """Whether the runtime knows the address as device, pinned or managed memory."""
    return _attributes(address) is not None


def space_of(address: int) -> str:
    """Memory counts as a device's unless the runtime says that the CPU can read it."""
    attributes = _attributes(address)
    if attributes is None:
        return "device"
    if attributes.isManaged or attributes.type == _MEMORY_TYPE_MANAGED:
        return "managed"
    return "pinned" if attributes.type == _MEMORY_TYPE_HOST and attributes.hostPointer else "device"


def _current_device() -> int:
    device = c_int()
    _call("hipGetDevice", byref(device))
    return device.value


def _device_of(address: int) -> int:
    attributes = _attributes(address)
    return max(int(attributes.device), 0) if attributes else _current_device()


@contextlib.contextmanager
def _made_current(device: int) -> Iterator[None]:
    previous = _current_device()
    if device == previous:  # setting it again would replace a context that the program has pushed
        yield
        return
    _call("hipSetDevice", device)
    try:
        yield
    finally:
        _call("hipSetDevice", previous)


def dlpack_device(address: int, space: str) -> tuple[int, int]:
    if space == "host":
        return kDLCPU, 0
    device_type = _DEVICE_TYPES.get(selection.choice().name, {}).get(space, kDLCPU)
    return device_type, _device_of(address) if device_type in (kDLCUDA, kDLROCM) else 0


def _stream_address(stream: int | None) -> int:
    """The array protocols call the null stream 1, which older versions of HIP do not accept."""
    return 0 if stream in (None, _LEGACY_STREAM) else stream or 0


def synchronize(stream: int | None) -> None:
    _call("hipStreamSynchronize", c_void_p(_stream_address(stream)))


def _device_of_stream(stream: int) -> int:
    device = c_int()
    if stream > _PER_THREAD_STREAM and _succeeds("hipStreamGetDevice", c_void_p(stream), byref(device)):
        return device.value
    return _current_device()


def _make_wait(consumer: int, producer: int) -> None:
    event = c_void_p()
    # An event can be recorded only on a stream of the device that it was created on.
    with _made_current(_device_of_stream(producer)):
        _call("hipEventCreateWithFlags", byref(event), _EVENT_DISABLE_TIMING)
    try:
        _call("hipEventRecord", event, c_void_p(producer))
        _call("hipStreamWaitEvent", c_void_p(consumer), event, 0)
    finally:
        _function("hipEventDestroy")(event)


def consumer_stream(source: Any, stream: int | None) -> int | None:
    """The `stream` to pass to `source.__dlpack__` for a consumer that works on `stream`; None wants no ordering."""
    if not (hasattr(source, "__dlpack__") and hasattr(source, "__dlpack_device__")):
        raise TypeError(f"expected a tensor with __dlpack__ and __dlpack_device__, got {type(source).__name__}")
    device_type = source.__dlpack_device__()[0]
    if device_type not in (kDLCUDA, kDLROCM, kDLCUDAManaged):
        return None
    if stream is None:
        return _NO_ORDERING
    if stream == 0 and device_type != kDLROCM:
        return _LEGACY_STREAM
    return stream


def export(address: int, space: str, producer: int | None, consumer: Any, wanted: Any) -> tuple[int, int]:
    """Orders the work pending on the stream `producer` before the consumer's next work. Returns DLPack's device."""
    device = dlpack_device(address, space)
    if wanted is not None and tuple(wanted) != device:
        if tuple(wanted) != (kDLCPU, 0) or space == "device":
            raise BufferError(f"the array is on DLPack's device {device}, and cannot be viewed from {tuple(wanted)}")
        device = kDLCPU, 0
    if consumer is not None and not isinstance(consumer, int):
        raise TypeError(f"__dlpack__() argument 'stream': expected an int or None, got {type(consumer).__name__}")
    if space != "host" and (note_export := getattr(selection.backend(), "note_export", None)):
        note_export(space, wanted is not None)
    if consumer == _NO_ORDERING or (producer is None and space == "host"):
        return device
    # The null stream means that of the array's device, whichever device is current.
    with _made_current(_device_of(address) if space in ("device", "managed") else _current_device()):
        if device[0] not in (kDLCUDA, kDLROCM) and consumer is None:
            synchronize(producer)  # the consumer is the CPU, which waits on no stream
        elif _stream_address(producer) != _stream_address(consumer):
            _make_wait(_stream_address(consumer), _stream_address(producer))
    return device
