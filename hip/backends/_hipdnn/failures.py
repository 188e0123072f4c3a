"""How a failure reaches C: as a status, as the thread's last error, and in the log."""

from __future__ import annotations

import threading
from collections.abc import Callable

from hip._dnn_model.errors import GraphError
from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import Failed, Invalid, Unsupported


class NullPointer(Invalid):
    pass


class NotFinalized(Invalid):
    """Of a descriptor that is used."""


class WrongState(Invalid):
    """Of a descriptor that is set too late or read too early."""


class TooSmall(Invalid):
    pass


STATUSES: dict[type[BaseException], str] = {
    NullPointer: "HIPDNN_STATUS_BAD_PARAM_NULL_POINTER",
    NotFinalized: "HIPDNN_STATUS_BAD_PARAM_NOT_FINALIZED",
    WrongState: "HIPDNN_STATUS_NOT_INITIALIZED",
    TooSmall: "HIPDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT",
    Invalid: "HIPDNN_STATUS_BAD_PARAM",
    GraphError: "HIPDNN_STATUS_BAD_PARAM",
    Unsupported: "HIPDNN_STATUS_NOT_SUPPORTED",
    Failed: "HIPDNN_STATUS_EXECUTION_FAILED",
    MemoryError: "HIPDNN_STATUS_ALLOC_FAILED",
    Exception: "HIPDNN_STATUS_INTERNAL_ERROR",
}
SEVERITIES = [f"HIPDNN_SEV_{name}" for name in ("INFO", "WARN", "ERROR", "FATAL", "OFF")]


class _Last(threading.local):
    message = ""


last = _Last()


def remember(message: str) -> None:
    last.message = message


def non_null(pointer: Pointer) -> Pointer:
    if not pointer:
        raise NullPointer(f"{pointer.name} is NULL")
    return pointer


class Log:
    """It has no output but its listeners, which it calls at once."""

    def __init__(self) -> None:
        self.level = SEVERITIES[-1]
        self.listeners: dict[object, tuple[str, Callable[[str, str], None]]] = {}  # each with its least severity

    def write(self, severity: str, message: str) -> None:
        for least, listener in list(self.listeners.values()):
            if severity in SEVERITIES[max(SEVERITIES.index(least), SEVERITIES.index(self.level)) : -1]:
                listener(severity, message)


log = Log()
