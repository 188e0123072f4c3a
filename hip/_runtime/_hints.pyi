# What arguments take, for the generated stubs.

import ctypes
import os
from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsComplex, SupportsFloat, SupportsIndex, TypeAlias

from typing_extensions import Buffer

from hip._runtime.core import Pointer

class CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...

class DLPackArray(Protocol):
    def __dlpack_device__(self) -> Any: ...

class HasAddress(Protocol):
    def as_c_void_p(self) -> ctypes.c_void_p: ...

class HasStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...

Integer: TypeAlias = SupportsIndex | float | ctypes._SimpleCData[int]
Real: TypeAlias = SupportsFloat | SupportsIndex | ctypes._SimpleCData[float]
Complex: TypeAlias = Real | SupportsComplex | complex
Address: TypeAlias = SupportsIndex | ctypes.c_void_p | None
HostMemory: TypeAlias = Address | Pointer | Buffer | ctypes._CArgObject | HasAddress | DLPackArray
Memory: TypeAlias = HostMemory | CudaArray
Text: TypeAlias = str | os.PathLike[str] | HostMemory
Function: TypeAlias = Callable[..., object] | Address | Pointer
KernelArguments: TypeAlias = Sequence[object] | HostMemory
