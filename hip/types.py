"""The types that calls take and return."""

from hip._runtime.core import (
    CStr,
    DeviceArray,
    Handle,
    ImmortalCStr,
    ListOfBytes,
    ListOfInt,
    ListOfPointer,
    ListOfUnsigned,
    ListOfUnsignedLong,
    NDBuffer,
    Pointer,
    Struct,
)

__all__ = [
    "CStr",
    "DeviceArray",
    "Handle",
    "ImmortalCStr",
    "ListOfBytes",
    "ListOfInt",
    "ListOfPointer",
    "ListOfUnsigned",
    "ListOfUnsignedLong",
    "NDBuffer",
    "Pointer",
    "Struct",
]
