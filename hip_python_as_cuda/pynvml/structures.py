"""NVML's structs, with its layouts, because some tools pass them to `_nvmlGetFunctionPointer`'s functions."""

from __future__ import annotations

import ctypes
from ctypes import c_char, c_longlong, c_uint, c_ulonglong
from types import SimpleNamespace
from typing import Any

__all__ = [
    "c_nvmlDevice_t", "c_nvmlFieldValue_t", "c_nvmlMemory_t", "c_nvmlMemory_v2_t", "c_nvmlProcessInfo_t",
    "c_nvmlUtilization_t", "nvmlPciInfo_t", "nvmlStructToFriendlyObject",
]  # fmt: skip


class c_nvmlDevice_t(ctypes.c_void_p):
    """Its value is the GPU's index plus one."""


class _PrintableStructure(ctypes.Structure):
    """Its text fields read as `str`."""

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return value.decode() if isinstance(value, bytes) else value

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}: {getattr(self, name)}' for name, *_ in self._fields_)})"


def nvmlStructToFriendlyObject(struct: ctypes.Structure) -> SimpleNamespace:
    """A plain object with the struct's fields, which may then be given values of any type."""
    return SimpleNamespace(**{name: getattr(struct, name) for name, *_ in struct._fields_})


class c_nvmlMemory_t(_PrintableStructure):
    _fields_ = (("total", c_ulonglong), ("free", c_ulonglong), ("used", c_ulonglong))


class c_nvmlMemory_v2_t(_PrintableStructure):
    _fields_ = (
        ("version", c_uint),
        ("total", c_ulonglong),
        ("reserved", c_ulonglong),
        ("free", c_ulonglong),
        ("used", c_ulonglong),
    )


class c_nvmlUtilization_t(_PrintableStructure):
    _fields_ = (("gpu", c_uint), ("memory", c_uint))


class c_nvmlProcessInfo_t(_PrintableStructure):
    _fields_ = (
        ("pid", c_uint),
        ("usedGpuMemory", c_ulonglong),
        ("gpuInstanceId", c_uint),
        ("computeInstanceId", c_uint),
    )


class nvmlPciInfo_t(_PrintableStructure):
    _fields_ = (
        ("busIdLegacy", c_char * 16),
        ("domain", c_uint),
        ("bus", c_uint),
        ("device", c_uint),
        ("pciDeviceId", c_uint),
        ("pciSubSystemId", c_uint),
        ("busId", c_char * 32),
    )


class c_nvmlFieldValue_t(_PrintableStructure):
    _fields_ = (
        ("fieldId", c_uint),
        ("scopeId", c_uint),
        ("timestamp", c_longlong),
        ("latencyUsec", c_longlong),
        ("valueType", c_uint),
        ("nvmlReturn", c_uint),
        ("value", c_ulonglong),
    )
