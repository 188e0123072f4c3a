"""Device memory for tensors, and what can be learnt of the objects that stand for memory."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import hip
from hip import hip as runtime
from hip._dnn_model.enums import DataType
from hip._dnn_model.fields import INTEGER, accepted
from hip._dnn_model.scalars import BY_DTYPE_NAME
from hip._dnn_model.tensor import span
from hip._runtime import elements

_DLPACK_CPU = 1
_BY_ELEMENT = {elements.named(name).typestr: each for name, each in BY_DTYPE_NAME.items() if "float8" not in name}
del _BY_ELEMENT[elements.named("bfloat16").typestr]  # it has a name, but no code of its own


class DeviceBuffer:
    """Device memory that is freed with this object."""

    def __init__(self, size_bytes: int) -> None:
        self._size = accepted(INTEGER, size_bytes, "DeviceBuffer", "size_bytes")
        if self._size < 0:
            raise ValueError(f"DeviceBuffer: size_bytes is {self._size}")
        self._address = int(hip.check(runtime.hipMalloc(self._size))) if self._size else 0
        weakref.finalize(self, runtime.hipFree, self._address).atexit = False

    def size(self) -> int:
        return self._size

    def ptr(self) -> int:
        return self._address

    def copy_from_host(self, data: Any) -> None:
        """`data` is bytes, or another contiguous buffer, of exactly this buffer's size."""
        if (given := memoryview(data).nbytes) != self._size:
            raise RuntimeError(f"copy_from_host: data has {given} bytes, and the buffer's size is {self._size}")
        hip.check(runtime.hipMemcpy(self._address, data, given, runtime.hipMemcpyKind.hipMemcpyHostToDevice))

    def copy_to_host(self) -> bytes:
        data = bytearray(self._size)
        hip.check(runtime.hipMemcpy(data, self._address, self._size, runtime.hipMemcpyKind.hipMemcpyDeviceToHost))
        return bytes(data)

    def zeros(self) -> None:
        hip.check(runtime.hipMemset(self._address, 0, self._size))

    def __repr__(self) -> str:
        return f"<hip.dnn.DeviceBuffer of {self._size} bytes at {self._address:#x}>"


class Memory(NamedTuple):
    address: int
    size: int | None = None  # in bytes, where it is known
    dims: Sequence[int] = ()
    strides: Sequence[int] = ()  # in elements
    data_type: DataType | None = None
    on_host: bool = False
    read_only: bool = False
    owner: object = None


def _of_array(array: hip.DeviceArray, on_host: bool) -> Memory:
    strides = [stride // array.itemsize for stride in array.strides]
    data_type = BY_DTYPE_NAME.get(array.typestr) or _BY_ELEMENT.get(array.__cuda_array_interface__["typestr"])
    size = max(0, span(array.shape, strides)) * array.itemsize
    return Memory(int(array), size, array.shape, strides, data_type, on_host, array.is_read_only, array)


@lru_cache(maxsize=1024)
def _describe_torch(
    dims: Sequence[int], strides: Sequence[int], dtype: Any, item_size: int
) -> tuple[int, Sequence[int], Sequence[int], DataType | None]:
    return span(dims, strides) * item_size, dims, strides, BY_DTYPE_NAME.get(str(dtype).rpartition(".")[2])


def of_array(value: Any, stream: Callable[[], int], function: str) -> Memory | None:
    """Of one of our arrays, a PyTorch tensor, or an object with DLPack or CUDA's array interface."""
    if isinstance(value, hip.DeviceArray):
        return _of_array(value, on_host=False)
    if hasattr(value, "data_ptr") and hasattr(value, "is_cpu"):
        # PyTorch refuses DLPack for a tensor that needs gradients.
        described = _describe_torch(value.shape, value.stride(), value.dtype, value.element_size())
        return Memory(value.data_ptr(), *described, value.is_cpu)
    if hasattr(value, "__dlpack__"):
        try:
            array = hip.DeviceArray.from_dlpack(value, stream=stream())
        except (TypeError, AttributeError, BufferError) as error:
            raise ValueError(f"{function}: __dlpack__ gave no valid DLPack capsule: {error}") from None
        return _of_array(array, value.__dlpack_device__()[0] == _DLPACK_CPU)
    return _of_array(hip.DeviceArray(value), on_host=False) if hasattr(value, "__cuda_array_interface__") else None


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
