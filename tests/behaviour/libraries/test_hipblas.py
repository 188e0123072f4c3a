import numpy as np
import pytest

from hip import check, hip, hipblas
from tests.support.backend import ON_ROCM
from tests.support.blas import EVERYWHERE, check_routine
from tests.support.operands import assert_close, data_type, random
from tests.support.queues import captured, held

pytestmark = pytest.mark.beyond_stand_in("rocBLAS")
Status = hipblas.hipblasStatus_t
N = hipblas.HIPBLAS_OP_N


@pytest.mark.parametrize("symbol", EVERYWHERE)
def test_routine_matches_its_definition(blas, upload, symbol):
    check_routine(blas, upload, symbol, repeats=6)


def gemm_ex(blas, a, b, c, types, compute, scalar):
    """C = 2 A B + 3 C, for matrices of 8 by 8."""
    inputs, output = types
    alpha, beta, algorithm = np.array([2], scalar), np.array([3], scalar), hipblas.HIPBLAS_GEMM_DEFAULT
    compute = hipblas.hipblasComputeType_t[f"HIPBLAS_COMPUTE_{compute}"]
    operands = a, inputs, 8, b, inputs, 8, beta, c, output, 8
    return hipblas.hipblasGemmEx(blas, hipblas.HIPBLAS_OP_T, N, 8, 8, 8, alpha, *operands, compute, algorithm)


@pytest.mark.parametrize(
    ("inputs", "output", "compute", "scalar"),
    [("f2", "f2", "16F", "f2"), ("f2", "f2", "32F", "f4"), ("f2", "f4", "32F", "f4"), ("i1", "i4", "32I", "i4")],
)
def test_gemm_ex_mixes_precisions(blas, upload, rng, inputs, output, compute, scalar):
    a, b, c = rng.integers(-100 if inputs == "i1" else -5, 6, (3, 8, 8))
    operands = upload(a.astype(inputs)), upload(b.astype(inputs)), upload(c.astype(output))
    check(gemm_ex(blas, *operands, (data_type(inputs), data_type(output)), compute, scalar))
    np.testing.assert_array_equal(operands[2].get(), 2 * a.T @ b + 3 * c)


def test_gemm_ex_takes_bfloat16(blas, upload, rng):
    a, b, c = rng.integers(-9, 10, (3, 8, 8)).astype(np.float32)
    operands = *(upload((each.view(np.uint32) >> 16).astype(np.uint16)) for each in (a, b)), upload(c)
    check(gemm_ex(blas, *operands, (hip.HIP_R_16BF, hip.HIP_R_32F), "32F", "f4"))
    np.testing.assert_array_equal(operands[2].get(), 2 * a.T @ b + 3 * c)


def test_gemm_ex_refuses_types_that_do_not_go_together(blas, upload):
    a, b, c = (upload(np.ones((8, 8))) for _ in range(3))
    assert gemm_ex(blas, a, b, c, (hip.HIP_R_64F, hip.HIP_R_16F), "32F", "f4")[0] == Status.HIPBLAS_STATUS_NOT_SUPPORTED


def test_half_vectors_with_single_precision_arithmetic(blas, upload):
    x, y, half, single = upload(np.ones(3000, "f2")), upload(np.ones(3000, "f2")), hip.HIP_R_16F, hip.HIP_R_32F
    check(hipblas.hipblasAxpyEx(blas, 3000, np.float32([0.5]), single, x, half, 1, y, half, 1, single))
    check(hipblas.hipblasDotEx(blas, 3000, x, half, 1, y, half, 1, total := np.zeros(1, "f2"), half, single))
    assert total[0] == 4500  # summed in half precision, it would stall at 4096


def test_a_norm_is_not_computed_in_a_complex_type(blas, upload):
    x, kind = upload(np.ones(2, "c8")), hip.HIP_C_32F
    status = hipblas.hipblasNrm2Ex(blas, 2, x, kind, 1, np.zeros(1, "f4"), hip.HIP_R_32F, kind)[0]
    assert status == Status.HIPBLAS_STATUS_NOT_SUPPORTED


def test_a_zero_beta_overwrites_nans(blas, upload, rng):
    a, c, y = random(rng, (4, 4), "f4"), upload(np.full((4, 4), np.nan, "f4")), upload(np.full(4, np.nan, "f4"))
    check(hipblas.hipblasSgemm(blas, N, N, 4, 4, 4, 1.0, upload(a), 4, upload(a), 4, 0.0, c, 4))
    check(hipblas.hipblasSgemv(blas, N, 4, 4, 1.0, upload(a), 4, upload(a[0]), 1, 0.0, y, 1))
    assert_close(c.get(), a @ a)
    assert_close(y.get(), a @ a[0])


def test_an_empty_inner_dimension_only_scales(blas, upload):
    c, unused = upload(np.ones((2, 2))), upload(np.ones(4))
    check(hipblas.hipblasDgemm(blas, N, N, 2, 2, 0, 1.0, unused, 2, unused, 2, 3.0, c, 2))
    assert (c.get() == 3).all()


