"""The vectors and matrices of the maths libraries: exactly enough is taken, and one element less is refused.

The sizes here are worked out by hand from the BLAS and LAPACK conventions. The calls go to a library that does nothing.
"""

import array
import ctypes

import numpy as np
import pytest

from hip import hip, hipblas, hipblaslt, hiprand, hipsolver, hipsparse, rccl
from tests.support import stand_ins
from tests.support.backend import ON_ROCM
from tests.support.hsa import launcher

N, T, LEFT, RIGHT = hipblas.HIPBLAS_OP_N, hipblas.HIPBLAS_OP_T, hipblas.HIPBLAS_SIDE_LEFT, hipblas.HIPBLAS_SIDE_RIGHT
UPPER, UNIT = hipblas.HIPBLAS_FILL_MODE_UPPER, hipblas.HIPBLAS_DIAG_UNIT
REAL_SOLVER = ON_ROCM and not launcher.is_active()  # The stand-in devices come without hipSOLVER.
SOURCE = (
    stand_ins.succeeds("nothing")
    + "int ncclCommCount(void *comm, int *count) { *count = 3; return 0; }\n"
    + "int ncclCommUserRank(void *comm, int *rank) { *rank = 1; return 0; }\n"
    + "int hipblasGetPointerMode(void *handle, int *mode) { *mode = handle == (void *)2; return 0; }\n"
    + "char seen[16]; int hipblasZscal(void *h, int n, char *alpha) { __builtin_memcpy(seen, alpha, 16); return 0; }\n"
    + "int hipblasSscal(void *h, int n, char *alpha) { __builtin_memcpy(seen, alpha, 4); return 0; }\n"
    + "int hipblasScalEx(void *h, int n, char *alpha) { __builtin_memcpy(seen, alpha, 8); return 0; }\n"
)


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    return ctypes.CDLL(str(stand_ins.library(tmp_path_factory.mktemp("idle") / "libidle.so", SOURCE)))


def rebound(library, module, name):
    return stand_ins.rebound(module, name, lambda symbol: getattr(library, symbol, library.nothing))


class Needs(int):
    """In a list of arguments: a buffer of this many bytes."""


def f4(count):
    return Needs(4 * count)


def f8(count):
    return Needs(8 * count)


