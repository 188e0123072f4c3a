"""Starting and stopping, finding devices, and turning AMD SMI's failures into NVML's."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from hip import Error, amdsmi, monitoring
from hip_python_as_cuda.pynvml import constants
from hip_python_as_cuda.pynvml.errors import NVMLError
from hip_python_as_cuda.pynvml.structures import c_nvmlDevice_t

__all__ = [
    "nvmlDeviceGetCount", "nvmlDeviceGetHandleByIndex", "nvmlDeviceGetHandleByPciBusId", "nvmlDeviceGetHandleByUUID",
    "nvmlInit", "nvmlInitWithFlags", "nvmlShutdown", "nvmlSystemGetDriverVersion",
]  # fmt: skip

T = TypeVar("T")
_ERRORS = {
    "AMDSMI_STATUS_NOT_SUPPORTED": constants.NVML_ERROR_NOT_SUPPORTED,
    "AMDSMI_STATUS_INVAL": constants.NVML_ERROR_INVALID_ARGUMENT,
    "AMDSMI_STATUS_NO_PERM": constants.NVML_ERROR_NO_PERMISSION,
    "AMDSMI_STATUS_NOT_FOUND": constants.NVML_ERROR_NOT_FOUND,
    "AMDSMI_STATUS_NOT_INIT": constants.NVML_ERROR_UNINITIALIZED,
    "AMDSMI_STATUS_TIMEOUT": constants.NVML_ERROR_TIMEOUT,
    "AMDSMI_STATUS_DRIVER_NOT_LOADED": constants.NVML_ERROR_DRIVER_NOT_LOADED,
}
_lock = threading.Lock()
_starts = 0  # the calls of nvmlInit that no nvmlShutdown has matched
_gpus: list[monitoring.Gpu] = []


@contextmanager
def _as_nvml_errors() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise NVMLError(_ERRORS.get(error.name, constants.NVML_ERROR_UNKNOWN)) from error


def _started() -> list[monitoring.Gpu]:
    if not _starts:
        raise NVMLError(constants.NVML_ERROR_UNINITIALIZED)
    return _gpus


def known(value: T | None) -> T:
    if value is None:
        raise NVMLError(constants.NVML_ERROR_NOT_SUPPORTED)
    return value


@contextmanager
def reading(handle: c_nvmlDevice_t) -> Iterator[monitoring.Gpu]:
    """The GPU behind a handle. A failure of AMD SMI within the block becomes an `NVMLError`."""
    gpus = _started()
    if not isinstance(handle, c_nvmlDevice_t) or not 0 < (handle.value or 0) <= len(gpus):
        raise NVMLError(constants.NVML_ERROR_INVALID_ARGUMENT)
    with _as_nvml_errors():
        yield gpus[(handle.value or 0) - 1]


def nvmlInitWithFlags(flags: int) -> None:
    global _starts, _gpus
    with _lock:
        if not _starts:
            try:
                with _as_nvml_errors():
                    _gpus = monitoring.gpus()
            except RuntimeError as error:  # Its message lists where the library was sought.
                raise NVMLError(constants.NVML_ERROR_LIBRARY_NOT_FOUND) from error
        _starts += 1


def nvmlInit() -> None:
    nvmlInitWithFlags(0)


def nvmlShutdown() -> None:
    """AMD SMI itself stays started, because `hip.monitoring` shares it."""
    global _starts
    with _lock:
        _started()
        _starts -= 1


def nvmlDeviceGetCount() -> int:
    return len(_started())


def nvmlDeviceGetHandleByIndex(index: int) -> c_nvmlDevice_t:
    if not 0 <= index < len(_started()):
        raise NVMLError(constants.NVML_ERROR_INVALID_ARGUMENT)
    return c_nvmlDevice_t(int(index) + 1)


def _handle_with(attribute: str, value: str) -> c_nvmlDevice_t:
    with _as_nvml_errors():
        for gpu in _started():
            if getattr(gpu, attribute) == value:
                return nvmlDeviceGetHandleByIndex(gpu.index)
    raise NVMLError(constants.NVML_ERROR_NOT_FOUND)


def _text(value: str | bytes) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def nvmlDeviceGetHandleByUUID(uuid: str | bytes) -> c_nvmlDevice_t:
    return _handle_with("uuid", _text(uuid).removeprefix("GPU-").lower())


def nvmlDeviceGetHandleByPciBusId(pciBusId: str | bytes) -> c_nvmlDevice_t:
    """The domain may have any number of digits, or be left out."""
    parts = re.fullmatch(r"(?:([0-9a-f]+):)?([0-9a-f]+):([0-9a-f]+)(?:\.([0-7]))?", _text(pciBusId).lower())
    if not parts:
        raise NVMLError(constants.NVML_ERROR_INVALID_ARGUMENT)
    domain, bus, device, function = (int(part, 16) for part in parts.groups("0"))
    return _handle_with("pci_bus_id", f"{domain:04x}:{bus:02x}:{device:02x}.{function}")


def nvmlSystemGetDriverVersion() -> str:
    """The version of the amdgpu driver."""
    first = known(next(iter(_started()), None))
    with _as_nvml_errors():
        info: amdsmi.amdsmi_driver_info_t = known(monitoring.query(amdsmi.amdsmi_get_gpu_driver_info, first.handle))
    return info.driver_version.decode(errors="replace")