def test_an_empty_vector_measures_zero(blas, upload):
    x, norm, index = upload(np.ones(3)), np.ones(1), np.ones(1, np.int32)
    check(hipblas.hipblasDnrm2(blas, 0, x, 1, norm))
    check(hipblas.hipblasIdamax(blas, 0, x, 1, index))
    assert (norm[0], index[0]) == (0, 0)


def test_the_norm_does_not_overflow_except_on_rocm(blas, upload):
    norm = np.zeros(1, "f4")
    check(hipblas.hipblasSnrm2(blas, 2, upload(np.array([3e30, 4e30], "f4")), 1, norm))
    assert_close(norm, [np.inf if ON_ROCM else 5e30])  # rocBLAS sums the squares without scaling them.


@pytest.mark.parametrize("wrong", [{"m": -1}, {"lda": 2}, {"incx": 0}, {"incy": 0}], ids=str)
def test_a_bad_size_is_refused_and_nothing_is_written(blas, upload, wrong):
    y = upload(np.ones(3))
    given = {"m": 3, "n": 3, "alpha": 1.0, "AP": upload(np.ones(9)).address, "lda": 3, "x": upload(np.ones(3)).address}
    given |= {"incx": 1, "beta": 0.0, "y": y.address, "incy": 1}
    assert hipblas.hipblasDgemv(blas, N, **given | wrong)[0] == Status.HIPBLAS_STATUS_INVALID_VALUE
    assert (y.get() == 1).all()


def test_work_waits_its_turn_with_the_scalar_that_it_was_given(blas, upload, stream):
    x, alpha = upload(np.ones(5)), np.array([2.0])
    check(hipblas.hipblasSetStream(blas, stream))
    assert int(check(hipblas.hipblasGetStream(blas))) == int(stream)
    check(hipblas.hipblasDscal(blas, 5, alpha, x, 1))
    check(hip.hipStreamSynchronize(stream))
    with held(stream):
        check(hipblas.hipblasDscal(blas, 5, alpha, x, 1))
        alpha[0] = 100
        assert (x.get() == 2).all()
    assert (x.get() == 4).all()


def test_a_graph_repeats_the_work_with_device_scalars_as_they_then_are(blas, upload, stream):
    x, alpha = upload(np.ones(5)), upload([2.0])
    check(hipblas.hipblasSetStream(blas, stream))
    with captured(stream, launches=2):
        check(hipblas.hipblasDscal(blas, 1, 3.0, alpha, 1))
        check(hipblas.hipblasSetPointerMode(blas, hipblas.HIPBLAS_POINTER_MODE_DEVICE))
        check(hipblas.hipblasDscal(blas, 5, alpha, x, 1))
    assert (x.get() == 6 * 18).all()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("Pointer", "POINTER_MODE_DEVICE"), ("Atomics", "ATOMICS_ALLOWED"), ("Math", "DEFAULT_MATH")],
)
def test_modes_read_back(blas, kind, mode):
    value = getattr(hipblas, f"HIPBLAS_{mode}")
    check(getattr(hipblas, f"hipblasSet{kind}Mode")(blas, value))
    assert check(getattr(hipblas, f"hipblasGet{kind}Mode")(blas)) == value


@pytest.mark.parametrize(("suffix", "stream_argument"), [("", []), ("Async", [None])])
def test_strided_transfers(upload, rng, suffix, stream_argument):
    def transfer(name, *arguments):
        check(getattr(hipblas, f"hipblas{name}{suffix}")(*arguments, *stream_argument))
        check(hip.hipDeviceSynchronize())

    source, target, vector = np.asfortranarray(rng.random((5, 4))), np.zeros((7, 4), order="F"), np.zeros(12)
    stored = upload(np.zeros((6, 4)))
    transfer("SetMatrix", 3, 4, 8, source, 5, stored, 6)
    transfer("GetMatrix", 3, 4, 8, stored, 6, target, 7)
    np.testing.assert_array_equal(target, np.pad(source[:3], ((0, 4), (0, 0))))
    transfer("SetVector", 4, 8, source, 5, stored, 2)
    transfer("GetVector", 4, 8, stored, 2, vector, 3)
    np.testing.assert_array_equal(vector.reshape(4, 3), np.pad(source[:1].T, ((0, 0), (0, 2))))


def test_a_singular_matrix_reports_its_zero_pivot(blas, upload):
    a, info = upload(np.diag([1.0, 0.0, 1.0])), upload(np.zeros(1, np.int32))
    check(hipblas.hipblasDgetrfBatched(blas, 3, upload(np.uint64([a.address])), 3, upload(np.zeros(3, "i4")), info, 1))
    assert info.get()[0] == 2


def test_lu_without_pivots(blas, upload, rng):
    original = random(rng, (4, 4), "f8") + 2 * np.eye(4)[::-1] + np.eye(4) * 1.5
    a = upload(original)
    check(hipblas.hipblasDgetrfBatched(blas, 4, upload(np.uint64([a.address])), 4, None, upload(np.zeros(1, "i4")), 1))
    assert_close((np.tril(a.get(), -1) + np.eye(4)) @ np.triu(a.get()), original)
