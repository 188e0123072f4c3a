"""What most of the examples do before and after their own subject. first_kernel.py shows these steps in place."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hip import DeviceArray, check, hip, hiprtc


def to_device(array: NDArray[Any], order: Literal["C", "F"] = "C") -> DeviceArray:
    """hipBLAS and hipSOLVER store a matrix column by column: NumPy's order "F"."""
    device = check(hip.hipMalloc(array.nbytes))
    check(hip.hipMemcpy(device, array.ravel(order), array.nbytes, hip.hipMemcpyKind.hipMemcpyHostToDevice))
    return device


def to_host(device: DeviceArray, like: NDArray[Any], order: Literal["C", "F"] = "C") -> NDArray[Any]:
    """A new array of the shape and type of `like`."""
    array = np.empty(like.shape, like.dtype, order)
    check(hip.hipMemcpy(array, device, array.nbytes, hip.hipMemcpyKind.hipMemcpyDeviceToHost))
    return array


def free(*arrays: DeviceArray) -> None:
    for array in arrays:
        check(hip.hipFree(array))


def architecture() -> str:
    return check(hip.hipGetDeviceProperties(check(hip.hipGetDevice()))).gcnArchName.decode()


def compile_source(source: str, *, for_linking: bool = False, target: str = "") -> bytes:
    """A code object for the current device, or else bitcode that the linker takes."""
    program = check(hiprtc.hiprtcCreateProgram(source, "example.hip", 0, [], []))
    try:
        options = [f"--offload-arch={target or architecture()}"]
        if for_linking:
            options.append("-fgpu-rdc")
        (status,) = hiprtc.hiprtcCompileProgram(program, len(options), options)
        if status != hiprtc.hiprtcResult.HIPRTC_SUCCESS:
            raise RuntimeError(f"{status}\n{check(hiprtc.hiprtcGetProgramLog(program))}")
        return check(hiprtc.hiprtcGetBitcode(program) if for_linking else hiprtc.hiprtcGetCode(program))
    finally:
        check(hiprtc.hiprtcDestroyProgram(program))
