"""Device memory for tensors, and what can be learnt of the objects that stand for memory."""

from __future__ import annotations

import operator
import sys
import traceback
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import hip
from hip import hip as runtime
from hip._dnn_model.enums import DataType, ErrorCode
from hip._dnn_model.errors import GraphError
from hip._dnn_model.fields import INTEGER, accepted
from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip._dnn_model.tensor import span

_DLPACK_CPU = 1
_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


class DeviceBuffer:
    """Device memory that is freed with this object. Copying or pickling it copies its contents."""

    def __init__(self, size_bytes: int) -> None:
        self._size = accepted(INTEGER, size_bytes, "DeviceBuffer", "size_bytes")
        if self._size < 0:
            raise ValueError(f"DeviceBuffer: size_bytes is {self._size}")
        self._address = int(hip.check(runtime.hipMalloc(self._size))) if self._size else 0
        weakref.finalize(self, runtime.hipFree, self._address).atexit = False

    def size(self) -> int:
        """The size in bytes."""
        return self._size

    def ptr(self) -> int:
        """The address in device memory."""
        return self._address

    def copy_from_host(self, data: Any) -> None:
        """Fill the buffer from bytes, or from another contiguous buffer, of exactly its size."""
        if (given := memoryview(data).nbytes) != self._size:
            raise RuntimeError(f"copy_from_host: data has {given} bytes, and the buffer's size is {self._size}")
        hip.check(runtime.hipMemcpy(self._address, data, given, runtime.hipMemcpyKind.hipMemcpyHostToDevice))

    def copy_to_host(self) -> bytes:
        """A copy of the buffer's contents."""
        data = bytearray(self._size)
        hip.check(runtime.hipMemcpy(data, self._address, self._size, runtime.hipMemcpyKind.hipMemcpyDeviceToHost))
        return bytes(data)

    def zeros(self) -> None:
        """Set every byte of the buffer to 0."""
        hip.check(runtime.hipMemset(self._address, 0, self._size))

    def __reduce__(self) -> tuple[Any, ...]:
        return _holding, (self.copy_to_host(),)

    def __setstate__(self, state: object) -> NoReturn:
        raise TypeError("cannot unpickle this DeviceBuffer: an earlier release stored its address and not its contents")

    def __repr__(self) -> str:
        return f"<hip.dnn.DeviceBuffer of {self._size} bytes at {self._address:#x}>"


def _holding(data: bytes) -> DeviceBuffer:
    buffer = DeviceBuffer(len(data))
    buffer.copy_from_host(data)
    return buffer


class Memory(NamedTuple):
    address: int
    size: int | None = None  # in bytes, where it is known
    dims: Sequence[int] = ()
    strides: Sequence[int] = ()  # in elements
    element: str = ""  # NumPy's or PyTorch's name for the type of its elements, if they have one
    on_host: bool = False
    read_only: bool = False
    owner: object = None

    @property
    def data_type(self) -> DataType | None:
        return BY_DTYPE_NAME.get(self.element)


@lru_cache(maxsize=256)
def _element_name(given: str, typestr: str) -> str:
    """From the name that an array was given and the array interface's code. Opaque bytes have no name."""
    order, kind, size = typestr[0], typestr[1], typestr[2:]
    if given in BY_DTYPE_NAME:
        return given
    if kind in "VS":
        return ""
    if kind == "b":
        return "bool"
    return f"{_KINDS[kind]}{8 * int(size)}" if kind in _KINDS and order != ">" else typestr


def _of_array(array: hip.DeviceArray, on_host: bool = False) -> Memory:
    try:
        typestr = array.__cuda_array_interface__["typestr"]
    except (BufferError, ValueError) as error:
        raise GraphError(str(error), ErrorCode.INVALID_VARIANT_PACK) from None
    strides = tuple(stride // array.itemsize for stride in array.strides)
    size = max(0, span(array.shape, strides)) * array.itemsize
    element = _element_name(array.typestr, typestr)
    return Memory(int(array), size, array.shape, strides, element, on_host, array.is_read_only, array)


def is_torch(value: object) -> bool:
    return hasattr(value, "is_cpu") and hasattr(value, "data_ptr")


def has_dlpack(value: object) -> bool:
    """NumPy's scalars have `__dlpack__` from version 2.6 on. They still count as numbers here, and not as arrays."""
    numpy = sys.modules.get("numpy")
    return hasattr(value, "__dlpack__") and not (numpy and isinstance(value, numpy.generic))


def _of_torch(value: Any) -> Memory:
    """It avoids DLPack, which PyTorch refuses for a tensor that needs gradients."""
    dims, strides = value.shape, value.stride()
    size, element = span(dims, strides) * value.element_size(), str(value.dtype).rpartition(".")[2]
    return Memory(value.data_ptr(), size, dims, strides, element, value.is_cpu)


def _was_raised_by_user(error: BaseException) -> bool:
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return not innermost.f_globals.get("__name__", "").startswith("hip.")


def of_array(value: Any, stream: Callable[[], int], function: str) -> Memory | None:
    """Of one of our arrays, a PyTorch tensor, or an object with DLPack or CUDA's array interface."""
    if isinstance(value, hip.DeviceArray):
        return _of_array(value)
    if is_torch(value):
        return _of_torch(value)
    if has_dlpack(value):
        try:
            array = hip.DeviceArray.from_dlpack(value, stream=stream())
        except (TypeError, AttributeError, BufferError) as error:
            if _was_raised_by_user(error):
                raise
            raise ValueError(f"{function}: __dlpack__ gave no valid DLPack capsule: {error}") from None
        return _of_array(array, value.__dlpack_device__()[0] == _DLPACK_CPU)
    return _of_array(hip.DeviceArray(value)) if hasattr(value, "__cuda_array_interface__") else None


def of_value(value: Any, stream: Callable[[], int], function: str) -> Memory:
    """Of a variant pack's value."""
    if isinstance(value, DeviceBuffer):
        return Memory(value.ptr(), value.size())
    if not isinstance(value, int) and (memory := of_array(value, stream, function)):
        return memory
    address = (
        value.data_ptr() if hasattr(value, "data_ptr") else int(value) if isinstance(value, hip.Pointer) else value
    )
    if isinstance(address, bool) or not hasattr(address, "__index__"):
        raise TypeError(
            f"{function} must be an address, a DeviceBuffer, a device array, or an object with data_ptr() or "
            f"__dlpack__, not {type(value).__name__}"
        )
    if not 0 <= (number := operator.index(address)) < 1 << 64:
        raise ValueError(f"{function} is not an address")
    return Memory(number)


def fingerprints(values: Iterable[Any]) -> list[Hashable] | None:
    """A cheap summary of all that `of_value` reads from each value; None if some value has no such summary."""
    found: list[Hashable] = []
    for value in values:
        class_ = type(value)
        if class_ is int or value is None:
            found.append(value)
        elif class_ is DeviceBuffer:
            found.append((value._address, value._size))
        elif class_ is hip.DeviceArray:
            found.append(_of_array(value)[:-1])
        elif is_torch(value):
            found.append((value.data_ptr(), value.shape, value.stride(), value.dtype, value.is_cpu))
        else:
            return None
    return found
