"""A few functions in NVML's C form. nvitop and gpustat ask `_nvmlGetFunctionPointer` for them, to choose a version."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from hip_python_as_cuda.pynvml import constants, devices, unsupported
from hip_python_as_cuda.pynvml.errors import NVMLError
from hip_python_as_cuda.pynvml.structures import c_nvmlDevice_t, c_nvmlMemory_v2_t, c_nvmlProcessInfo_t


def _target(reference: Any, kind: type[Any]) -> Any:
    """What a ctypes pointer, array or `byref` points to, as a `kind`."""
    if not ctypes.cast(reference, ctypes.c_void_p):
        raise NVMLError(constants.NVML_ERROR_INVALID_ARGUMENT)
    return ctypes.cast(reference, ctypes.POINTER(kind))


def _memory(handle: c_nvmlDevice_t, memory: Any) -> None:
    found = devices.nvmlDeviceGetMemoryInfo(handle)
    _target(memory, type(found))[0] = found


def _memory_v2(handle: c_nvmlDevice_t, memory: Any) -> None:
    _target(memory, c_nvmlMemory_v2_t)[0] = devices.nvmlDeviceGetMemoryInfo(handle, constants.nvmlMemory_v2)


def _temperature(handle: c_nvmlDevice_t, sensor: ctypes.c_uint | int, degrees: Any) -> None:
    number = sensor if isinstance(sensor, int) else sensor.value
    _target(degrees, ctypes.c_uint)[0] = devices.nvmlDeviceGetTemperature(handle, number)


def _processes(handle: c_nvmlDevice_t, count: Any, infos: Any) -> None:
    found, counter = devices.nvmlDeviceGetComputeRunningProcesses(handle), _target(count, ctypes.c_uint)
    room, counter[0] = counter[0], len(found)
    if room < len(found):
        raise NVMLError(constants.NVML_ERROR_INSUFFICIENT_SIZE)
    for index, process in enumerate(found):
        _target(infos, c_nvmlProcessInfo_t)[index] = c_nvmlProcessInfo_t(**vars(process))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(unsupported, name) for name in unsupported.__all__},
    "nvmlDeviceGetMPSComputeRunningProcesses_v3": vars(unsupported)["nvmlDeviceGetMPSComputeRunningProcesses"],
    "nvmlDeviceGetMemoryInfo": _memory,
    "nvmlDeviceGetMemoryInfo_v2": _memory_v2,
    "nvmlDeviceGetTemperature": _temperature,
    "nvmlDeviceGetComputeRunningProcesses_v2": _processes,
    "nvmlDeviceGetComputeRunningProcesses_v3": _processes,
}


def _nvmlGetFunctionPointer(name: str) -> Callable[..., int]:
    """A function that takes ctypes arguments and returns NVML's status."""
    if name not in _FUNCTIONS:
        raise NVMLError(constants.NVML_ERROR_FUNCTION_NOT_FOUND)

    def call(*arguments: Any) -> int:
        try:
            _FUNCTIONS[name](*arguments)
        except NVMLError as error:
            return error.value
        return constants.NVML_SUCCESS

    return call