CASES = [
    (hipblas, "hipblasSaxpy", [1, 5, 2.0, f4(9), 2, f4(13), -3]),
    (hipblas, "hipblasZdotc_64", [1, 3, f8(6), 1, f8(10), 2, f8(2)]),
    (hipblas, "hipblasIsamax_64", [1, 3, f4(3), 1, f8(1)]),
    (hipblas, "hipblasSgemv", [1, N, 2, 3, 1, f4(10), 4, f4(3), 1, 0, f4(2), 1]),
    (hipblas, "hipblasSgemv", [1, T, 2, 3, 1, f4(10), 4, f4(2), 1, 0, f4(3), 1]),
    (hipblas, "hipblasDger", [1, 2, 3, 1, f8(2), 1, f8(3), 1, f8(6), 2]),
    (hipblas, "hipblasSgbmv", [1, N, 4, 3, 2, 1, 1, f4(11), 4, f4(3), 1, 0, f4(4), 1]),
    (hipblas, "hipblasSgbmv", [1, N, 2, 5, 0, 1, 1, f4(5), 2, f4(5), 1, 0, f4(2), 1]),
    (hipblas, "hipblasStbmv", [1, UPPER, N, UNIT, 4, 2, f4(12), 3, f4(4), 1]),
    (hipblas, "hipblasStbmv", [1, hipblas.HIPBLAS_FILL_MODE_LOWER, N, UNIT, 4, 2, f4(10), 3, f4(4), 1]),
    (hipblas, "hipblasSspmv", [1, UPPER, 4, 1, f4(10), f4(4), 1, 0, f4(4), 1]),
    (hipblas, "hipblasSgemm", [1, T, N, 2, 3, 4, 1, f4(9), 5, f4(12), 4, 0, f4(8), 3]),
    (hipblas, "hipblasSsyrk", [1, UPPER, T, 2, 5, 1, f4(10), 5, 0, f4(4), 2]),
    (hipblas, "hipblasDtrsm", [1, RIGHT, UPPER, N, UNIT, 2, 3, 1, f8(9), 3, f8(6), 2]),
    (hipblas, "hipblasChemm", [1, LEFT, UPPER, 2, 3, 1j, f8(4), 2, f8(6), 2, 0, f8(6), 2]),
    (hipblas, "hipblasSgemmBatched", [1, N, N, 9, 9, 9, 1, f8(3), 9, f8(3), 9, 0, f8(3), 9, 3]),
    (hipblas, "hipblasSdotStridedBatched", [1, 2, f4(12), 1, 5, f4(2), 1, 0, 3, f4(3)]),
    (hipblas, "hipblasSetMatrix", [2, 3, 8, f8(10), 4, f8(6), 2]),
    (
        hipblas,
        "hipblasGemmEx",
        [1, N, N, 2, 2, 2, 1, Needs(8), hip.HIP_R_16F, 2, Needs(8), hip.HIP_R_16F, 2, 0, f4(4), hip.HIP_R_32F, 2,
         hipblas.HIPBLAS_COMPUTE_32F, hipblas.HIPBLAS_GEMM_DEFAULT],
    ),
    (hiprand, "hiprandGenerateUniformDouble", [1, f8(7), 7]),
    (hipsolver, "hipsolverDgetrf", [1, 3, 2, f8(7), 4, Needs(5), 5, f4(2), f4(1)]),
    # In ROCm 7.2 this routine's lwork counts bytes, and hipsolverSgesvd's counts elements.
    (hipsolver, "hipsolverDnDpotrf", [1, UPPER, 2, f8(4), 2, Needs(5) if REAL_SOLVER else f8(5), 5, f4(1)]),
    (
        hipsolver,
        "hipsolverDnSgesvdjBatched",
        [1, hipsolver.HIPSOLVER_EIG_MODE_VECTOR, 2, 2, f4(8), 2, f4(4), f4(8), 2, f4(8), 2, None, 0, f4(2), 1, 2],
    ),
    (hipsolver, "hipsolverRfBatchResetValues", [2, 3, 4, f4(4), f4(4), f8(2), f4(3), f4(3), 1]),
    (hipsolver, "hipsolverSpScsrlsvcholHost", [1, 2, 2, 1, [1, 2], [0, 1, 2], [0, 1], [3, 4], 0, 0, f4(2)]),
    (
        hipsolver,
        "hipsolverSgesvd",
        [1, *b"AS", 3, 2, f4(6), 3, f4(2), f4(9), 3, f4(4), 2, f4(1) if REAL_SOLVER else Needs(1), 1, None, f4(1)],
    ),
    (hipsparse, "hipsparseCreateCsr", [3, 9, 5, f8(4), f4(5), f8(5), 3, 2, 0, hip.HIP_R_64F]),
    (hipsparse, "hipsparseScsrmv", [1, 1, 2, 3, 4, 1, 1, f4(4), f4(3), f4(4), f4(2), 0, f4(3)]),
    (hipsparse, "hipsparseScsrmm2", [1, 0, 1, 2, 3, 4, 5, 1, 1, f4(5), f4(3), f4(5), f4(18), 5, 0, f4(6), 2]),
    (hipsparse, "hipsparseScsrmm", [1, 1, 2, 3, 4, 5, 1, 1, f4(5), f4(3), f4(5), f4(6), 2, 0, f4(12), 4]),
    (hipsparse, "hipsparseScsrsv2_solve", [1, 0, 3, 4, 1, 1, f4(4), f4(4), f4(4), 1, f4(3), f4(3), 0, None]),
    (hipsparse, "hipsparseScsrilu02", [1, 3, 5, 1, f4(5), f4(4), f4(5), 1, 0, None]),
    (hipsparse, "hipsparseSbsrmv", [1, 0, 0, 2, 3, 4, 1, 1, f4(16), f4(3), f4(4), 2, f4(6), 0, f4(4)]),
    (hipsparse, "hipsparseSbsrmm", [1, 0, 0, 0, 2, 5, 3, 4, 1, 1, f4(16), f4(3), f4(4), 2, f4(30), 6, 0, f4(20), 4]),
    (hipsparse, "hipsparseSgemmi", [1, 2, 3, 4, 5, 1, f4(8), 2, f4(5), f4(4), f4(5), 0, f4(6), 2]),
    (hipsparse, "hipsparseSgemvi", [1, 0, 2, 3, 1, f4(6), 2, 1, f4(1), f4(1), 0, f4(2), 0, None]),
    (hipsparse, "hipsparseDcsr2csc", [1, 2, 3, 4, f8(4), f4(3), f4(4), f8(4), f4(4), f4(4), 1, 0]),
    (hipsparse, "hipsparseDcsr2csc", [1, 2, 3, 4, bytearray(), f4(3), f4(4), bytearray(), f4(4), f4(4), 0, 0]),
    (hipsparse, "hipsparseXcsr2bsrNnz", [1, 0, 5, 4, 1, f4(6), None, 2, 1, f4(4), f4(1)]),
    (hipsparse, "hipsparseSdense2csc", [1, 2, 3, 1, f4(10), 4, f4(3), None, None, f4(4)]),
    (hipsparse, "hipsparseSnnz", [1, hipsparse.HIPSPARSE_DIRECTION_COLUMN, 2, 3, 1, f4(6), 2, f4(3), f4(1)]),
    (hipsparse, "hipsparseXcoosortByRow", [1, 2, 3, 4, f4(4), f4(4), f4(4), None]),
    (hipsparse, "hipsparseSgtsv2StridedBatch", [1, 3, f4(8), f4(8), f4(8), f4(8), 2, 5, None]),
    (hipsparse, "hipsparseSgtsvInterleavedBatch", [1, 0, 3, f4(6), f4(6), f4(6), f4(6), 2, None]),
    (
        hipsparse,
        "hipsparseScsrgemm2",
        [1, 2, 3, 4, 1, 1, 5, f4(5), f4(3), f4(5), 1, 6, f4(6), f4(5), f4(6), None, 1, 0, None, None, None, 1, None,
         f4(3), None, 1, None],
    ),
    (hipblaslt, "hipblasltExtLayerNorm", [hip.HIP_R_32F, f4(6), f4(2), f4(2), f4(6), 2, 3, 0, f4(3), f4(3), None]),
    (hip, "hipMemExportToShareableHandle", [f4(1), 1, hip.hipMemHandleTypePosixFileDescriptor, 0]),
    (rccl, "ncclAllReduce", [f4(5), f4(5), 5, rccl.ncclFloat32, rccl.ncclSum, 1, None]),
    (rccl, "ncclAllGather", [f8(2), f8(6), 2, rccl.ncclInt64, 1, None]),
    (rccl, "ncclGather", [f4(2), f4(6), 2, rccl.ncclInt32, 1, 1, None]),
    (rccl, "ncclGather", [f4(2), bytearray(), 2, rccl.ncclInt32, 0, 1, None]),
    (rccl, "ncclAllToAllv", [f4(9), [1, 2, 0], [8, 0, 99], f4(3), [1, 1, 1], [0, 1, 2], rccl.ncclInt32, 1, None]),
]  # fmt: skip


