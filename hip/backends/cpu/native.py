"""The runtime's shared library."""

from __future__ import annotations

import ctypes
from pathlib import Path

try:
    library = ctypes.CDLL(str(Path(__file__).with_name("libhip_cpu.so")))
except OSError as error:
    raise ImportError(str(error)) from None
