"""What ROCm's libraries do and NVIDIA's do not, and what this back end promises of its own."""

import ml_dtypes
import numpy as np
import pytest
from scipy import special, stats

from hip import check, hip, hipblas, hipfft, hiprand, hipsolver, hipsparse, rccl
from tests.support.operands import assert_close, random
from tests.support.processes import python
from tests.support.queues import captured, held

N, T = hipblas.HIPBLAS_OP_N, hipblas.HIPBLAS_OP_T


def test_a_matrix_with_a_zero_factor_may_be_null(blas, upload, rng):
    a, c = random(rng, (3, 2), "f8"), upload(np.ones((2, 3)))
    check(hipblas.hipblasDgeam(blas, T, N, 2, 3, 1.0, upload(a), 3, 0.0, None, 2, c, 2))
    check(hipblas.hipblasDgemm(blas, N, N, 2, 3, 4, 0.0, None, 2, None, 4, 2.0, c, 2))
    assert_close(c.get(), 2 * a.T)


def test_a_batch_may_share_a_matrix_or_run_backwards(blas, upload, rng):
    a, x, y = random(rng, (3, 3), "f8"), random(rng, (3, 4), "f8"), upload(np.zeros((3, 4)))
    last = y.address + 9 * 8
    check(hipblas.hipblasDgemvStridedBatched(blas, N, 3, 3, 1.0, upload(a), 3, 0, upload(x), 1, 3, 0.0, last, 1, -3, 4))
    assert_close(y.get(), (a @ x)[:, ::-1])


def test_a_caller_that_holds_the_gil_can_wait_for_the_work():
    """As a Cython module may."""
    program = """
    import ctypes, numpy as np
    from hip import check, hipblas
    from hip.backends import cpu
    from tests.support.operands import Stored
    synchronize = ctypes.PYFUNCTYPE(ctypes.c_int)(cpu.resolve("hip", "hipDeviceSynchronize"))
    handle, x = check(hipblas.hipblasCreate()), Stored(np.ones(10**6), "C")
    for _ in range(10):
        check(hipblas.hipblasDscal(handle, 10**6, 2.0, x, 1))
    print(synchronize(), x.get()[-1])
    """
    assert python(program, HIP_PYTHON_BACKEND="cpu") == ["0 1024.0"]


def test_a_transform_with_a_scale_and_types_of_its_own(upload, rng):
    signal, plan, spectrum = random(rng, 12, "f8"), check(hipfft.hipfftCreate()), upload(np.zeros(7, "c16"))
    check(hipfft.hipfftExtPlanScaleFactor(plan, 1 / 12))
    sides = None, 1, 12, hip.HIP_R_64F, None, 1, 7, hip.HIP_C_64F
    check(hipfft.hipfftXtMakePlanMany(plan, 1, [12], *sides, 1, np.zeros(1, np.uint64), hip.HIP_C_64F))
    check(hipfft.hipfftXtExec(plan, upload(signal), spectrum, hipfft.HIPFFT_FORWARD))
    check(hipfft.hipfftDestroy(plan))
    assert_close(spectrum.get(), np.fft.rfft(signal) / 12)


@pytest.fixture
def generator():
    yield (made := check(hiprand.hiprandCreateGenerator(hiprand.HIPRAND_RNG_PSEUDO_DEFAULT)))
    check(hiprand.hiprandDestroyGenerator(made))


@pytest.mark.parametrize(
    ("name", "dtype", "parameters", "cdf"),
    [
        ("Char", "u1", (), lambda x: (x + 0.5) / 2**8),
        ("Short", "u2", (), lambda x: (x + 0.5) / 2**16),
        ("UniformHalf", "f2", (), lambda x: x),
        ("NormalHalf", "f2", (1, 2), lambda x: special.ndtr((x - 1) / 2)),
        ("LogNormalHalf", "f2", (1, 0.5), lambda x: special.ndtr((np.log(x) - 1) * 2)),
    ],
)
def test_narrow_random_numbers(generator, upload, name, dtype, parameters, cdf):
    output = upload(np.zeros(4000, dtype))
    check(getattr(hiprand, f"hiprandGenerate{name}")(generator, output, 4000, *parameters))
    assert stats.kstest(output.get().astype(float), cdf).pvalue > 1e-3


def test_calls_and_launches_of_a_graph_continue_one_sequence(generator, upload, stream):
    whole, part = upload(np.zeros(3 * 70001)), upload(np.zeros(70001))
    check(hiprand.hiprandGenerateNormalDouble(generator, whole, 3 * 70001, 0, 1))
    check(hiprand.hiprandSetPseudoRandomGeneratorSeed(generator, 0))
    check(hiprand.hiprandSetStream(generator, stream))
    with captured(stream, launches=3):
        check(hiprand.hiprandGenerateNormalDouble(generator, part, 70001, 0, 1))
    np.testing.assert_array_equal(part.get(), whole.get()[-70001:])


