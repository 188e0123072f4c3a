import numpy as np
import pytest
from scipy.special import ndtr

from hip import check, hip, hipblas, hipblaslt
from tests.support.operands import assert_close, data_type, random

pytestmark = pytest.mark.beyond_stand_in("hipBLASLt")
EPILOGUES = {
    "DEFAULT": lambda x, bias: x,
    "BIAS": lambda x, bias: x + bias,
    "RELU": lambda x, bias: x * (x > 0),
    "RELU_BIAS": lambda x, bias: (x + bias) * (x + bias > 0),
    "GELU_BIAS": lambda x, bias: (x + bias) * ndtr(x + bias),
}


@pytest.fixture
def make():
    """Creates an object of a kind, with attributes, for as long as the test lasts."""
    made = []

    def create(kind, *arguments, **attributes):
        made.append((kind, handle := check(getattr(hipblaslt, f"hipblasLt{kind}Create")(*arguments))))
        prefix = {"MatrixLayout": "MATRIX_LAYOUT", "MatmulDesc": "MATMUL_DESC"}.get(kind)
        for name, value in attributes.items():
            attribute, value = getattr(hipblaslt, f"HIPBLASLT_{prefix}_{name}"), np.array([value])
            check(getattr(hipblaslt, f"hipblasLt{kind}SetAttribute")(handle, attribute, value, value.nbytes))
        return handle

    yield create
    for kind, handle in made:
        check(getattr(hipblaslt, f"hipblasLt{kind}Destroy")(handle))


@pytest.mark.parametrize("epilogue", EPILOGUES)
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_batched_matmul_with_an_epilogue(make, upload, rng, epilogue, dtype):
    m, n, k, count = 16, 8, 24, 2
    a, b, c = (random(rng, (*shape, count), dtype) for shape in ((k, m), (k, n), (m, n)))
    bias, d = random(rng, (m, 1, 1), dtype), upload(np.zeros_like(c))
    layouts = [
        make(
            "MatrixLayout", data_type(dtype), rows, columns, rows,
            BATCH_COUNT=np.int32(count), STRIDED_BATCH_OFFSET=np.int64(rows * columns),
        )
        for rows, columns, _ in (a.shape, b.shape, c.shape, c.shape)
    ]  # fmt: skip
    options = {"TRANSA": np.int32(hipblas.HIPBLAS_OP_T), "BIAS_POINTER": np.uint64(upload(bias).address)}
    options["EPILOGUE"] = np.uint32(getattr(hipblaslt, f"HIPBLASLT_EPILOGUE_{epilogue}"))
    handle, operation = make(""), make("MatmulDesc", hipblas.HIPBLAS_COMPUTE_32F, hip.HIP_R_32F, **options)
    best, found = hipblaslt.hipblasLtMatmulHeuristicResult_t(), np.zeros(1, np.int32)
    check(
        hipblaslt.hipblasLtMatmulAlgoGetHeuristic(handle, operation, *layouts, make("MatmulPreference"), 1, best, found)
    )
    assert found[0] == 1
    la, lb, lc, ld = layouts
    alpha, beta = np.float32([0.5]), np.float32([2])
    operands = alpha, upload(a), la, upload(b), lb, beta, upload(c), lc, d, ld
    check(hipblaslt.hipblasLtMatmul(handle, operation, *operands, best.algo, None, 0, None))
    expected = EPILOGUES[epilogue](0.5 * np.einsum("kmb,knb->mnb", a, b, dtype="f8") + 2 * c, bias)
    assert_close(d.get().astype("f2" if "GELU" in epilogue else dtype), expected)  # GELU is an approximation


def test_an_attribute_reads_back(make):
    operation = make("MatmulDesc", hipblas.HIPBLAS_COMPUTE_32F, hip.HIP_R_32F, TRANSB=np.int32(hipblas.HIPBLAS_OP_T))
    value, written = np.zeros(1, np.int32), np.zeros(1, np.uint64)
    check(
        hipblaslt.hipblasLtMatmulDescGetAttribute(operation, hipblaslt.HIPBLASLT_MATMUL_DESC_TRANSB, value, 4, written)
    )
    assert (value[0], written[0]) == (hipblas.HIPBLAS_OP_T, 4)
