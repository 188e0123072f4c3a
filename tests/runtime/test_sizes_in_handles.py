"""Sizes that plans, descriptors and structs hold: exactly enough is taken, and one byte less is refused.

The sizes are worked out from the libraries' documented layouts. The calls go to a library that does nothing.
"""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip, hipblas, hipfft, hipsparse
from hip import hipblaslt as lt
from tests.support import stand_ins

SOURCE = r"""
#include <string.h>
static long handles = 1 << 24;
char stored[8], alpha[16];
int create(long *handle) { *handle = handles += 64; return 0; }
int succeed() { return 0; }
int set(void *handle, int attribute, void *value, long size) { memcpy(stored, value, size); return 0; }
int get(void *handle, int attribute, void *value, long size) { memcpy(value, stored, size); return 0; }
int hipblasLtMatmul(void *handle, void *descriptor, void *scalar) { memcpy(alpha, scalar, 8); return 0; }
int hipsparseSpMatGetSize(void *matrix, long *rows, long *columns, long *count) {
    *rows = 3, *columns = 5, *count = 4;
    return 0;
}
int hipPointerGetAttributes() { return 1; }
"""
FLOAT, DOUBLE, INDEX = hip.HIP_R_32F, hip.HIP_R_64F, hipsparse.HIPSPARSE_INDEX_32I
ANY = 1 << 40  # a bare address, which is not checked


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return ctypes.CDLL(str(stand_ins.library(tmp_path_factory.mktemp("sizes") / "libsizes.so", SOURCE)))


@pytest.fixture(scope="module")
def call(library):
    def find(symbol):
        if "Create" in symbol or symbol.startswith(("hipfftPlan", "hipMallocArray")):
            return library.create
        if symbol.endswith("etAttribute"):
            return library.set if "Set" in symbol else library.get
        return getattr(library, symbol, library.succeed)

    functions = {}

    def call(function, *arguments):
        if function not in functions:
            module = {each.__name__: each for each in (hip, hipblas, hipfft, hipsparse, lt)}[function.__module__]
            functions[function] = stand_ins.rebound(module, function.__name__, find, adapted=True)
        return check(functions[function](*arguments))

    return call


def assert_needs(size, use):
    use(bytearray(size))
    with pytest.raises(ValueError, match=f"needs {size} bytes"):
        use(bytearray(size - 1))


@pytest.mark.parametrize(
    ("kind", "execute", "direction", "real"),
    [
        (hipfft.HIPFFT_C2C, hipfft.hipfftExecC2C, [1], "c8 c8"),
        (hipfft.HIPFFT_R2C, hipfft.hipfftExecR2C, [], "f4 c8"),
        (hipfft.HIPFFT_Z2D, hipfft.hipfftExecZ2D, [], "c16 f8"),
    ],
)
@given(shape=st.lists(st.integers(2, 6), min_size=1, max_size=3), padding=st.integers(0, 2), batch=st.integers(1, 3))
def test_a_transform_is_held_to_its_plan(call, kind, execute, direction, real, shape, padding, batch):
    types = [np.dtype(each) for each in real.split()]
    halved = np.fft.rfftn(np.zeros(shape)).shape
    shapes = [halved if each.kind == "c" and types[0] != types[1] else tuple(shape) for each in types]
    stored = [[length + padding for length in each] for each in shapes]
    stride = 1 + padding
    distances = [stride * math.prod(each) for each in stored]
    layouts = [(stored[side] if padding else None, stride, distances[side]) for side in (0, 1)]
    plan = call(hipfft.hipfftPlanMany, len(shape), shape, *layouts[0], *layouts[1], kind, batch)
    for side in (0, 1):
        last = np.ravel_multi_index([length - 1 for length in shapes[side]], stored[side])
        size = ((batch - 1) * distances[side] + last * stride + 1) * types[side].itemsize
        assert_needs(size, lambda data, side=side: call(execute, plan, *[(data, ANY), (ANY, data)][side], *direction))


def test_the_simple_plans(call):
    plan = call(hipfft.hipfftPlan1d, 8, hipfft.HIPFFT_R2C, 3)
    assert_needs(3 * 5 * 8, lambda data: call(hipfft.hipfftExecR2C, plan, ANY, data))
    plan = call(hipfft.hipfftCreate)
    call(hipfft.hipfftMakePlan3d, int(plan), 2, 3, 4, hipfft.HIPFFT_Z2Z)
    assert_needs(24 * 16, lambda data: call(hipfft.hipfftXtExec, plan, data, ANY, 1))


def multiply(call, descriptor, layout, alpha=1.0, left=ANY, result=ANY):
    operands = (left, layout, ANY, layout, 0, ANY, layout, result, layout)
    call(lt.hipblasLtMatmul, 8192, descriptor, alpha, *operands, None, None, 0, None)


