"""Pickled structs. Pickles name `restore_struct`, so it stays here, and reads every format there has been."""

from __future__ import annotations

import pickle
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hip._runtime import core

FORMAT = 1  # the class, and the struct's bytes


def restore_struct(format_: int, kind: type[core.Struct], data: bytes) -> core.Struct:
    if format_ != FORMAT:
        raise pickle.UnpicklingError(f"this {kind.__name__} was pickled in format {format_}, by a newer hip-bindings")
    if len(data) != kind.c_sizeof():
        raise pickle.UnpicklingError(f"this {kind.__name__} has {len(data)} bytes, and here one has {kind.c_sizeof()}")
    return kind.fromObj(data)
