"""Debian's builds of the real ROCm libraries, which need no GPU for what is asked of them here."""

import json
import re
import struct
from pathlib import Path

from tests.support.processes import run
from tools import debian

_AMDGPU = 224  # ELF's number for the machine
_PROCESSORS = {0x2F: "gfx906", 0x41: "gfx1100", 0x4C: "gfx942"}  # LLVM's EF_AMDGPU_MACH


def under(generation, *arguments, **options):
    """What Python prints, with any GPU hidden."""
    command = [*debian.python_command(debian.libraries(generation)), *arguments]
    return json.loads(run(command, ROCR_VISIBLE_DEVICES="", HIP_VISIBLE_DEVICES="-1", **options).stdout)


def call(generation, *arguments, **options):
    return under(generation, Path(__file__).with_name("calls.py"), *arguments, **options)


def packaged_version(generation):
    """HIP's version as one number, from the name of the runtime's file."""
    (file,) = debian.libraries(generation).glob("usr/lib/*/libamdhip64.so.*.*.*")
    major, minor, patch = map(int, re.findall(r"\.(\d+)", file.name))
    return major * 10**7 + minor * 10**5 + patch


def assert_compiled(found, arch):
    code = bytes.fromhex(found["code"])
    assert (code[:4], struct.unpack_from("<H", code, 18)[0], _PROCESSORS[code[48]]) == (b"\x7fELF", _AMDGPU, arch)
    assert run(["c++filt", found["lowered"]]).stdout == "void scale<float>(float*)\n"
    assert f"{found['lowered']}.kd\0".encode() in code
    assert b"plain.kd\0" in code