def test_matrices_are_held_to_their_layouts(call):
    descriptor = call(lt.hipblasLtMatmulDescCreate, hipblas.HIPBLAS_COMPUTE_32F, FLOAT)
    layout = call(lt.hipblasLtMatrixLayoutCreate, FLOAT, 2, 3, 5)
    assert_needs((2 * 5 + 2) * 4, lambda data: multiply(call, descriptor, layout, left=data))
    for attribute, value, size in (
        (lt.HIPBLASLT_MATRIX_LAYOUT_ORDER, lt.HIPBLASLT_ORDER_ROW, 4),
        (lt.HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, np.array([3], "i4"), 4),
        (lt.HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, ctypes.byref(ctypes.c_int64(20)), 8),
        (lt.HIPBLASLT_MATRIX_LAYOUT_TYPE, DOUBLE, 4),
    ):
        call(lt.hipblasLtMatrixLayoutSetAttribute, layout, attribute, value, size)
    assert_needs((2 * 20 + 5 + 3) * 8, lambda data: multiply(call, descriptor, layout, result=data))


@pytest.mark.parametrize(
    ("scale", "dtype"), [(FLOAT, "f4"), (DOUBLE, "f8"), (hip.HIP_R_32I, "i4"), (hip.HIP_R_16F, "f2")]
)
def test_a_scalar_has_its_descriptors_type(call, library, scale, dtype):
    descriptor = call(lt.hipblasLtMatmulDescCreate, hipblas.HIPBLAS_COMPUTE_32F, scale)
    multiply(call, descriptor, None, alpha=3)
    assert np.frombuffer((ctypes.c_char * 16).in_dll(library, "alpha"), dtype)[0] == 3
    with pytest.raises(TypeError, match="'alpha': expected a number of"):
        multiply(call, descriptor, None, alpha=ctypes.c_float(1) if scale == DOUBLE else ctypes.c_double(1))
    mode = lt.HIPBLASLT_MATMUL_DESC_POINTER_MODE
    call(lt.hipblasLtMatmulDescSetAttribute, descriptor, mode, lt.HIPBLASLT_POINTER_MODE_DEVICE, 4)
    with pytest.raises(TypeError, match="device pointer mode"):
        multiply(call, descriptor, None, alpha=3)


@pytest.mark.parametrize(
    ("module", "prefix", "attribute", "value", "size"),
    [
        (lt, "hipblasLtMatmulDesc", lt.HIPBLASLT_MATMUL_DESC_EPILOGUE, lt.HIPBLASLT_EPILOGUE_BIAS, 4),
        (lt, "hipblasLtMatmulDesc", lt.HIPBLASLT_MATMUL_DESC_TRANSA, hipblas.HIPBLAS_OP_T, 4),
        (lt, "hipblasLtMatmulDesc", lt.HIPBLASLT_MATMUL_DESC_EPILOGUE_ACT_ARG0_EXT, 0.5, 4),
        (lt, "hipblasLtMatmulPreference", lt.HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1 << 36, 8),
        (lt, "hipblasLtMatrixLayout", lt.HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, -7, 8),
        (hipsparse, "hipsparseSpMat", hipsparse.HIPSPARSE_SPMAT_FILL_MODE, hipsparse.HIPSPARSE_FILL_MODE_UPPER, 4),
    ],
)
def test_an_attribute_is_taken_and_returned_in_its_own_type(call, module, prefix, attribute, value, size):
    call(getattr(module, f"{prefix}SetAttribute"), 8192, attribute, value, size)
    returned = call(getattr(module, f"{prefix}GetAttribute"), 8192, attribute, size)
    returned = returned[0] if module is lt else returned
    assert (type(returned), returned) == (type(value), value)


def test_a_pointer_attribute_takes_the_array_or_memory_that_holds_its_address(call):
    bias, attribute = check(hip.hipMalloc(16)), lt.HIPBLASLT_MATMUL_DESC_BIAS_POINTER
    descriptor = call(lt.hipblasLtMatmulDescCreate, hipblas.HIPBLAS_COMPUTE_32F, FLOAT)
    word = np.array([int(bias)], "u8")
    for value in (bias.createRef(), word, word.ctypes.data, int(bias), bias.as_c_void_p(), None, bias):
        call(lt.hipblasLtMatmulDescSetAttribute, descriptor, attribute, value, 8)
        stored, _ = call(lt.hipblasLtMatmulDescGetAttribute, descriptor, attribute, 8)
        assert int(stored or 0) == (0 if value is None else int(bias))
    check(hip.hipFree(bias))
    with pytest.raises(ValueError, match=r"'matmulDesc': its array .* has been freed"):
        multiply(call, descriptor, None)


