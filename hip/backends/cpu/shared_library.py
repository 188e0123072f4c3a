"""The runtime's shared library, started with the settings."""

from __future__ import annotations

import atexit
import ctypes
from pathlib import Path

from hip.backends.cpu import reports, settings

_PATIENCE_AT_EXIT = 3  # seconds without progress, after which queued work is dropped

try:
    library = ctypes.CDLL(str(Path(__file__).with_name("libhip_cpu.so")))
except OSError as error:
    raise ImportError(str(error)) from None

library.hipCpuConfigure(settings.DEVICES, settings.WARP_SIZE, settings.CORES)
library.hipCpuReportTo(ctypes.py_object(reports.warn), ctypes.py_object(reports.explain))
atexit.register(library.hipCpuDrain, _PATIENCE_AT_EXIT)