@pytest.mark.parametrize(("module", "name", "arguments"), CASES, ids=[case[1] for case in CASES])
def test_sizes(idle, module, name, arguments):
    function = rebound(idle, module, name)

    def call(shortened):
        return function(
            *(bytearray(a - (i == shortened)) if isinstance(a, Needs) else a for i, a in enumerate(arguments))
        )

    assert call(None)[0] == 0
    for index in (i for i, each in enumerate(arguments) if isinstance(each, Needs)):
        with pytest.raises(ValueError, match=rf"{name}\(\) argument .* needs {arguments[index]} bytes"):
            call(index)


@pytest.mark.parametrize("alpha", [2, 2.0, -3, 1j, 70_000_001, np.float32(2), np.int64(2), np.complex64(1 + 2j)])
def test_a_scalar_may_be_a_number(idle, alpha):
    rebound(idle, hipblas, "hipblasZscal")(1, 0, alpha, None, 1)
    assert np.frombuffer((ctypes.c_char * 16).in_dll(idle, "seen"), "c16")[0] == alpha


def test_a_scalar_may_be_memory_of_the_right_width(idle):
    scale, seen = rebound(idle, hipblas, "hipblasSscal"), ctypes.c_float.in_dll(idle, "seen")
    value = ctypes.c_float(1.5)
    for alpha in (value, ctypes.addressof(value), ctypes.byref(value), np.array([1.5], "f4"), np.float64(1.5)):
        seen.value = 0
        scale(1, 0, alpha, None, 1)
        assert seen.value == 1.5
    for alpha in (ctypes.c_double(1.5), np.array([1.5]), 1j, None, "2", 1e39):
        with pytest.raises((TypeError, ValueError, OverflowError), match="'alpha'"):
            scale(1, 0, alpha, None, 1)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("hipblasSscal", ctypes.c_float(2), ctypes.c_int(2)),
        ("hipblasSscal", array.array("f", [2]), array.array("d", [2])),
        ("hipblasDscal", np.array([2.0]), np.array([2])),
        ("hipblasDscal", bytes(8), np.array([2, 3], "f4")),
        ("hipblasCscal", np.array([2, 3], "f4"), np.array([2, 3], "i4")),
    ],
)
def test_a_scalar_in_memory_must_be_of_the_right_kind(idle, name, right, wrong):
    scale = rebound(idle, hipblas, name)
    for _ in range(2):
        assert scale(1, 0, right, None, 1)[0] == 0
        with pytest.raises(TypeError, match="'alpha'"):
            scale(1, 0, wrong, None, 1)


