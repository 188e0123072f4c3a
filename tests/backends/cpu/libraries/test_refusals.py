"""What would fault or corrupt memory on a GPU. Bare addresses get past the bindings' own checks."""

import numpy as np
import pytest

from hip import check, hip, hipblas, hipfft, hiprand, hipsolver, hipsparse, rccl
from tests.support.processes import python

Blas = hipblas.hipblasStatus_t
N = hipblas.HIPBLAS_OP_N


@pytest.fixture
def ones(upload):
    """The address of 16 ones, which must stay as they are."""
    yield (stored := upload(np.ones(16))).address
    assert (stored.get() == 1).all()


@pytest.fixture
def refused(caplog):
    def expect(result, status, message):
        assert result[0] == status
        assert message in caplog.messages[-1]

    return expect


def test_blas_stays_inside_allocations(blas, ones, refused):
    invalid = Blas.HIPBLAS_STATUS_INVALID_VALUE
    refused(
        hipblas.hipblasDscal(blas, 17, 2.0, ones, 1),
        invalid,
        "hipblasDscal: x needs 136 bytes, and its allocation has 128",
    )
    refused(hipblas.hipblasDswap(blas, 3, ones, 1, ones + 8, -8), invalid, "y needs 136 bytes")
    refused(
        hipblas.hipblasDgemm(blas, N, N, 4, 4, 4, 1.0, ones, 4, ones, 4, 1.0, ones, 5), invalid, "CP needs 152 bytes"
    )
    refused(hipblas.hipblasDscalStridedBatched(blas, 4, 2.0, ones, 1, 4, 5), invalid, "x needs 160 bytes")
    refused(
        hipblas.hipblasDscalStridedBatched(blas, 4, 2.0, ones, 1, -4, 2), invalid, "not memory that a device can use"
    )
    refused(hipblas.hipblasDscalStridedBatched_64(blas, 4, 2.0, ones, 1, 2**62, 2**62), invalid, "x needs")
    refused(hipblas.hipblasDscal(blas, 1, 2.0, ones + 1, 1), invalid, "x is not aligned")
    refused(hipblas.hipblasDscal(blas, 1, 2.0, np.ones(1), 1), invalid, "not memory that a device can use")


def test_blas_names_the_argument(blas, ones, refused):
    invalid, info = Blas.HIPBLAS_STATUS_INVALID_VALUE, np.zeros(1, np.int32)
    refused(
        hipblas.hipblasDgemv(blas, 5, 1, 1, 1.0, ones, 1, ones, 1, 1.0, ones, 1),
        Blas.HIPBLAS_STATUS_INVALID_ENUM,
        "trans is 5",
    )
    refused(hipblas.hipblasDspr(blas, hipblas.HIPBLAS_FILL_MODE_FULL, 1, 1.0, ones, 1, ones), invalid, "uplo cannot be")
    refused(
        hipblas.hipblasDgeam(blas, hipblas.HIPBLAS_OP_T, N, 2, 2, 1.0, ones, 2, 1.0, ones, 2, ones, 2),
        invalid,
        "AP is also",
    )
    refused(hipblas.hipblasDscal_64(blas, 2**31, 2.0, ones, 1), Blas.HIPBLAS_STATUS_NOT_SUPPORTED, "over 2147483647")
    refused(
        hipblas.hipblasDgetrs(blas, N, 2, 1, ones, 1, None, ones, 2, info), invalid, "lda is 1; it must be at least 2"
    )
    assert info[0] == -5


def test_a_destroyed_handle_is_not_taken_for_a_new_one(ones, refused):
    check(hipblas.hipblasDestroy(stale := int(check(hipblas.hipblasCreate()))))
    fresh = check(hipblas.hipblasCreate())
    refused(hipblas.hipblasDscal(stale, 1, 2.0, ones, 1), Blas.HIPBLAS_STATUS_NOT_INITIALIZED, "handle is not a live")
    refused(hipblas.hipblasDestroy(stale), Blas.HIPBLAS_STATUS_NOT_INITIALIZED, "handle is not a live")
    check(hipblas.hipblasDestroy(fresh))


def test_a_result_on_the_host_cannot_be_captured(blas, ones, stream, refused):
    check(hipblas.hipblasSetStream(blas, stream))
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed))
    refused(hipblas.hipblasDasum(blas, 4, ones, 1, np.zeros(1)), Blas.HIPBLAS_STATUS_EXECUTION_FAILED, "Capture")
    assert hip.hipStreamEndCapture(stream)[0] == hip.hipErrorStreamCaptureInvalidated
    hip.hipGetLastError()


def test_fft(ones, refused):
    plan, invalid = check(hipfft.hipfftPlan1d(16, hipfft.HIPFFT_D2Z, 1)), hipfft.HIPFFT_INVALID_VALUE
    refused(hipfft.hipfftExecD2Z(plan, ones, ones), invalid, "odata needs 144 bytes")
    refused(hipfft.hipfftExecR2C(plan, ones, ones), invalid, "idata is float32, and the plan's is float64")
    refused(
        hipfft.hipfftPlanMany(2, [4, 4], [4, 3], 1, 16, [4, 4], 1, 16, hipfft.HIPFFT_C2C, 1),
        hipfft.HIPFFT_INVALID_SIZE,
        "inembed",
    )
    check(hipfft.hipfftDestroy(plan))
    refused(hipfft.hipfftExecD2Z(int(plan), ones, ones), hipfft.HIPFFT_INVALID_PLAN, "plan is not a live")


