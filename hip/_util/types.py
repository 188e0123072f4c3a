"""hip-python's import path for the classes of `hip.types`."""

from hip.types import (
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
