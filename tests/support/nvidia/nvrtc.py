"""The back end's hiprtc on the real NVRTC, whichever back end the process has chosen."""

import ctypes
from typing import NamedTuple
from unittest import mock

from hip.backends import nvidia
from tools import nvidia_wheels


class Compiled(NamedTuple):
    status: str
    log: str
    code: bytes
    bitcode: bytes


def _call(name, *arguments, result=ctypes.c_int):
    with mock.patch.dict("os.environ", CUDA_HOME=str(nvidia_wheels.toolkit())):
        return ctypes.CFUNCTYPE(result)(nvidia.resolve("hiprtc", name))(*arguments)


def _strings(values):
    return (ctypes.c_char_p * len(values))(*(each.encode() for each in values))


def _output(program, getter):
    size = ctypes.c_size_t()
    if _call(f"{getter}Size", program, ctypes.byref(size)):
        return b""
    buffer = ctypes.create_string_buffer(b"\xaa" * (size.value + 1), size.value + 1)
    assert _call(getter, program, buffer) == 0
    assert buffer.raw[-1] == 0xAA, f"{getter} wrote past the size that it reported"
    return buffer.raw[:-1]


def compiled(source, *options, architecture="sm_90", headers=None):
    program, headers = ctypes.c_void_p(), headers or {}
    texts, names = _strings(headers.values()), _strings(headers)
    assert _call("hiprtcCreateProgram", ctypes.byref(program), source.encode(), b"k.hip", len(names), texts, names) == 0
    options = _strings([f"--offload-arch={architecture}", *options])
    status = _call("hiprtcCompileProgram", program, len(options), options)
    log, code, bitcode = (_output(program, f"hiprtcGet{what}") for what in ("ProgramLog", "Code", "Bitcode"))
    assert _call("hiprtcDestroyProgram", ctypes.byref(program)) == 0
    return Compiled(_call("hiprtcGetErrorString", status, result=ctypes.c_char_p).decode(), log.decode(), code, bitcode)