def test_rand(ones, refused):
    generator = check(hiprand.hiprandCreateGenerator(hiprand.HIPRAND_RNG_PSEUDO_MT19937))
    refused(hiprand.hiprandGenerate(generator, ones, 33), hiprand.HIPRAND_STATUS_OUT_OF_RANGE, "output_data needs 132")
    refused(hiprand.hiprandSetGeneratorOffset(generator, 1), hiprand.HIPRAND_STATUS_TYPE_ERROR, "no offset")
    refused(
        hiprand.hiprandCreateGenerator(hiprand.HIPRAND_RNG_QUASI_SOBOL32),
        hiprand.HIPRAND_STATUS_NOT_IMPLEMENTED,
        "rng_type",
    )
    check(hiprand.hiprandDestroyGenerator(generator))


def test_solver(solver, ones, refused):
    invalid = hipsolver.HIPSOLVER_STATUS_INVALID_VALUE
    refused(
        hipsolver.hipsolverDnDgetrf(solver, 4, 4, ones, 4, ones, ones + 120, ones), invalid, "devIpiv needs 16 bytes"
    )
    refused(
        hipsolver.hipsolverDnDorgqr(solver, 2, 3, 1, ones, 2, ones, ones, 1, ones),
        invalid,
        "n is 3; it must be at most 2",
    )


def test_sparse(sparse, ones, refused):
    types, invalid = (hipsparse.HIPSPARSE_INDEX_32I, 0, hip.HIP_R_64F), hipsparse.HIPSPARSE_STATUS_INVALID_VALUE
    few = check(hipsparse.hipsparseCreateSpVec(17, 1, ones, ones, *types))
    many = check(hipsparse.hipsparseCreateDnVec(17, ones, hip.HIP_R_64F))
    refused(hipsparse.hipsparseScatter(sparse, few, many), invalid, "vecY needs 136 bytes")
    refused(hipsparse.hipsparseCreateCoo(-1, 2, 1, ones, ones, ones, *types), invalid, "rows is -1")
    assert hipsparse.hipsparseSpGEMM_createDescr()[0] == hipsparse.HIPSPARSE_STATUS_NOT_SUPPORTED


def test_rccl(ones, refused):
    identifier, invalid = check(rccl.ncclGetUniqueId()), rccl.ncclInvalidArgument
    refused(rccl.ncclCommInitRank(1, identifier, 1), invalid, "rank is 1")
    refused(rccl.ncclCommInitRank(1, rccl.ncclUniqueId(), 0), invalid, "commId does not come from")
    communicator = check(rccl.ncclCommInitRank(1, identifier, 0))
    refused(rccl.ncclAllReduce(ones, ones, 17, rccl.ncclFloat64, 0, communicator, None), invalid, "sendbuff needs 136")
    refused(rccl.ncclAllReduce(ones, ones, 1, rccl.ncclFloat64, 99, communicator, None), invalid, "op is 99")
    assert "op is 99" in str(rccl.ncclGetLastError(communicator)[-1])
    check(rccl.ncclCommDestroy(communicator))


SPARSE_PRODUCT = """
    types = hipsparse.HIPSPARSE_INDEX_32I, hipsparse.HIPSPARSE_INDEX_32I, 0, hip.HIP_R_64F
    a = check(hipsparse.hipsparseCreateCsr(2, 2, 2, put(np.int32({})), put(np.int32({})), ones, *types))
    x, one = check(hipsparse.hipsparseCreateDnVec(2, ones, hip.HIP_R_64F)), np.ones(1)
    check(hipsparse.hipsparseSpMV(check(hipsparse.hipsparseCreate()), 0, one, a, x, one, x, hip.HIP_R_64F, 0, None))
"""
FAULTS = {
    "x[1] needs 32 bytes": """
    check(hipblas.hipblasDscalBatched(blas, 4, 2.0, put(np.uint64([ones, ones + 8])), 1, 2))
    """,
    "a pivot is outside": """
    pivots = put(np.int32([1, 3]))
    check(hipblas.hipblasDgetrs(blas, hipblas.HIPBLAS_OP_N, 2, 1, ones, 2, pivots, ones, 2, np.int32([0])))
    """,
    "csrColInd has an index out of range": SPARSE_PRODUCT.format([0, 1, 2], [0, 2]),
    "csrRowOffsets does not rise": SPARSE_PRODUCT.format([0, 2, 1], [0, 1]),
    "x needs 32 bytes, and it is not memory": """
    check(hipblas.hipblasSetStream(blas, stream := check(hip.hipStreamCreate())))
    check(hip.hipStreamBeginCapture(stream, 0))
    check(hipblas.hipblasDscal(blas, 4, 2.0, ones, 1))
    graph = check(hip.hipGraphInstantiateWithFlags(check(hip.hipStreamEndCapture(stream)), 0))
    check(hip.hipFree(ones))
    check(hip.hipGraphLaunch(graph, stream))
    """,
}


@pytest.mark.parametrize("message", FAULTS)
def test_what_shows_only_when_the_work_runs_fails_the_stream(message):
    program = f"""
    import logging, sys
    import numpy as np
    from hip import check, hip, hipblas, hipsparse
    from tests.support.operands import Stored
    logging.basicConfig(stream=sys.stdout)
    put = lambda array: Stored(array, "C").address
    ones, blas = put(np.ones(4)), check(hipblas.hipblasCreate())
    {FAULTS[message]}
    print(hip.hipDeviceSynchronize()[0])
    """
    logged, status = python(program, HIP_PYTHON_BACKEND="cpu")
    assert message in logged
    assert status == "hipErrorIllegalAddress"
