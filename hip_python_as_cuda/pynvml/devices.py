"""What can be read of a device, in NVML's units."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from hip import amdsmi
from hip.monitoring import query
from hip_python_as_cuda.pynvml import constants, structures
from hip_python_as_cuda.pynvml.errors import NVMLError
from hip_python_as_cuda.pynvml.session import known, reading
from hip_python_as_cuda.pynvml.structures import c_nvmlDevice_t

__all__ = [
    "nvmlDeviceGetClockInfo", "nvmlDeviceGetComputeRunningProcesses", "nvmlDeviceGetComputeRunningProcesses_v2",
    "nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetCpuAffinity", "nvmlDeviceGetCpuAffinityWithinScope",
    "nvmlDeviceGetCudaComputeCapability", "nvmlDeviceGetEnforcedPowerLimit", "nvmlDeviceGetFanSpeed",
    "nvmlDeviceGetIndex", "nvmlDeviceGetMaxClockInfo", "nvmlDeviceGetMemoryInfo", "nvmlDeviceGetName",
    "nvmlDeviceGetNumaNodeId", "nvmlDeviceGetP2PStatus", "nvmlDeviceGetPciInfo", "nvmlDeviceGetPowerManagementLimit",
    "nvmlDeviceGetPowerUsage", "nvmlDeviceGetSerial", "nvmlDeviceGetTemperature", "nvmlDeviceGetTotalEccErrors",
    "nvmlDeviceGetUUID", "nvmlDeviceGetUtilizationRates", "nvmlDeviceIsMigDeviceHandle",
]  # fmt: skip

_AMD_VENDOR_ID = 0x1002
_NO_INSTANCE = 0xFFFFFFFF
_NO_CLOCK = (0xFFFF, 0xFFFFFFFF)
_CLOCKS = {
    constants.NVML_CLOCK_GRAPHICS: amdsmi.AMDSMI_CLK_TYPE_GFX,
    constants.NVML_CLOCK_SM: amdsmi.AMDSMI_CLK_TYPE_GFX,
    constants.NVML_CLOCK_MEM: amdsmi.AMDSMI_CLK_TYPE_MEM,
    constants.NVML_CLOCK_VIDEO: amdsmi.AMDSMI_CLK_TYPE_VCLK0,
}


def _require(is_valid: bool) -> None:
    if not is_valid:
        raise NVMLError(constants.NVML_ERROR_INVALID_ARGUMENT)


def _ask(function: Callable[..., Any], handle: c_nvmlDevice_t, *arguments: Any) -> Any:
    with reading(handle) as gpu:
        return known(query(function, gpu.handle, *arguments))


def nvmlDeviceGetIndex(handle: c_nvmlDevice_t) -> int:
    with reading(handle) as gpu:
        return gpu.index


def nvmlDeviceIsMigDeviceHandle(device: c_nvmlDevice_t) -> bool:
    """AMD SMI lists each partition of a GPU as a whole device."""
    with reading(device):
        return False


def nvmlDeviceGetName(handle: c_nvmlDevice_t) -> str:
    with reading(handle) as gpu:
        return known(gpu.name)


def nvmlDeviceGetUUID(handle: c_nvmlDevice_t) -> str:
    with reading(handle) as gpu:
        return f"GPU-{known(gpu.uuid)}"


def nvmlDeviceGetSerial(handle: c_nvmlDevice_t) -> str:
    serial: str = _ask(amdsmi.amdsmi_get_gpu_board_info, handle).product_serial.decode(errors="replace")
    return known(None if serial in ("", "N/A") else serial)


def nvmlDeviceGetCudaComputeCapability(handle: c_nvmlDevice_t) -> tuple[int, int]:
    """The architecture's major and minor version, as HIP gives them: (9, 4) for gfx942."""
    with reading(handle) as gpu:
        digits = known(gpu.architecture).removeprefix("gfx")
    return int(digits[:-2]), int(digits[-2], 16)


def nvmlDeviceGetPciInfo(handle: c_nvmlDevice_t) -> structures.nvmlPciInfo_t:
    with reading(handle) as gpu:
        bus_id = known(gpu.pci_bus_id).upper()
        subsystem = query(amdsmi.amdsmi_get_gpu_subsystem_id, gpu.handle) or 0
    domain, bus, device = (int(part, 16) for part in bus_id.partition(".")[0].split(":"))
    model = _ask(amdsmi.amdsmi_get_gpu_id, handle) << 16 | _AMD_VENDOR_ID
    long_id = f"{domain:08X}:{bus_id.partition(':')[2]}"
    return structures.nvmlPciInfo_t(bus_id.encode(), domain, bus, device, model, subsystem << 16, long_id.encode())


def nvmlDeviceGetMemoryInfo(
    handle: c_nvmlDevice_t, version: int | None = None
) -> structures.c_nvmlMemory_t | structures.c_nvmlMemory_v2_t:
    """In bytes. AMD SMI counts what the driver reserves as used."""
    with reading(handle) as gpu:
        total, used = known(gpu.memory_total), known(gpu.memory_used)
    if not version:
        return structures.c_nvmlMemory_t(total, total - used, used)
    if version != constants.nvmlMemory_v2:
        raise NVMLError(constants.NVML_ERROR_ARGUMENT_VERSION_MISMATCH)
    return structures.c_nvmlMemory_v2_t(version, total, 0, total - used, used)


def nvmlDeviceGetUtilizationRates(handle: c_nvmlDevice_t) -> structures.c_nvmlUtilization_t:
    """In percent."""
    with reading(handle) as gpu:
        return structures.c_nvmlUtilization_t(known(gpu.load), known(gpu.memory_load))


