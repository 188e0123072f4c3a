"""Parts of the libraries that the CPU back end lacks."""

import numpy as np
import pytest
import scipy.sparse

from hip import check, hip, hipblas, hipblaslt, hipfft, hipsolver, hipsparse, rccl
from tests.support.operands import assert_close, random

pytestmark = pytest.mark.gpu
PLAIN, FLOAT = hipsparse.HIPSPARSE_OPERATION_NON_TRANSPOSE, hip.HIP_R_32F


def by_rows(upload, a):
    stored = scipy.sparse.csr_array(a)
    return stored.nnz, upload(stored.indptr), upload(stored.indices), upload(stored.data)


def lower_triangle(rng):
    return np.tril(random(rng, (6, 6), "f4")) + 4 * np.eye(6, dtype="f4")


def test_a_sparse_triangular_solve_of_several_columns(sparse, upload, rng):
    a, b, x = lower_triangle(rng), random(rng, (6, 3), "f4"), upload(np.zeros((6, 3), "f4"))
    index = hipsparse.HIPSPARSE_INDEX_32I
    types = index, index, hipsparse.HIPSPARSE_INDEX_BASE_ZERO, FLOAT
    matrix = check(hipsparse.hipsparseCreateCsr(6, 6, *by_rows(upload, a), *types))
    lower = np.int32([hipsparse.HIPSPARSE_FILL_MODE_LOWER])
    check(hipsparse.hipsparseSpMatSetAttribute(matrix, hipsparse.HIPSPARSE_SPMAT_FILL_MODE, lower, 4))
    order = hipsparse.HIPSPARSE_ORDER_COL
    dense = [check(hipsparse.hipsparseCreateDnMat(6, 3, 6, each, FLOAT, order)) for each in (upload(b), x)]
    plan = check(hipsparse.hipsparseSpSM_createDescr())
    problem = sparse, PLAIN, PLAIN, 1.0, matrix, *dense, FLOAT, hipsparse.HIPSPARSE_SPSM_ALG_DEFAULT, plan
    buffer = upload(np.zeros(check(hipsparse.hipsparseSpSM_bufferSize(*problem)), "u1"))
    check(hipsparse.hipsparseSpSM_analysis(*problem, buffer))
    check(hipsparse.hipsparseSpSM_solve(*problem, buffer))
    assert_close(x.get(), np.linalg.solve(a, b))
    check(hipsparse.hipsparseSpSM_destroyDescr(plan))


def test_counting_a_matrixs_blocks(sparse, upload, rng):
    a, kind = lower_triangle(rng), check(hipsparse.hipsparseCreateMatDescr())
    _, starts, columns, values = by_rows(upload, a)
    shape, size = (sparse, hipsparse.HIPSPARSE_DIRECTION_ROW, 6, 6, kind), np.full(1, 2**63, "u8")
    check(hipsparse.hipsparseScsr2gebsr_bufferSize(*shape, values, starts, columns, 2, 3, size))
    assert size[0] < 2**24
    block_starts, count, buffer = upload(np.zeros(4, "i4")), np.zeros(1, "i4"), upload(np.zeros(size[0], "u1"))
    check(hipsparse.hipsparseXcsr2gebsrNnz(*shape, starts, columns, kind, block_starts, 2, 3, count, buffer))
    expected = scipy.sparse.bsr_array(a, blocksize=(2, 3)).indptr
    assert (block_starts.get().tolist(), count[0]) == (expected.tolist(), expected[-1])


def test_a_sparse_system_by_qr(upload, rng):
    a, b, x = lower_triangle(rng), random(rng, 6, "f4"), upload(np.zeros(6, "f4"))
    handle, kind = check(hipsolver.hipsolverSpCreate()), check(hipsparse.hipsparseCreateMatDescr())
    count, starts, columns, values = by_rows(upload, a)
    problem = handle, 6, count, kind, values, starts, columns, upload(b)
    assert check(hipsolver.hipsolverSpScsrlsvqr(*problem, 1e-6, 0, x)) == -1  # not singular
    assert_close(x.get(), np.linalg.solve(a, b))
    check(hipsolver.hipsolverSpDestroy(handle))


def test_a_matrix_transform_transposes(upload, rng):
    a, b, c = random(rng, (4, 8), "f4"), random(rng, (8, 4), "f4"), upload(np.zeros((8, 4), "f4"))
    handle = check(hipblaslt.hipblasLtCreate())
    transform = check(hipblaslt.hipblasLtMatrixTransformDescCreate(scaleType=FLOAT))
    attribute, back = hipblaslt.HIPBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, np.zeros(1, "i4")
    check(hipblaslt.hipblasLtMatrixTransformDescSetAttribute(transform, attribute, np.int32([hipblas.HIPBLAS_OP_T]), 4))
    check(hipblaslt.hipblasLtMatrixTransformDescGetAttribute(transform, attribute, back, 4))
    assert back[0] == hipblas.HIPBLAS_OP_T
    wide, tall = (check(hipblaslt.hipblasLtMatrixLayoutCreate(FLOAT, *each.shape, len(each))) for each in (a, b))
    operands = np.float32([2]), upload(a), wide, np.float32([3]), upload(b), tall, c, tall
    check(hipblaslt.hipblasLtMatrixTransform(handle, transform, *operands, None))
    assert_close(c.get(), 2 * a.T + 3 * b)
    check(hipblaslt.hipblasLtMatrixTransformDescDestroy(transform))


def test_a_dot_product_in_half_precision(blas, upload):
    x, result = np.arange(8, dtype="f2"), np.zeros(1, "u2")
    check(hipblas.hipblasHdot(blas, 8, upload(x), 1, upload(x), 1, result))
    assert result.view("f2")[0] == x @ x


def test_a_transform_in_half_precision(upload, rng):
    x, half, plan = rng.uniform(-1, 1, 32).astype("f2"), hip.HIP_C_16F, check(hipfft.hipfftCreate())
    layout = None, 1, 16, half
    check(hipfft.hipfftXtMakePlanMany(plan, 1, [16], *layout, *layout, 1, executionType=half))
    check(hipfft.hipfftXtExec(plan, values := upload(x), values, hipfft.HIPFFT_FORWARD))
    assert_close(values.get(), np.fft.fft(x.astype("f8").view("c16")).view("f8"))
    check(hipfft.hipfftDestroy(plan))


def test_a_communicator_takes_a_configuration():
    identifier = check(rccl.ncclGetUniqueId())
    communicator = check(rccl.ncclCommInitRankConfig(1, identifier, 0, rccl.NCCL_CONFIG_INITIALIZER))
    assert check(rccl.ncclCommCount(communicator)) == 1
    check(rccl.ncclCommDestroy(communicator))
