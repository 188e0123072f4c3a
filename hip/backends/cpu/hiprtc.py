"""hiprtc, over the host's C++ compiler."""

from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass, field

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import Failed, Invalid, InvalidHandle, Unsupported, log
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu import linker, reports
from hip.backends.cpu.compiler import compilation, options, toolchain

_VERSION = (9, 0)  # what ROCm 7.2's reports


class _InvalidProgram(InvalidHandle):
    pass


library = Library(
    "hiprtc",
    "HIPRTC_SUCCESS",
    {
        _InvalidProgram: "HIPRTC_ERROR_INVALID_PROGRAM",
        Invalid: "HIPRTC_ERROR_INVALID_INPUT",
        Unsupported: "HIPRTC_ERROR_LINKING",
        Failed: "HIPRTC_ERROR_LINKING",
        MemoryError: "HIPRTC_ERROR_OUT_OF_MEMORY",
        Exception: "HIPRTC_ERROR_INTERNAL_ERROR",
    },
)
resolve = library.resolve
linker.export_to(library)


@dataclass
class _Program:
    source: options.Source
    log: bytes = b""
    code: bytes | None = None  # None until it has compiled
    bitcode: bytes = b""
    lowered: dict[str, ctypes.Array[ctypes.c_char]] = field(default_factory=dict)


_programs: Handles[_Program] = Handles("program", _InvalidProgram)


def _text(pointer: Pointer) -> bytes:
    return ctypes.string_at(pointer.required())


def _texts(pointer: Pointer, count: int) -> list[bytes]:
    if count < 0:
        raise Invalid(f"the count of {pointer.name} is negative")
    addresses = pointer.items(count)
    if 0 in addresses:
        raise Invalid(f"{pointer.name}[{addresses.index(0)}] is NULL")
    return [ctypes.string_at(address) for address in addresses]


def _expression(pointer: Pointer) -> str:
    return " ".join(os.fsdecode(_text(pointer)).split())


@library.function("hiprtcGetErrorString")
def _error_string(result: str) -> str:
    return result if result.isidentifier() else "Invalid HIPRTC error code"


@library.function("hiprtcVersion")
def _version(major: Pointer, minor: Pointer) -> None:
    major.store(_VERSION[0])
    minor.store(_VERSION[1])


@library.function("hiprtcCreateProgram")
def _create(result: Pointer, text: Pointer, name: Pointer, count: int, headers: Pointer, names: Pointer) -> None:
    named = dict(zip(map(os.fsdecode, _texts(names, count)), _texts(headers, count), strict=True))
    source = options.Source(_text(text), os.fsdecode(_text(name) if name else b"") or "default_program", named)
    _programs.create(result, _Program(source))


@library.function("hiprtcDestroyProgram")
def _destroy(address: Pointer) -> None:
    _programs.destroy(Pointer(address.items(1)[0], address.name, "*void", address.abi))


@library.function("hiprtcAddNameExpression")
def _add_name(handle: Pointer, pointer: Pointer) -> str | None:
    program, expression = _programs[handle], _expression(pointer)
    if program.code is not None:
        return "HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION"
    if not expression:
        raise Invalid(f"{pointer.name} is empty")
    program.source.expressions.append(expression)
    return None


@library.function("hiprtcCompileProgram")
def _compile(handle: Pointer, count: int, pointer: Pointer) -> str | None:
    program, given = _programs[handle], _texts(pointer, count)
    program.code = None
    try:
        chosen = options.parse([os.fsdecode(each) for each in given])
        compiled = compilation.compile_source(program.source, chosen, for_rocm=not reports.is_within_a_library())
    except (options.BadOption, toolchain.CompileError) as error:
        program.log = str(error).encode(errors="replace")
        if isinstance(error, toolchain.NoCompiler):
            log.error("hiprtcCompileProgram: %s", error)
        return "HIPRTC_ERROR_COMPILATION"  # for a bad option too, as on ROCm
    program.log = compiled.log.encode()
    program.code, program.bitcode = (b"", compiled.code) if chosen.relocatable else (compiled.code, b"")
    for expression, name in zip(program.source.expressions, map(os.fsencode, compiled.lowered_names), strict=True):
        if expression not in program.lowered or program.lowered[expression].value != name:
            program.lowered[expression] = ctypes.create_string_buffer(name)
    if compiled.rocm_error:
        reports.warn("hiprtcCompileProgram", f"return HIPRTC_ERROR_COMPILATION: {compiled.rocm_error}")
    return None


@library.function("hiprtcGetLoweredName")
def _lowered_name(handle: Pointer, pointer: Pointer, result: Pointer) -> str | None:
    program, expression = _programs[handle], _expression(pointer)
    if program.code is None:
        return "HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION"
    if expression not in program.lowered:
        return "HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID"
    result.store(ctypes.addressof(program.lowered[expression]))
    return None


def _output(handle: Pointer, what: str) -> bytes:
    program = _programs[handle]
    if what == "ProgramLog":
        return program.log  # as on ROCm, with no final NUL
    if program.code is None:
        raise _InvalidProgram(f"{handle.name} has not been compiled")
    if what == "Bitcode" and not program.bitcode:
        raise _InvalidProgram(f"{handle.name} was not compiled with -fgpu-rdc")
    return program.code if what == "Code" else program.bitcode


@library.family("hiprtcGet(ProgramLog|Code|Bitcode)(Size)?")
def _get(call: Call) -> None:
    handle, result = call.arguments.values()
    data = _output(handle, call.match[1])
    if call.match[2]:
        result.store(len(data))
    elif data:
        result.write(data)
