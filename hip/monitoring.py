"""What AMD's GPUs are doing, from AMD SMI.

    for gpu in hip.monitoring.gpus():
        print(gpu.name, gpu.memory_used, gpu.memory_total, gpu.load, gpu.temperature, gpu.processes)

Each property asks the driver anew. It is None if the GPU or the installed version of AMD SMI cannot tell; any other
failure raises `hip.Error`.
"""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from hip import amdsmi, camdsmi
from hip._runtime.checking import Error, check

__all__ = ["Gpu", "Process", "gpus", "query"]

_CANNOT_TELL = {
    amdsmi.AMDSMI_STATUS_NOT_SUPPORTED,
    amdsmi.AMDSMI_STATUS_NOT_YET_IMPLEMENTED,
    amdsmi.AMDSMI_STATUS_NO_DATA,
    # The driver's table of metrics has a format that this version of the library does not read.
    amdsmi.AMDSMI_STATUS_UNEXPECTED_DATA,
    amdsmi.AMDSMI_STATUS_UNEXPECTED_SIZE,
}
_NOT_AVAILABLE = {2**16 - 1, 2**32 - 1, 2**64 - 1}  # what a field of each width holds when it has no reading
_PROCESS_LIST_ATTEMPTS = 10


def query(function: Callable[..., Any], *arguments: Any) -> Any:
    """The results of one of `hip.amdsmi`'s functions; None if the GPU or this version of the library cannot tell."""
    try:
        result = function(*arguments)
    except RuntimeError:  # The installed library lacks the function, or has it with another ABI.
        return None
    return None if result[0] in _CANNOT_TELL else check(result)


def _reading(*values: int | None) -> int | None:
    """The first of `values` that is a measurement."""
    return next((value for value in values if value is not None and value not in _NOT_AVAILABLE), None)


@dataclass(frozen=True)
class Process:
    """A process that uses a GPU, with the bytes of that GPU's memory that it holds."""

    pid: int
    name: str
    memory_used: int  # bytes of this GPU's memory


