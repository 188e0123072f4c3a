"""hipDNN over cuDNN 9's backend API, with generated kernels for what cuDNN has no engine for."""

from __future__ import annotations

import ctypes
import threading
from functools import cache, partial

from hip.backends._hipdnn import api, program
from hip.backends._hipdnn.engine import Device, Engine
from hip.backends.nvidia import libraries
from hip.backends.nvidia.hipdnn import partition

_RANGE = (ctypes.c_int * 2)(11, 12)  # CU_POINTER_ATTRIBUTE_RANGE_START_ADDR and _SIZE


class _RangeQuery(threading.local):
    """Each execution asks about every pointer, so the call and its results are set up once for each thread."""

    def __init__(self) -> None:
        self.found = (ctypes.c_size_t * 2)()
        first = ctypes.addressof(self.found)
        results = (ctypes.c_size_t * 2)(first, first + ctypes.sizeof(ctypes.c_size_t))
        self.ask = partial(libraries.load("driver").cuPointerGetAttributes, 2, _RANGE, results)


_query = cache(_RangeQuery)


def _accessible_bytes(address: int) -> int:
    """Unlike `cuMemGetAddressRange`, this spans the whole of a reservation that is mapped in pieces."""
    query = _query()
    found = query.found
    found[1] = 0
    query.ask(ctypes.c_size_t(address))
    size: int = found[1]
    return size and found[0] + size - address


_NOTES = ("RUNTIME_COMPILATION", "SUPPORTS_GRAPH_CAPTURE", "EXTERNAL_LIBRARY_DEPENDENCY")
_DEVICE = Device([Engine(2, "CUDNN", partition.build, _NOTES), program.KERNELS], _accessible_bytes)


def resolve(symbol: str) -> int | None:
    return api.resolve(symbol, _DEVICE)
