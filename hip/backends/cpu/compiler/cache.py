"""Compiled kernels, kept for each user. An entry appears whole or not at all, and a damaged one is a miss."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hip.backends._bridge.errors import raise_if_interrupted
from hip.backends.cpu import settings

_FORMAT = "v1"  # a subfolder, so releases that differ leave each other's entries alone
MAX_ENTRIES = 4096


@dataclass(frozen=True)
class Compiled:
    code: bytes
    log: str
    lowered_names: list[str]
    rocm_error: str = ""  # why ROCm's hiprtc would refuse the source


@contextlib.contextmanager
def _if_possible() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise_if_interrupted(error)


def _folder() -> Path | None:
    """None if it cannot be made, or if someone else could put code there."""
    root = settings.cache_folder()
    if root is None:
        return None
    try:
        (root / _FORMAT).mkdir(mode=0o700, parents=True, exist_ok=True)
        status = (root / _FORMAT).stat()
    except OSError as error:
        raise_if_interrupted(error)
        return None
    return root / _FORMAT if status.st_uid == os.geteuid() and not status.st_mode & 0o022 else None


def load(key: str) -> Compiled | None:
    if not (folder := _folder()):
        return None
    try:
        header, _, code = zlib.decompress((folder / key).read_bytes()).partition(b"\0")
        found = Compiled(code, *json.loads(header))
    except (OSError, zlib.error, ValueError, TypeError) as error:
        raise_if_interrupted(error)
        return None
    with _if_possible():
        os.utime(folder / key)
    return found


def store(key: str, compiled: Compiled) -> None:
    if not (folder := _folder()):
        return
    data = json.dumps([compiled.log, compiled.lowered_names, compiled.rocm_error]).encode() + b"\0" + compiled.code
    with _if_possible():
        descriptor, partial = tempfile.mkstemp(dir=folder)
        with open(descriptor, "wb") as file:
            file.write(zlib.compress(data))
        os.replace(partial, folder / key)
        entries = list(os.scandir(folder))
        if len(entries) > MAX_ENTRIES:
            for entry in sorted(entries, key=lambda each: each.stat().st_mtime_ns)[: len(entries) // 4]:
                os.unlink(entry)