@dataclass(frozen=True)
class Gpu:
    """One AMD GPU, whose properties are its current readings.

    `index` counts the machine's GPUs in AMD SMI's order, which need not be HIP's. `handle` is for `hip.amdsmi`.
    """

    index: int
    handle: amdsmi.amdsmi_processor_handle

    def _asic_info(self) -> amdsmi.amdsmi_asic_info_t | None:
        version = query(amdsmi.amdsmi_get_lib_version)
        if version is None or version.major != 26:
            info: amdsmi.amdsmi_asic_info_t | None = query(amdsmi.amdsmi_get_gpu_asic_info, self.handle)
            return info
        # Some releases of AMD SMI 26 write 8 reserved bytes more, so the bindings refuse the call. With room for
        # those it is safe, because the fields are in their usual places.
        room = ctypes.create_string_buffer(2 * amdsmi.amdsmi_asic_info_t.c_sizeof())
        library = camdsmi._library.open()[0].with_ctypes()
        status = amdsmi.amdsmi_status_t(library.amdsmi_get_gpu_asic_info(self.handle.as_c_void_p(), room))
        return None if status in _CANNOT_TELL else check((status, amdsmi.amdsmi_asic_info_t.fromObj(room)))

    @property
    def name(self) -> str | None:
        """The product's name."""
        info = self._asic_info()
        return None if info is None else info.market_name.decode(errors="replace")

    @property
    def architecture(self) -> str | None:
        """The architecture, such as "gfx942"."""
        info = self._asic_info()
        version = None if info is None else _reading(info.target_graphics_version)
        return f"gfx{version:x}" if version else None

    @property
    def uuid(self) -> str | None:
        """The text that identifies this GPU, whatever its index."""
        found = query(amdsmi.amdsmi_get_gpu_device_uuid, self.handle, amdsmi.AMDSMI_GPU_UUID_SIZE)
        return None if found is None else str(found)

    @property
    def pci_bus_id(self) -> str | None:
        """The PCI address, such as "0000:c1:00.0", which `hipDeviceGetByPCIBusId` turns into HIP's device number."""
        number = query(amdsmi.amdsmi_get_gpu_bdf_id, self.handle)
        if number is None:
            return None
        return f"{number >> 32:04x}:{number >> 8 & 0xFF:02x}:{number >> 3 & 0x1F:02x}.{number & 0x7}"

    @property
    def memory_total(self) -> int | None:
        """The size of its memory, in bytes."""
        total: int | None = query(amdsmi.amdsmi_get_gpu_memory_total, self.handle, amdsmi.AMDSMI_MEM_TYPE_VRAM)
        return total

    @property
    def memory_used(self) -> int | None:
        """The bytes of its memory that are in use."""
        used: int | None = query(amdsmi.amdsmi_get_gpu_memory_usage, self.handle, amdsmi.AMDSMI_MEM_TYPE_VRAM)
        return used

    @property
    def load(self) -> int | None:
        """The share of the time for which the GPU was busy, in percent."""
        activity = query(amdsmi.amdsmi_get_gpu_activity, self.handle)
        if activity is not None and (percent := _reading(activity.gfx_activity)) is not None:
            return percent
        return _reading(query(amdsmi.amdsmi_get_gpu_busy_percent, self.handle))

    @property
    def memory_load(self) -> int | None:
        """The share of the time for which its memory was busy, in percent."""
        activity = query(amdsmi.amdsmi_get_gpu_activity, self.handle)
        return None if activity is None else _reading(activity.umc_activity)

    @property
    def temperature(self) -> int | None:
        """The temperature of the chip's edge in degrees Celsius, or of its hot spot if the edge has no sensor."""
        sensors = amdsmi.AMDSMI_TEMPERATURE_TYPE_EDGE, amdsmi.AMDSMI_TEMPERATURE_TYPE_HOTSPOT
        current = amdsmi.AMDSMI_TEMP_CURRENT
        return _reading(*(query(amdsmi.amdsmi_get_temp_metric, self.handle, each, current) for each in sensors))

    @property
    def power(self) -> int | None:
        """The power that it draws, in watts."""
        info = query(amdsmi.amdsmi_get_power_info, self.handle)
        return None if info is None else _reading(info.current_socket_power, info.average_socket_power)

    @property
    def power_limit(self) -> float | None:
        """The most power that it may draw, in watts."""
        info = query(amdsmi.amdsmi_get_power_cap_info, self.handle, 0)
        microwatts = None if info is None else _reading(info.power_cap)
        return microwatts / 1e6 if microwatts else None

    @property
    def processes(self) -> list[Process] | None:
        """The processes that use this GPU, as far as the user may see them."""
        for attempts_left in reversed(range(_PROCESS_LIST_ATTEMPTS)):
            try:
                found = query(amdsmi.amdsmi_get_gpu_process_list, self.handle)
                break
            except Error as error:
                # A process may start between the call that counts them and the call that lists them.
                if error.status != amdsmi.AMDSMI_STATUS_OUT_OF_RESOURCES or not attempts_left:
                    raise
        if found is None:
            return None
        return [Process(each.pid, os.fsdecode(each.name), each.memory_usage.vram_mem) for each in found[1]]


_starting = threading.Lock()  # AMD SMI must not be started by two threads at once


@cache
def _start() -> None:
    check(amdsmi.amdsmi_init(amdsmi.AMDSMI_INIT_AMD_GPUS))


def gpus() -> list[Gpu]:
    """Every AMD GPU of the machine, whatever HIP_VISIBLE_DEVICES says. It raises `hip.Error` if there is no driver."""
    with _starting:
        _start()
    handles = []
    _, sockets = check(amdsmi.amdsmi_get_socket_handles())
    for socket in sockets:
        _, processors = check(amdsmi.amdsmi_get_processor_handles(socket))
        for processor in processors:
            if check(amdsmi.amdsmi_get_processor_type(processor)) == amdsmi.AMDSMI_PROCESSOR_TYPE_AMD_GPU:
                handles.append(processor)
    return [Gpu(index, handle) for index, handle in enumerate(handles)]
