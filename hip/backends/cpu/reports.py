"""What a call tells the program besides its status: where ROCm would differ, and where a kernel failed."""

from __future__ import annotations

import ctypes
import sys
import threading
from types import FrameType

from hip import _portability

# These call the runtime and hiprtc on their own account. On ROCm, AMD's libraries stand in their place, and
# the CUDA layer's compiler passes other source.
_LIBRARY_MODULES = (
    "hip.backends._hipdnn",
    "hip.backends.cpu.hipdnn",
    "hip.backends.cpu.services",
    "hip.backends.cpu.streams",
    "hip_python_as_cuda._compiler",
)


class _LastFailure(threading.local):
    status = ""
    detail = ""


_last = _LastFailure()


def is_within_a_library() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_globals.get("__name__", "").startswith(_LIBRARY_MODULES):
        frame = frame.f_back
    return frame is not None


def warn(call: str, outcome: str) -> None:
    if not is_within_a_library():
        _portability.warn_of_rocm(f"{call}: ROCm would {outcome}")


def explain(status: str, text: bytes, offsets: str, code_address: int, code_size: int) -> None:
    """Keeps the cause of a failure. `offsets` is a kernel's call stack within its code object."""
    detail = text.decode(errors="replace")
    if code_size:
        from hip.backends.cpu.compiler import debug_info

        if line := debug_info.source_line(ctypes.string_at(code_address, code_size), list(map(int, offsets.split()))):
            detail = f"{line}: {detail}"
    _last.status, _last.detail = status, detail


def status_detail(status: str) -> str:
    """The cause of the last failure on this thread, if it had that status."""
    return _last.detail if status == _last.status else ""


def note_export(space: str, asks_for_host: bool) -> None:
    """An array is exported through DLPack. Here it is on the CPU; on ROCm it is on a device that NumPy refuses."""
    if space == "device" and asks_for_host:
        warn("__dlpack__", "raise BufferError, because the CPU cannot read device memory; copy it with hipMemcpy")
    elif space in ("device", "managed") and not asks_for_host:
        # DLPack does not name the consumer. NumPy's is written in C, so the nearest frame is the one that calls it.
        names = _portability.programs_frame()[0].f_code.co_names
        if "from_dlpack" in names and "DeviceArray" not in names:
            warn("numpy.from_dlpack", f"fail, because {space} memory is a GPU's there")
