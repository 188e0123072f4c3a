"""Clang's offload bundles, plain and compressed, written as its documentation lays them out."""

import ctypes
import hashlib
import struct
import zlib


def bundled(members, target=b"hipv4-amdgcn-amd-amdhsa--gfx942"):
    table, offset = b"", 4096
    for member in members:
        table += struct.pack("<QQQ", offset, len(member), len(target)) + target
        offset += len(member)
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(members)) + table
    return header.ljust(4096, b"\0") + b"".join(members)


def _zstd(data):
    room = ctypes.create_string_buffer(2 * len(data))
    sizes = map(ctypes.c_size_t, (len(room), len(data)))
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(room, next(sizes), data, next(sizes), 3)
    return room.raw[:size]


def compressed(bundle, method, version=3):
    number, packed = (0, zlib.compress(bundle)) if method == "zlib" else (1, _zstd(bundle))
    header = struct.Struct("<4sHHQQ8s" if version == 3 else "<4sHHII8s")
    digest = hashlib.md5(bundle).digest()[:8]
    return header.pack(b"CCOB", version, number, header.size + len(packed), len(bundle), digest) + packed
