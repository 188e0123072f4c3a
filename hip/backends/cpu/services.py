"""What the runtime offers the libraries' back ends. `native/services.h` states the contract."""

from __future__ import annotations

import ctypes
import itertools
import traceback
from collections.abc import Callable

from hip.backends.cpu.shared_library import library

_LAUNCH_FAILURE = 719
_Work = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t)
_Release = ctypes.CFUNCTYPE(None, ctypes.c_size_t)
library.hipCpuEnqueue.argtypes = [ctypes.c_void_p, _Work, _Release, ctypes.c_size_t]
library.hipCpuAccessibleBytes.argtypes = library.hipCpuStreamDevice.argtypes = [ctypes.c_void_p]
library.hipCpuAccessibleBytes.restype = ctypes.c_size_t
library.hipStreamSynchronize.argtypes = [ctypes.c_void_p]

_queued: dict[int, Callable[[], int | None]] = {}
_keys = itertools.count()


def _run(key: int) -> int:
    try:
        return _queued[key]() or 0
    except Exception:
        traceback.print_exc()
        return _LAUNCH_FAILURE


# Releasing may happen on the main thread, where a Python function could be interrupted and its exception lost.
_HOOKS = _Work(_run), _Release(_queued.pop)


def enqueue(stream: int | None, work: Callable[[], int | None]) -> int:
    """Queues `work`, which may return a failure's `hipError_t`, and returns the `hipError_t` of queueing it.

    It is kept as long as it may run. An exception is printed, and becomes `hipErrorLaunchFailure`.
    """
    key = next(_keys)
    _queued[key] = work
    return int(library.hipCpuEnqueue(stream, *_HOOKS, key))


def synchronize(stream: int | None) -> int:
    return int(library.hipStreamSynchronize(stream))


def accessible_bytes(address: int | None) -> int:
    """How many bytes from `address` on a device may use; 0 for pageable memory."""
    return int(library.hipCpuAccessibleBytes(address))


def current_device() -> int:
    return int(library.hipCpuCurrentDevice())


def stream_device(stream: int | None) -> int | None:
    """None if there is no such stream."""
    device: int = library.hipCpuStreamDevice(stream)
    return device if device >= 0 else None
