"""The functions that common tools call, and that AMD SMI has no answer to."""

# ruff: noqa: F822
from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from hip_python_as_cuda.pynvml.constants import NVML_ERROR_NOT_SUPPORTED
from hip_python_as_cuda.pynvml.errors import NVMLError

__all__ = [
    "nvmlDeviceGetBAR1MemoryInfo", "nvmlDeviceGetComputeInstanceId", "nvmlDeviceGetComputeMode",
    "nvmlDeviceGetCurrentDriverModel", "nvmlDeviceGetDecoderUtilization",
    "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", "nvmlDeviceGetDisplayActive", "nvmlDeviceGetDisplayMode",
    "nvmlDeviceGetDriverModel", "nvmlDeviceGetEncoderUtilization", "nvmlDeviceGetFieldValues",
    "nvmlDeviceGetGpuInstanceId", "nvmlDeviceGetGraphicsRunningProcesses", "nvmlDeviceGetGraphicsRunningProcesses_v2",
    "nvmlDeviceGetGraphicsRunningProcesses_v3", "nvmlDeviceGetMPSComputeRunningProcesses",
    "nvmlDeviceGetMaxMigDeviceCount", "nvmlDeviceGetMigDeviceHandleByIndex", "nvmlDeviceGetMigMode",
    "nvmlDeviceGetNvLinkState", "nvmlDeviceGetPcieThroughput", "nvmlDeviceGetPendingDriverModel",
    "nvmlDeviceGetPerformanceState", "nvmlDeviceGetPersistenceMode", "nvmlDeviceGetProcessUtilization",
    "nvmlSystemGetCudaDriverVersion",
]  # fmt: skip


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        """Raises `NVMLError_NotSupported`."""
        raise NVMLError(NVML_ERROR_NOT_SUPPORTED)

    refuse.__name__ = refuse.__qualname__ = name
    return refuse


globals().update({name: _refusing(name) for name in __all__})
