"""CUDA's kernel language on hiprtc, for ROCm and the CPU: the headers that a source starts with and may name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hip_python_as_cuda._compiler import replaced
from hip_python_as_cuda._compiler.options import Options

FOLDER = Path(__file__).with_name("include")
_HIP_FOLDER = Path(__file__).with_name("hip_include")
# What kernels use of these is built in.
_BUILT_IN = """
    cuda.h cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h builtin_types.h device_functions.h
    device_launch_parameters.h device_atomic_functions.h math_functions.h vector_types.h vector_functions.h
    texture_types.h surface_types.h cuda_texture_types.h cuda_surface_types.h device_types.h driver_types.h
"""
# The rest of what NVRTC has built in takes time to compile, so each part is included only if the source may name it.
_ON_DEMAND = {
    "warp_overloads.h": rb"__(shfl|match|reduce)_",
    "integers.h": rb"__(popc|ffs|clz|u?r?hadd|u?sad|fns|nv_bswap)",
    "atomics.h": rb"atomic[A-Z]",
    "cache_hints.h": rb"__(ld|st)[cglw]",
    "rounded_intrinsics.h": rb"_r[nzud]\b|cudaRound|\b(d(add|sub|mul)|double2[a-z]+|[a-z]+2double)\b",
    "simd.h": rb"__v[a-z]|__dp[24]a",
    "system.h": rb"\bsyncthreads_|__brkpt|__assertfail|__cvta_|__is[A-Z]",
    "textures.h": rb"\b(tex|surf)([123]D|Cubemap)",
}
_INCLUDE = re.compile(rb"#\s*include\s*[<\"]?([^>\"\s]*)")
# NVRTC accepts these with at most a warning.
_LENIENT = ["-Wno-narrowing", "-Wno-register"]
_LENIENT_ON_ROCM = ["-Wno-invalid-constexpr", "-Wno-pass-failed", "-Wno-inline-new-delete", "-Wno-cuda-compat"]


@dataclass
class Attempt:
    """What to give hiprtc."""

    source: bytes
    headers: dict[bytes, bytes]
    flags: list[str]
    is_cuda: bool = True


def _files(folder: Path) -> dict[bytes, bytes]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return {os.fsencode(path.relative_to(folder)): path.read_bytes() for path in paths}


@cache
def _cuda_headers() -> dict[bytes, bytes]:
    return dict.fromkeys(_BUILT_IN.encode().split(), b"") | _files(FOLDER)


@cache
def _hip_headers() -> dict[bytes, bytes]:
    return _cuda_headers() | {b"cuda_fp16.h": b""} | _files(_HIP_FOLDER)


def _demanded(text: bytes, headers: dict[bytes, bytes]) -> list[str]:
    """Pasted tokens and files on the include path can name anything."""
    if b"##" in text or any(name not in headers for name in _INCLUDE.findall(text)):
        return list(_ON_DEMAND)
    return [name for name, pattern in _ON_DEMAND.items() if re.search(pattern, text)]


def _with_start(attempt: Attempt, start: list[str], directives: list[str], options: Options) -> Iterator[Attempt]:
    """What comes before the source goes into headers, so that the source keeps its lines for the compiler to quote."""

    def completed(own_lines: list[str], end: str) -> Attempt:
        # A system header draws no warnings, and the CPU back end does not take what it defines for the program's use.
        first = {"cuda_dialect/start.h": ["#pragma GCC system_header", *start], "cuda_dialect/options.h": own_lines}
        headers, flags = dict(attempt.headers), list(attempt.flags)
        for name, lines in first.items():
            headers[name.encode()] = os.fsencode("\n".join([*lines, ""]))
            flags += ["-include", name]
        return Attempt(attempt.source + f"\n\n{end}\n".encode(), headers, flags, attempt.is_cuda)

    yield completed(directives, "")
    if options.default_device:
        # Only if it is needed, since under it clang refuses a kernel that is declared before it is defined.
        pragma = "#pragma clang force_cuda_host_device"
        yield completed([f"{pragma} begin", *directives], f"{pragma} end")


def attempts(
    source: bytes, headers: dict[bytes, bytes], directives: list[str], options: Options, backend: str
) -> Iterator[Attempt]:
    """What to compile in turn, until one succeeds: the source as CUDA, and then with HIP's types and functions."""
    architecture = f"#define __CUDA_ARCH__ {options.capability * 10}"
    prelude = '#include "cuda_dialect/prelude.h"'
    hidden = replaced.names(backend)
    all_headers = _cuda_headers() | headers
    text = b"\n".join([source, *headers.values(), *map(os.fsencode, directives)])
    start = [
        *(f"#undef {name}" for name in hidden),
        *(f"#define __NV_BUILTIN_{name} {int(is_on)}" for name, is_on in options.built_in.items()),
        architecture,
        prelude,
        *(f'#include "cuda_dialect/{name}"' for name in _demanded(text, all_headers)),
    ]
    flags = [*(f"-D{name}=__native_{name}" for name in hidden), *_LENIENT]
    flags += _LENIENT_ON_ROCM if backend == "rocm" else ["-D__HIP_PLAIN_UINT3__"]
    yield from _with_start(Attempt(source, all_headers, flags), start, directives, options)
    as_hip = Attempt(source, _hip_headers() | headers, [], is_cuda=False)
    yield from _with_start(as_hip, [architecture, prelude], directives, options)