def nvmlDeviceGetTemperature(handle: c_nvmlDevice_t, sensor: int) -> int:
    _require(sensor == constants.NVML_TEMPERATURE_GPU)
    with reading(handle) as gpu:
        return known(gpu.temperature)


def nvmlDeviceGetFanSpeed(handle: c_nvmlDevice_t) -> int:
    """In percent."""
    speed: int = _ask(amdsmi.amdsmi_get_gpu_fan_speed, handle, 0)
    highest: int = known(_ask(amdsmi.amdsmi_get_gpu_fan_speed_max, handle, 0) or None)
    return round(100 * speed / highest)


def nvmlDeviceGetPowerUsage(handle: c_nvmlDevice_t) -> int:
    """In milliwatts."""
    with reading(handle) as gpu:
        return 1000 * known(gpu.power)


def nvmlDeviceGetPowerManagementLimit(handle: c_nvmlDevice_t) -> int:
    """In milliwatts."""
    with reading(handle) as gpu:
        return round(1000 * known(gpu.power_limit))


nvmlDeviceGetEnforcedPowerLimit = nvmlDeviceGetPowerManagementLimit


def _megahertz(handle: c_nvmlDevice_t, clock: int, field: str) -> int:
    _require(clock in _CLOCKS)
    value: int = getattr(_ask(amdsmi.amdsmi_get_clock_info, handle, _CLOCKS[clock]), field)
    return known(None if value in _NO_CLOCK else value)


def nvmlDeviceGetClockInfo(handle: c_nvmlDevice_t, type: int) -> int:
    return _megahertz(handle, type, "clk")


def nvmlDeviceGetMaxClockInfo(handle: c_nvmlDevice_t, type: int) -> int:
    return _megahertz(handle, type, "max_clk")


def nvmlDeviceGetTotalEccErrors(handle: c_nvmlDevice_t, errorType: int, counterType: int) -> int:
    """The driver counts from when it was loaded, which NVML calls volatile."""
    fields = {
        constants.NVML_MEMORY_ERROR_TYPE_CORRECTED: "correctable_count",
        constants.NVML_MEMORY_ERROR_TYPE_UNCORRECTED: "uncorrectable_count",
    }
    _require(errorType in fields)
    if counterType != constants.NVML_VOLATILE_ECC:
        raise NVMLError(constants.NVML_ERROR_NOT_SUPPORTED)
    return int(getattr(_ask(amdsmi.amdsmi_get_gpu_total_ecc_count, handle), fields[errorType]))


def nvmlDeviceGetComputeRunningProcesses(handle: c_nvmlDevice_t) -> list[SimpleNamespace]:
    with reading(handle) as gpu:
        processes = known(gpu.processes)
    infos = (
        structures.c_nvmlProcessInfo_t(each.pid, each.memory_used, _NO_INSTANCE, _NO_INSTANCE) for each in processes
    )
    return list(map(structures.nvmlStructToFriendlyObject, infos))


nvmlDeviceGetComputeRunningProcesses_v2 = nvmlDeviceGetComputeRunningProcesses
nvmlDeviceGetComputeRunningProcesses_v3 = nvmlDeviceGetComputeRunningProcesses


def nvmlDeviceGetP2PStatus(device1: c_nvmlDevice_t, device2: c_nvmlDevice_t, p2pIndex: int) -> int:
    """A direct xGMI link counts as NVLink."""
    with reading(device2) as peer:
        if p2pIndex == constants.NVML_P2P_CAPS_INDEX_NVLINK:
            hops, kind = _ask(amdsmi.amdsmi_topo_get_link_type, device1, peer.handle)
            works = hops == 1 and kind == amdsmi.AMDSMI_LINK_TYPE_XGMI
        elif p2pIndex in (constants.NVML_P2P_CAPS_INDEX_READ, constants.NVML_P2P_CAPS_INDEX_WRITE):
            works = _ask(amdsmi.amdsmi_is_P2P_accessible, device1, peer.handle)
        else:
            raise NVMLError(constants.NVML_ERROR_NOT_SUPPORTED)
    return constants.NVML_P2P_STATUS_OK if works else constants.NVML_P2P_STATUS_NOT_SUPPORTED


def nvmlDeviceGetNumaNodeId(device: c_nvmlDevice_t) -> int:
    return int(_ask(amdsmi.amdsmi_topo_get_numa_node_number, device))


def nvmlDeviceGetCpuAffinityWithinScope(
    handle: c_nvmlDevice_t, cpuSetSize: int, scope: int
) -> ctypes.Array[ctypes.c_ulonglong]:
    """`cpuSetSize` words, with a bit for each CPU near the device."""
    scopes = {
        constants.NVML_AFFINITY_SCOPE_NODE: amdsmi.AMDSMI_AFFINITY_SCOPE_NODE,
        constants.NVML_AFFINITY_SCOPE_SOCKET: amdsmi.AMDSMI_AFFINITY_SCOPE_SOCKET,
    }
    _require(scope in scopes and cpuSetSize > 0)
    words = _ask(amdsmi.amdsmi_get_cpu_affinity_with_scope, handle, cpuSetSize, scopes[scope])
    return (ctypes.c_ulonglong * cpuSetSize)(*words)


def nvmlDeviceGetCpuAffinity(handle: c_nvmlDevice_t, cpuSetSize: int) -> ctypes.Array[ctypes.c_ulonglong]:
    return nvmlDeviceGetCpuAffinityWithinScope(handle, cpuSetSize, constants.NVML_AFFINITY_SCOPE_NODE)