def test_new_arrays_are_held_to_a_sparse_descriptor(call):
    matrix = call(hipsparse.hipsparseCreateCsr, 3, 5, 4, ANY, ANY, ANY, INDEX, INDEX, 0, DOUBLE)
    assert_needs(4 * 4, lambda data: call(hipsparse.hipsparseCsrSetPointers, matrix, data, ANY, ANY))
    assert_needs(4 * 4, lambda data: call(hipsparse.hipsparseCsrSetPointers, matrix, ANY, data, ANY))
    assert_needs(4 * 8, lambda data: call(hipsparse.hipsparseSpMatSetValues, matrix, data))
    vector = call(hipsparse.hipsparseCreateDnVec, 6, ANY, FLOAT)
    assert_needs(6 * 4, lambda data: call(hipsparse.hipsparseDnVecSetValues, vector, data))


def test_a_computation_checks_its_descriptors_arrays(call):
    def multiply_batches(values):
        dense = call(hipsparse.hipsparseCreateDnMat, 2, 3, 2, values, FLOAT, hipsparse.HIPSPARSE_ORDER_COL)
        call(hipsparse.hipsparseDnMatSetStridedBatch, dense, 3, 10)
        call(hipsparse.hipsparseSpMM, 8192, 0, 0, 1.0, None, dense, 0.0, None, FLOAT, 0, None)

    assert_needs((2 * 10 + 6) * 4, multiply_batches)
    memory = check(hip.hipMalloc(24))
    vector = call(hipsparse.hipsparseCreateDnVec, 6, memory, FLOAT)
    check(hip.hipFree(memory))
    with pytest.raises(ValueError, match=r"'vecX': its values: the array's memory has been freed"):
        call(hipsparse.hipsparseSpMV, 8192, 0, 1.0, None, vector, 0.0, None, FLOAT, 0, None)


def copy_to(data, width, source_array=None):
    target = hip.make_hipPitchedPtr(data, 64, 64, 2)
    return hip.hipMemcpy3DParms(srcArray=source_array, dstPtr=target, extent=(width, 2, 1))


def test_a_copy_is_checked_within_a_general_node(call):
    def add(data):
        node = hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeMemcpy)
        node.memcpy.copyParams = copy_to(data, 10)
        call(hip.hipGraphExecNodeSetParams, None, None, node)

    assert_needs(64 + 10, add)


def test_the_width_of_a_copy_from_an_array_counts_its_elements(call):
    array = call(hip.hipMallocArray, hip.hipChannelFormatDesc(32, 32, 0, 0, hip.hipChannelFormatKindFloat), 5, 2, 0)
    assert_needs(64 + 5 * 8, lambda data: call(hip.hipMemcpy3D, copy_to(data, 5, array)))


def test_each_copy_of_a_batch_is_checked(call):
    assert_needs(9, lambda data: call(hip.hipMemcpyBatchAsync, [ANY, data], [ANY, ANY], [4, 9], 2, [], [], 0, None))

    def copy(data):
        operation = hip.hipMemcpy3DBatchOp(extent=(3, 2, 1))
        operation.dst.type, operation.dst.op.ptr.ptr = hip.hipMemcpyOperandTypePointer, data
        operation.dst.op.ptr.rowLength = 16
        call(hip.hipMemcpy3DBatchAsync, 2, [hip.hipMemcpy3DBatchOp(), operation], 0, None)

    assert_needs(16 + 3, copy)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_negative_stride_is_judged_against_the_whole_allocation(call, upload, on_device):
    whole = upload(np.zeros(36, "f4")) if on_device else np.zeros(36, "f4")
    call(hipblas.hipblasSscalStridedBatched, 8192, 4, 2.0, whole[32:], 1, -4, 9)
    with pytest.raises(ValueError, match="needs 144 bytes before it, and there are 128"):
        call(hipblas.hipblasSscalStridedBatched, 8192, 4, 2.0, whole[32:], 1, -4, 10)
    with pytest.raises(ValueError, match="needs 20 bytes of it, and it has 16"):
        call(hipblas.hipblasSscalStridedBatched, 8192, 5, 2.0, whole[32:], 1, -4, 9)


def test_a_typed_host_array_must_have_the_elements_type(call):
    for result in (np.zeros(1), np.zeros(1, "i4"), ctypes.c_double()):
        with pytest.raises(TypeError, match=r"hipblasSnrm2\(\) argument 'result': expected a"):
            call(hipblas.hipblasSnrm2, 8192, 4, ANY, 1, result)
    with pytest.raises(TypeError, match="'result': expected a number of 4 bytes"):
        call(hipblas.hipblasNrm2Ex, 8192, 4, ANY, FLOAT, 1, np.zeros(1), FLOAT, FLOAT)
    for result in (np.zeros(1, "f4"), ctypes.c_float(), bytearray(4), np.zeros(4, "u1")):
        assert call(hipblas.hipblasSnrm2, 8192, 4, ANY, 1, result) is None
    assert call(hipblas.hipblasCdotu, 8192, 4, ANY, 1, ANY, 1, np.zeros(2, "f4")) is None
