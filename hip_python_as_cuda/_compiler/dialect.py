"""CUDA's kernel language as HIP's, for ROCm and the CPU: what goes around a source, and the headers it may name."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hip_python_as_cuda._compiler.options import Options

FOLDER = Path(__file__).with_name("include")
# What kernels use of these is built in. hiprtc refuses a header that is empty.
_BUILT_IN = """
    cuda.h cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h cuda_fp16.h builtin_types.h device_functions.h
    device_launch_parameters.h device_atomic_functions.h math_functions.h vector_types.h vector_functions.h
    texture_types.h surface_types.h cuda_texture_types.h cuda_surface_types.h
"""


@cache
def headers() -> dict[bytes, bytes]:
    written = {os.fsencode(path.relative_to(FOLDER)): path.read_bytes() for path in sorted(FOLDER.rglob("*.h"))}
    return dict.fromkeys(_BUILT_IN.encode().split(), b"\n") | written


def after(lines: list[str], source: bytes) -> bytes:
    """Messages keep the source's own line numbers."""
    return os.fsencode("\n".join([*lines, "#line 1", ""])) + source.removeprefix(codecs.BOM_UTF8)


def attempts(source: bytes, directives: list[str], options: Options) -> Iterator[bytes]:
    """The texts to compile in turn, until one succeeds."""
    start = [f"#define __CUDA_ARCH__ {options.capability * 10}", '#include "cuda_dialect.h"']
    yield after(start + directives, source)
    if options.default_device:
        # Only if it is needed, since under it clang refuses a kernel that is declared before it is defined.
        pragma = "#pragma clang force_cuda_host_device"
        yield after([*start, f"{pragma} begin", *directives], source) + f"\n\n{pragma} end\n".encode()
