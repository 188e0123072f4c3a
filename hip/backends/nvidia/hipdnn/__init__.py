"""hipDNN over cuDNN 9's backend API, with generated kernels for what cuDNN has no engine for."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable
from functools import cache, partial

from hip.backends._hipdnn import api, program
from hip.backends._hipdnn.engine import Device, Engine
from hip.backends.nvidia import libraries, translation
from hip.backends.nvidia.hipdnn import partition

_RANGE = (ctypes.c_int * 2)(11, 12)  # CU_POINTER_ATTRIBUTE_RANGE_START_ADDR and _SIZE
_driver = cache(lambda: libraries.load("driver"))


def _accessible_bytes(address: int) -> int:
    """Unlike `cuMemGetAddressRange`, this spans the whole of a reservation that is mapped in pieces."""
    start, size = ctypes.c_size_t(), ctypes.c_size_t()
    results = (ctypes.c_size_t * 2)(ctypes.addressof(start), ctypes.addressof(size))
    _driver().cuPointerGetAttributes(2, _RANGE, results, ctypes.c_size_t(address))
    return max(0, start.value + size.value - address)


def _quick_check(device: int, ranges: list[tuple[int, int]]) -> Callable[[], int]:
    table = (ctypes.c_size_t * (2 * len(ranges)))(*itertools.chain.from_iterable(ranges))
    return partial(translation().hip_nvidia_ranges_are_usable, device, table, len(ranges))


_NOTES = ("RUNTIME_COMPILATION", "SUPPORTS_GRAPH_CAPTURE", "EXTERNAL_LIBRARY_DEPENDENCY")
_DEVICE = Device([Engine(2, "CUDNN", partition.build, _NOTES), program.KERNELS], _accessible_bytes, _quick_check)


def resolve(symbol: str) -> int | None:
    return api.resolve(symbol, _DEVICE)