def test_nans_do_not_converge(solver, upload):
    a, values, info = upload(np.full((3, 3), np.nan)), upload(np.zeros(3)), upload(np.zeros(1, "i4"))
    check(
        hipsolver.hipsolverDgesvd(solver, ord("N"), ord("N"), 3, 3, a, 3, values, None, 1, None, 1, None, 0, None, info)
    )
    assert info.get()[0] > 0
    assert np.isnan(values.get()).all()


@pytest.mark.parametrize("entries", [0, 2])
def test_coordinates_in_pairs_and_narrower_values(sparse, upload, entries):
    pairs, values, y = upload(np.int32([0, 2, 1, 0])), upload(np.int8([100, -3])), upload(np.ones(2, "i4"))
    types = hipsparse.HIPSPARSE_INDEX_32I, hipsparse.HIPSPARSE_INDEX_BASE_ZERO, hip.HIP_R_8I
    matrix = check(hipsparse.hipsparseCreateCooAoS(2, 3, entries, pairs, values, *types))
    x = check(hipsparse.hipsparseCreateDnVec(3, upload(np.int8([5, 6, 7])), hip.HIP_R_8I))
    result, one = check(hipsparse.hipsparseCreateDnVec(2, y, hip.HIP_R_32I)), np.int32([1])
    check(hipsparse.hipsparseSpMV(sparse, 0, one, matrix, x, one, result, hip.HIP_R_32I, 0, None))
    assert list(y.get()) == ([701, -14] if entries else [1, 1])


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("Bfloat16", ml_dtypes.bfloat16), ("Float8e4m3", ml_dtypes.float8_e4m3fn), ("Float8e5m2", ml_dtypes.float8_e5m2)],
)
def test_reducing_small_floats_with_a_factor_on_the_device(upload, kind, dtype):
    communicator = check(rccl.ncclCommInitRank(1, check(rccl.ncclGetUniqueId()), 0))
    kind, values = getattr(rccl, f"nccl{kind}"), upload(np.array([1, -1.5], dtype))
    operator = check(
        rccl.ncclRedOpCreatePreMulSum(upload(np.array([2], dtype)), kind, rccl.ncclScalarDevice, communicator)
    )
    check(rccl.ncclAllReduce(values, values, 2, kind, operator, communicator, None))
    check(rccl.ncclCommDestroy(communicator))
    assert list(values.get()) == [2, -3]


@pytest.mark.parametrize(("m", "n", "below", "above"), [(3, 3, 2, 0), (4, 4, 1, 2), (2, 6, 1, 1), (5, 3, 3, 1)])
def test_a_band_matrix_may_end_at_its_last_element(blas, upload, rng, m, n, below, above):
    a, x, leading = np.triu(np.tril(random(rng, (m, n), "f8"), above), -below), random(rng, n, "f8"), below + above + 2
    rows, columns = np.nonzero(a)
    places = columns * leading + above + rows - columns
    stored, y = np.zeros(places.max() + 1), upload(np.zeros(m))
    stored[places] = a[rows, columns]

    def multiply(band):
        return hipblas.hipblasDgbmv(blas, N, m, n, below, above, 1.0, band.address, leading, upload(x), 1, 0.0, y, 1)

    check(multiply(upload(stored)))
    assert_close(y.get(), a @ x)
    assert multiply(upload(stored[:-1]))[0] == hipblas.HIPBLAS_STATUS_INVALID_VALUE
    if not above:
        check(
            hipblas.hipblasDtbmv(
                blas,
                hipblas.HIPBLAS_FILL_MODE_LOWER,
                N,
                hipblas.HIPBLAS_DIAG_NON_UNIT,
                n,
                below,
                upload(stored),
                leading,
                y,
                1,
            )
        )
        assert_close(y.get(), a @ a @ x)


def test_queued_work_keeps_memory_that_is_freed_after_it(blas, upload, stream):
    x, y = check(hip.hipMallocAsync(8, stream)), upload(np.ones(1))
    check(hipblas.hipblasSetStream(blas, stream))
    with held(stream):
        check(hip.hipMemsetAsync(x, 0, 8, stream))
        check(hipblas.hipblasDcopy(blas, 1, x, 1, y, 1))
        check(hip.hipFreeAsync(x, stream))
    check(hip.hipStreamSynchronize(stream))
    assert y.get() == [0]
