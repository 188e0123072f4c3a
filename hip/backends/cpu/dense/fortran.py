"""SciPy's BLAS and LAPACK, called in place on column-major views."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from hip.backends._bridge.abi import DType
from hip.backends.cpu.memory import Array

LARGEST = 2**31 - 1  # of a size or a stride
_PREFIXES = {"f": "s", "d": "d", "F": "c", "D": "z"}
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class Workspace:
    """An array that is followed by its length, which the routine is asked for first."""

    dtype: DType


@cache
def _routine(name: str, arity: int) -> Any:
    capsule = cython_blas.__pyx_capi__.get(name) or cython_lapack.__pyx_capi__[name]
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arity)(_capsule_address(capsule, _capsule_name(capsule)))


def _expand(argument: Any) -> list[Array]:
    if isinstance(argument, str):
        return [np.array(argument, "S1")]
    if isinstance(argument, int):
        return [np.array(argument, np.int32)]
    if argument.ndim == 2:
        return [argument, *_expand(max(1, len(argument), argument.strides[1] // argument.itemsize))]
    return [argument]


def _invoke(name: str, arguments: list[Any]) -> None:
    arrays = [array for argument in arguments for array in _expand(argument)]
    _routine(name, len(arrays))(*(array.ctypes.data for array in arrays))


def call(dtype: DType, name: str, *arguments: Any) -> None:
    """Calls the routine `name` of that precision. A matrix stands for itself and its leading dimension."""
    name = _PREFIXES[dtype.char] + name
    spaces = {index: np.zeros(1, each.dtype) for index, each in enumerate(arguments) if isinstance(each, Workspace)}

    def filled(asking: bool) -> list[Any]:
        pairs = {index: [space, -1 if asking else len(space)] for index, space in spaces.items()}
        return [part for index, each in enumerate(arguments) for part in pairs.get(index, [each])]

    if spaces:
        _invoke(name, filled(asking=True))
        # A length that comes back as a float32 may have been rounded down.
        spaces = {index: np.empty(int(space[0].real * 1.001) + 1, space.dtype) for index, space in spaces.items()}
    _invoke(name, filled(asking=False))
