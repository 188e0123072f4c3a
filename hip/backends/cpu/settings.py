"""What the environment says about the CPU back end. The device's shape is read once, when the back end starts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path


def _number(variable: str, default: int, allowed: Sequence[int]) -> int:
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if text in map(str, allowed):
        return int(text)
    choices = f"from {allowed[0]} to {allowed[-1]}" if isinstance(allowed, range) else " or ".join(map(str, allowed))
    raise RuntimeError(f"{variable} is {text!r}; it must be {choices}")


DEVICES = _number("HIP_PYTHON_CPU_DEVICES", 1, range(1, 65))
WARP_SIZE = _number("HIP_PYTHON_CPU_WARP_SIZE", 64, (32, 64))
CORES = _number("HIP_PYTHON_CPU_CORES", len(os.sched_getaffinity(0)), range(1, 1025))


def is_checking() -> bool:
    return bool(_number("HIP_PYTHON_CPU_CHECK", 0, (0, 1)))


def cache_folder() -> Path | None:
    chosen = os.environ.get("HIP_PYTHON_CPU_CACHE")
    if chosen:
        return None if chosen == "off" else Path(chosen)
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(base, "hip-bindings", "kernels") if os.path.isabs(base) else None
