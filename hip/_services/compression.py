"""Clang's compressed offload bundles (CCOB), which `hipcc --genco` can write. Damage raises ValueError."""

from __future__ import annotations

import ctypes
import struct
import zlib
from functools import cache

from hip._loader import discovery, rocm

MAGIC = b"CCOB"
MAX_UNPACKED_BYTES = 2**31

# By the format's version: the magic, the version, the method, the whole size, the unpacked size and a hash.
_HEADERS = {2: struct.Struct("<4sHHII8s"), 3: struct.Struct("<4sHHQQ8s")}
_ZLIB, _ZSTD = 0, 1


@cache
def _zstd() -> ctypes.CDLL | None:
    """Python has no zstd before 3.14, but ROCm and the Linux distributions bring the library."""
    for soname in ("libzstd.so.1", "librocm_sysdeps_zstd.so.1"):
        try:
            library = discovery.open_library([soname], rocm.library_folders())
        except discovery.NotFound:
            continue
        library.ZSTD_decompress.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t)
        library.ZSTD_decompress.restype = ctypes.c_size_t
        return library
    return None


def _unpack_zlib(packed: memoryview, size: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, size + 1)
    except zlib.error as error:
        raise ValueError(f"the compressed bundle is damaged: {error}") from None


def _unpack_zstd(library: ctypes.CDLL, packed: memoryview, size: int) -> bytes:
    buffer = ctypes.create_string_buffer(size)
    # An error is returned as a very large size.
    if library.ZSTD_decompress(buffer, size, bytes(packed), len(packed)) != size:
        raise ValueError("the compressed bundle is damaged: zstd cannot unpack it")
    return buffer.raw


def _require(data: memoryview, size: int) -> None:
    if len(data) < size:
        raise ValueError(f"the compressed bundle is cut short: it has {len(data)} bytes, and needs {size}")


def unpacked(data: memoryview) -> memoryview:
    """What a compressed bundle holds. Other data is returned as it is.

    So is a bundle that cannot be read here, though ROCm may load it: one of an unknown version or method, one whose
    contents pass MAX_UNPACKED_BYTES, or one that needs zstd where there is no such library.
    """
    if data[: len(MAGIC)] != MAGIC:
        return data
    _require(data, 8)
    header = _HEADERS.get(int.from_bytes(data[4:6], "little"))
    if header is None:
        return data
    _require(data, header.size)
    _, _, method, whole_size, size, _ = header.unpack_from(data)
    _require(data, whole_size)
    packed = data[header.size : whole_size]
    if size > MAX_UNPACKED_BYTES:
        return data
    if method == _ZLIB:
        contents = _unpack_zlib(packed, size)
    elif method == _ZSTD and (library := _zstd()):
        contents = _unpack_zstd(library, packed, size)
    else:
        return data
    if len(contents) != size:
        raise ValueError(f"the compressed bundle is damaged: it does not unpack to the {size} bytes that it claims")
    return memoryview(contents)
