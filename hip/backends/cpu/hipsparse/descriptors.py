"""Descriptors of sparse and dense operands. One holds the arguments that made it, which its getter returns in order."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from hip.backends._bridge.abi import DType, Pointer, data_type, known
from hip.backends._bridge.errors import Invalid, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call
from hip.backends.cpu import memory
from hip.backends.cpu.hipsparse.context import library
from hip.backends.cpu.memory import Array, Region

_FORMATS = {"Csr": "CSR", "Csc": "CSC", "Coo": "COO", "CooAoS": "COO_AOS"}
_KINDS = "(Csr|Csc|Coo|CooAoS|SpMat|SpVec|DnVec|DnMat)"
_INDEX_TYPES: dict[str, DType] = {"HIPSPARSE_INDEX_32I": np.dtype("i4"), "HIPSPARSE_INDEX_64I": np.dtype("i8")}


@dataclass
class Descriptor:
    kind: str
    fields: dict[str, Any]

    @property
    def pointers(self) -> list[str]:
        """The names of the index arrays, then that of the values."""
        return [name for name, value in self.fields.items() if isinstance(value, Pointer)]

    @property
    def dtype(self) -> DType:
        return data_type("valueType", self.fields["valueType"])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.fields[name] for name in ("size", "rows", "cols") if name in self.fields)


_descriptors = {kind: Handles[Descriptor](f"hipsparse{kind}Descr_t") for kind in ("SpMat", "SpVec", "DnVec", "DnMat")}


def _handles(kind: str) -> Handles[Descriptor]:
    return _descriptors["SpMat" if kind in _FORMATS else kind]


def _find(kind: str, handle: Pointer) -> Descriptor:
    descriptor = _handles(kind)[handle]
    if kind in _FORMATS and descriptor.kind != kind:
        raise Invalid(f"{handle.name} is a {_FORMATS[descriptor.kind]} matrix")
    return descriptor


@library.family(f"hipsparseCreate(?:Const)?{_KINDS}")
def create(call: Call) -> None:
    (_, result), *given = call.arguments.items()
    descriptor = Descriptor(call.match[1], fields := dict(given))
    for name, value in given:
        if isinstance(value, str):
            if known(name, value).startswith("HIPSPARSE_INDEX_16"):
                raise Unsupported(f"{name} is {value}")
        elif value < 0:
            raise Invalid(f"{name} is {value}; it cannot be negative")
    if "ld" in fields and fields["ld"] < (least := descriptor.shape[fields["order"] == "HIPSPARSE_ORDER_ROW"]):
        raise Invalid(f"ld is {fields['ld']}; it must be at least {least}")
    if fields.get("nnz", all(descriptor.shape)):
        for name in descriptor.pointers:
            fields[name].required()
    _handles(descriptor.kind).create(result, descriptor)


@library.family(f"hipsparseDestroy{_KINDS}")
def destroy(call: Call) -> None:
    _handles(call.match[1]).destroy(*call.arguments.values())


@library.family(f"hipsparse(?:Const)?{_KINDS}Get(|Values|Size|IndexBase|Format)")
def get(call: Call) -> None:
    handle, *results = call.arguments.values()
    descriptor = _find(call.match[1], handle)
    fields = descriptor.fields
    match call.match[2]:
        case "Values":
            values = [fields[descriptor.pointers[-1]]]
        case "Format":
            values = [f"HIPSPARSE_FORMAT_{_FORMATS[descriptor.kind]}"]
        case "Size" | "IndexBase":
            values = [fields[result.name] for result in results]
        case _:
            values = list(fields.values())
    for result, value in zip([each.required() for each in results], values, strict=True):
        result.store(value)


@library.family(f"hipsparse{_KINDS}Set(?:Pointers|Values)")
def set_pointers(call: Call) -> None:
    handle, *pointers = call.arguments.values()
    descriptor = _find(call.match[1], handle)
    names = descriptor.pointers[-len(pointers) :]
    descriptor.fields.update(zip(names, [each.required() for each in pointers], strict=True))


def dense(kind: str, handle: Pointer) -> Region:
    descriptor = _find(kind, handle)
    fields = descriptor.fields
    strides = (1,) if kind == "DnVec" else (1, fields["ld"])[:: -1 if fields["order"] == "HIPSPARSE_ORDER_ROW" else 1]
    return Region(handle.name, fields["values"], descriptor.dtype, descriptor.shape, strides).check()


def within(name: str, indices: Array, limit: int) -> Array:
    if len(indices) and not 0 <= indices.min() <= indices.max() < limit:
        raise Invalid(f"{name} has an index out of range")
    return indices


def expanded(name: str, offsets: Array, count: int) -> Array:
    """For each of `count` entries, the row or column that zero-based `offsets` put it in."""
    lengths = np.diff(within(name, offsets, count + 1))
    if offsets[0] or offsets[-1] != count or (lengths < 0).any():
        raise Invalid(f"{name} does not rise from the index base to the number of entries")
    return np.repeat(np.arange(len(lengths)), lengths)


class Sparse:
    """A sparse vector or matrix as its descriptor is now. Its indices are read, and checked, when the work runs."""

    def __init__(self, kind: str, handle: Pointer) -> None:
        descriptor = _find(kind, handle)
        fields, count = descriptor.fields, descriptor.fields["nnz"]
        self._kind, self._base = descriptor.kind, int(fields["idxBase"] == "HIPSPARSE_INDEX_BASE_ONE")
        self.shape, self.dtype = descriptor.shape, descriptor.dtype
        *indices, values = (fields[name] for name in descriptor.pointers)
        types = [_INDEX_TYPES[each] for each in fields.values() if each in _INDEX_TYPES]
        lengths = [count * (2 if self._kind == "CooAoS" else 1)] * len(indices)
        if self._kind in ("Csr", "Csc") and count:
            lengths[0] = self.shape[self._kind == "Csc"] + 1
        self._indices = list(map(memory.vector, indices, lengths, [types[0], types[-1]]))
        self.values = memory.vector(values, count, self.dtype)

    def coordinates(self) -> tuple[Array, ...]:
        """Zero-based, an array for each axis."""
        axes = [each.view().astype(np.int64) - self._base for each in self._indices]
        names = [self._indices[0].name, self._indices[-1].name]
        if self._kind == "CooAoS":
            axes = [axes[0][0::2], axes[0][1::2]]
        elif self._kind in ("Csr", "Csc") and not self.values.is_empty:
            axes[0] = expanded(names[0], axes[0], len(axes[1]))
        order = -1 if self._kind == "Csc" else 1
        return tuple(map(within, names[::order], axes[::order], self.shape))

    def matrix(self, dtype: DType) -> Any:
        return scipy.sparse.coo_array((self.values.view().astype(dtype), self.coordinates()), self.shape)
