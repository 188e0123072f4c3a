"""An NVRTC program. hiprtc sees it only during a compilation, since the options decide what the source starts with."""

from __future__ import annotations

import codecs
import os
from typing import Any

from hip import check, hip, hiprtc
from hip._loader import selection
from hip_python_as_cuda._compiler import dialect, messages, options

_Status = hiprtc.hiprtcResult  # it has NVRTC's numbers


def _device_target() -> str:
    status, device = hip.hipGetDevice()
    if status:
        raise options.BadOption("there is no AMD GPU to compile for: name one, as in --gpu-architecture=gfx942")
    return check(hip.hipGetDeviceProperties(device)).gcnArchName.decode()


def _fetched(getter: Any, program: Any) -> bytes:
    status, data = getter(program)
    return b"" if status else bytes(data)


class Program:
    def __init__(self, source: bytes, name: bytes, headers: dict[bytes, bytes]) -> None:
        self._source, self._name = source.removeprefix(codecs.BOM_UTF8), name or b"default_program"
        self._headers = {name: text.removeprefix(codecs.BOM_UTF8) for name, text in headers.items()}
        self._expressions: dict[bytes, bytes] = {}  # with the lowered name of each
        self._compiled = False
        self.log, self.ptx, self.cubin = b"\0", b"\0", b""

    def add_expression(self, expression: bytes) -> int:
        if self._compiled:
            return _Status.HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION
        self._expressions[expression] = b""
        return _Status.HIPRTC_SUCCESS

    def lowered_name(self, expression: bytes) -> tuple[int, bytes]:
        if not self._compiled:
            return _Status.HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, b""
        name = self._expressions.get(expression, b"")
        return _Status.HIPRTC_SUCCESS if name else _Status.HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, name

    def compile(self, given: list[bytes]) -> int:
        self.ptx, self.cubin = b"\0", b""
        try:
            return self._compile(*options.directives(list(map(os.fsdecode, given))))
        except options.BadOption as error:
            self.log = os.fsencode(f"nvrtc: error: {error}\n\0")
            return _Status.HIPRTC_ERROR_INVALID_OPTION

    def _compile(self, directives: list[str], words: list[str]) -> int:
        backend = selection.choice().name
        if backend == "nvidia":
            # That back end has CUDA's real headers, which ours would hide.
            flags = [each.replace(str(dialect.FOLDER), os.devnull) for each in words]
            start = os.fsencode("\n".join([*directives, "#line 1", ""]))
            return self._run(start + self._source, self._headers, flags, has_ptx=True)
        return self._compile_dialect(directives, options.parse(words), backend)

    def _compile_dialect(self, directives: list[str], parsed: options.Options, backend: str) -> int:
        flags = parsed.flags
        if backend == "rocm":
            # Before ROCm 7 the default standard is older than NVRTC's.
            flags = [f"--offload-arch={parsed.target or _device_target()}", "-std=c++17", *flags]
        log_as_cuda = b""
        for attempt in dialect.attempts(self._source, self._headers, directives, parsed, backend):
            status = self._run(attempt.source, attempt.headers, attempt.flags + flags, has_ptx=False)
            log = messages.tidied(self.log[:-1], self._headers | {self._name: self._source})
            if attempt.is_cuda:
                log_as_cuda = log
            else:
                log = log_as_cuda if status else messages.compiled_as_hip(log_as_cuda) + log
            self.log = log + b"\0"
            if status != _Status.HIPRTC_ERROR_COMPILATION:
                break
        return status

    def _run(self, source: bytes, headers: dict[bytes, bytes], flags: list[str], has_ptx: bool) -> int:
        texts = [text or b"\n" for text in headers.values()]  # hiprtc refuses an empty header.
        status, program = hiprtc.hiprtcCreateProgram(source, self._name, len(headers), texts, list(headers))
        if status:
            return status
        try:
            for expression in self._expressions:
                hiprtc.hiprtcAddNameExpression(program, expression)
            (status,) = hiprtc.hiprtcCompileProgram(program, len(flags), list(map(os.fsencode, flags)))
            self.log = _fetched(hiprtc.hiprtcGetProgramLog, program) + b"\0"
            if not status:
                self._keep_results(program, "-fgpu-rdc" in flags and not has_ptx, has_ptx)
            return status
        finally:
            hiprtc.hiprtcDestroyProgram(program)

    def _keep_results(self, program: Any, relocatable: bool, has_ptx: bool) -> None:
        self.cubin = _fetched(hiprtc.hiprtcGetBitcode if relocatable else hiprtc.hiprtcGetCode, program)
        self.ptx = _fetched(hiprtc.hiprtcGetBitcode, program) if has_ptx else self.cubin
        for expression, known in self._expressions.items():
            # C code may hold the address of a name from an earlier compilation.
            self._expressions[expression] = known or bytes(hiprtc.hiprtcGetLoweredName(program, expression)[1] or b"")
        self._compiled = True
