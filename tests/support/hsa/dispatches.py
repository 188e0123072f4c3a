"""What reached the dispatch packets, in a process that runs over the stand-in HSA runtime."""

import ctypes
import struct
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from hip import check, hip


class _Entry(ctypes.Structure):
    """`Dispatch` of native/dispatch_log.cpp."""

    _fields_ = (
        ("kernel", ctypes.c_char * 1024),
        ("device", ctypes.c_uint32),
        ("work_items", ctypes.c_uint32 * 3),
        ("workgroup", ctypes.c_uint32 * 3),
        ("group_segment_size", ctypes.c_uint32),
        ("argument_size", ctypes.c_uint32),
        ("arguments", ctypes.c_ubyte * 8192),
    )


@dataclass
class Dispatch:
    kernel: str
    device: int
    grid: tuple  # in blocks, as HIP counts it
    block: tuple
    shared_bytes: int
    arguments: bytes  # the kernel's own, and then the hidden ones that the runtime adds

    def unpack(self, layout):
        """The first arguments, read by a format of the `struct` module."""
        return struct.unpack_from(layout, self.arguments)


@cache
def _runtime():
    library = ctypes.CDLL("libhsa-runtime64.so.1")
    library.stand_in_dispatch_count.restype = ctypes.c_uint64
    library.stand_in_read_dispatch.restype = ctypes.c_bool
    return library


def _count():
    """The number of dispatches so far, once both devices are idle."""
    current = check(hip.hipGetDevice())
    for device in range(check(hip.hipGetDeviceCount())):
        check(hip.hipSetDevice(device))
        check(hip.hipDeviceSynchronize())
    check(hip.hipSetDevice(current))
    return _runtime().stand_in_dispatch_count()


def _read(index):
    entry = _Entry()
    found = _runtime().stand_in_read_dispatch(ctypes.c_uint64(index), ctypes.byref(entry))
    assert found, "nothing was dispatched, or more than the 64 kernels that the log holds"
    block = tuple(entry.workgroup)
    grid = tuple(-(-items // threads) for items, threads in zip(entry.work_items, block, strict=True))
    arguments = bytes(entry.arguments)[: entry.argument_size]
    return Dispatch(entry.kernel.decode(), entry.device, grid, block, entry.group_segment_size, arguments)


def last_dispatch():
    return _read(_count() - 1)


@contextmanager
def recorded_dispatches():
    """Gives a list that holds, after the block, every dispatch that the block caused."""
    first = _count()
    dispatches = []
    yield dispatches
    dispatches.extend(_read(index) for index in range(first, _count()))
