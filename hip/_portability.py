"""`hip.PortabilityWarning`, and how a back end issues it."""

from __future__ import annotations

import sys
import warnings
from types import FrameType

_OWN_PACKAGES = ("hip", "hip_python_as_cuda", "cuda")


class PortabilityWarning(UserWarning):
    """A call worked on the CPU back end, but on ROCm it would fail or give another value."""

    __module__ = "hip"


def programs_frame() -> tuple[FrameType, int]:
    """The nearest frame outside these packages, and its `stacklevel` as the caller counts it."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _OWN_PACKAGES:
        frame, level = frame.f_back, level + 1
    return frame, level


def warn_of_rocm(message: str) -> None:
    """Warns at the program's own line. `message` names the call and says what ROCm would do."""
    warnings.warn(message, PortabilityWarning, stacklevel=programs_frame()[1])
