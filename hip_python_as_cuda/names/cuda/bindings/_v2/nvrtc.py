"""The part of NVIDIA's newer interface to NVRTC that its examples use. A failure is an exception."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hip_python_as_cuda.bindings import nvrtc


class NvrtcError(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = nvrtc.nvrtcResult(status)

    def __str__(self) -> str:
        return f"{self.status.name} ({self.status.value})"


def _checked(result: tuple[Any, ...]) -> tuple[Any, ...]:
    if result[0]:
        raise NvrtcError(result[0])
    return result[1:]


def _output(prog: int, getter: str) -> bytes:
    data = bytearray(*_checked(getattr(nvrtc, f"{getter}Size")(prog)))
    _checked(getattr(nvrtc, getter)(prog, data))
    return bytes(data)


def version() -> tuple[int, ...]:
    return _checked(nvrtc.nvrtcVersion())


def create_program(
    src: bytes, name: bytes, headers: Sequence[bytes] | None = None, include_names: Sequence[bytes] | None = None
) -> int:
    return int(_checked(nvrtc.nvrtcCreateProgram(src, name, len(headers or ()), headers, include_names))[0])


def destroy_program(prog: int) -> None:
    _checked(nvrtc.nvrtcDestroyProgram(nvrtc.nvrtcProgram(prog)))


def compile_program(prog: int, options: Sequence[bytes] | None = None) -> None:
    _checked(nvrtc.nvrtcCompileProgram(prog, len(options or ()), options))


def get_program_log(prog: int) -> bytes:
    return _output(prog, "nvrtcGetProgramLog")


def get_ptx(prog: int) -> bytes:
    return _output(prog, "nvrtcGetPTX")


def get_cubin(prog: int) -> bytes:
    return _output(prog, "nvrtcGetCUBIN")
