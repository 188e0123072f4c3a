"""What programs do with any Python object: free it twice, copy it, pickle it, change it in place, use it at exit."""

import copy
import pickle

import cloudpickle
import numpy as np
import pytest

from hip import DeviceArray, Pointer, check, hip, hipblas, hiprtc
from tests.support import kernels
from tests.support.backend import BACKEND
from tests.support.processes import python


@pytest.fixture
def freed():
    """An array that has been freed, and objects that were made from it before."""
    array = check(hip.hipMalloc(64))
    made = [array, array[8:], Pointer(array), Pointer(array)[4], DeviceArray(Pointer(array)), copy.copy(array)]
    pitched = hip.make_hipPitchedPtr(array, 16, 16, 1)
    check(hip.hipFree(array))
    return [*made, pitched.ptr], pitched


def test_freed_memory_is_refused_wherever_it_comes_from(freed):
    pointers, pitched = freed
    for each in pointers:
        with pytest.raises(ValueError, match=r"hipMemset\(\) argument 'dst': the array's memory has been freed"):
            hip.hipMemset(each, 0, 4)
        with pytest.raises(ValueError, match=r"hipPitchedPtr\.ptr: the array's memory has been freed"):
            hip.hipPitchedPtr(ptr=each)
        with pytest.raises(ValueError, match="kernel argument 0: the array's memory has been freed"):
            hip.hipModuleLaunchKernel(None, 1, 1, 1, 1, 1, 1, 0, None, (each,), None)
    with pytest.raises(ValueError, match="has been freed"):
        hip.hipMemset3D(pitched, 0, (4, 1, 1))
    with pytest.raises(ValueError, match="has been freed"):
        hip.hipMemcpy3D(hip.hipMemcpy3DParms(srcPtr=pitched, extent=(4, 1, 1)))
    with pytest.raises(BufferError, match="has been freed"):
        _ = pointers[0].__cuda_array_interface__


def test_a_second_free_cannot_free_another_allocation(freed):
    others = [check(hip.hipMalloc(64)) for _ in range(8)]
    assert hip.hipFree(freed[0][0]) == (hip.hipErrorInvalidValue,)
    hip.hipGetLastError()
    assert [hip.hipFree(each) for each in others] == [(hip.hipSuccess,)] * 8


def test_an_array_is_freed_by_a_stream_too(stream):
    array = check(hip.hipMallocAsync(64, stream))
    check(hip.hipFreeAsync(array, stream))
    with pytest.raises(ValueError, match="has been freed"):
        hip.hipMemsetAsync(array, 0, 4, stream)
    check(hip.hipStreamSynchronize(stream))


def test_a_copy_of_a_handle_knows_that_it_was_destroyed():
    program = kernels.program("// Real hiprtc refuses an empty source.")
    copies = [copy.copy(program), copy.deepcopy(program), type(program)(program)]
    check(hiprtc.hiprtcDestroyProgram(program))
    for each in copies:
        with pytest.raises(ValueError, match="has been destroyed"):
            hiprtc.hiprtcGetCodeSize(each)


@pytest.mark.parametrize("name", ["hipModuleLoadData", "hipModuleLoad", "hipDeviceGetByPCIBusId"])
def test_a_handle_is_not_memory(stream, name):
    with pytest.raises(TypeError, match=rf"{name}\(\) argument '\w+': expected memory, got a handle"):
        getattr(hip, name)(stream)


def test_an_array_has_a_dtype_and_ndim(upload):
    array = upload(np.zeros((2, 3), "f4"))
    assert (array.dtype, array.ndim, array[0].ndim) == (np.float32, 2, 1)
    assert array.configure(shape=12, typestr="bfloat16").dtype.name == "bfloat16"


@pytest.mark.parametrize(
    "change",
    [list.sort, list.reverse, lambda items: items.__setitem__(slice(0, 2), [9, 8])],
    ids=["sort", "reverse", "slice"],
)
def test_a_change_in_place_reaches_the_struct(change):
    properties, expected = hip.hipDeviceProp_t(maxGridSize=[3, 1, 2]), [3, 1, 2]
    change(expected)
    field = properties.maxGridSize
    getattr(field, change.__name__, lambda: change(field))()
    assert properties.maxGridSize == field == expected


def test_an_array_field_keeps_its_length_and_other_changes():
    properties = hip.hipDeviceProp_t(maxGridSize=[3, 1, 2])
    field = properties.maxGridSize
    for change in (lambda: field.append(1), field.pop, field.clear, lambda: field.__iadd__([1])):
        with pytest.raises(TypeError, match="always has 3 elements"):
            change()
    properties.maxGridSize[0] = 7
    field[1] = 8
    assert properties.maxGridSize == field == [7, 8, 2]


def test_modules_and_functions_pickle_by_reference():
    from hip_python_as_cuda.bindings import driver

    for each in (hip, hipblas, driver, hip.hipMalloc, hip.hipError_t, hip.dim3):
        assert pickle.loads(cloudpickle.dumps(each)) is each


@pytest.mark.parametrize(
    ("package", "allocate", "release"),
    [
        ("from hip import hip as api", "hipMalloc", "api.hipMemset(self.memory, 0, 8), api.hipFree(self.memory)"),
        ("from hip import hip as api", "hipMalloc", "api.hipMemGetInfo(), api.hipFree(self.memory[:4])"),
        ("from hip_python_as_cuda.bindings import runtime as api", "cudaMalloc", "api.cudaFree(self.memory),"),
    ],
)
def test_a_first_call_works_while_the_interpreter_exits(package, allocate, release):
    program = f"""
        import sys
        {package}
        class Buffer:
            def __init__(self):
                self.memory = api.{allocate}(8)[1]
            def __del__(self):
                print(sys.is_finalizing(), {{int(result[0]) for result in [{release}]}})
        buffer = Buffer()
    """
    assert python(program, HIP_PYTHON_BACKEND=BACKEND) == ["True {0}"]


def test_a_float_does_not_fill_a_vector():
    function = kernels.kernel('extern "C" __global__ void k(float2 v) {}')
    if BACKEND == "rocm":  # ROCm's signature says only that the parameter has 8 bytes
        kernels.launch(function, 1, hip.float2(2.5, 0))
    else:
        with pytest.raises(TypeError, match="kernel argument 0: the kernel takes a struct or vector of 8 bytes"):
            kernels.launch(function, 1, 2.5)