def test_a_scalar_takes_the_type_that_another_argument_names(idle):
    rebound(idle, hipblas, "hipblasScalEx")(1, 0, 0.1, hip.HIP_R_64F, None, hip.HIP_R_64F, 1, hip.HIP_R_64F)
    assert ctypes.c_double.in_dll(idle, "seen").value == 0.1


def test_a_number_is_refused_in_device_pointer_mode(idle):
    with pytest.raises(TypeError, match="device pointer mode"):
        rebound(idle, hipblas, "hipblasSscal")(2, 0, 2.0, None, 1)


def test_a_pitch_of_zero_is_the_width(idle):
    copy = rebound(idle, hip, "hipMemcpyParam2D")
    assert copy(hip.hip_Memcpy2D(dstHost=bytearray(12), WidthInBytes=4, Height=3))[0] == 0
    with pytest.raises(ValueError, match="dstHost: the call needs 12 bytes"):
        copy(hip.hip_Memcpy2D(dstHost=bytearray(11), WidthInBytes=4, Height=3))


def test_a_fill_is_checked_within_a_general_node(idle):
    node = hip.hipGraphNodeParams(type=hip.hipGraphNodeTypeMemset)
    node.memset = hip.hipMemsetParams(dst=bytearray(8), elementSize=4, width=2, height=1)
    assert rebound(idle, hip, "hipGraphAddNode")(1, None, 0, node)[0] == 0
    node.memset.width = 3
    with pytest.raises(ValueError, match="dst: the call needs 12 bytes"):
        rebound(idle, hip, "hipGraphAddNode")(1, None, 0, node)
