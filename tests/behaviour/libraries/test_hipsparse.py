import numpy as np
import pytest
import scipy.sparse

from hip import Error, check, hip, hipsparse
from tests.support.backend import ON_ROCM
from tests.support.operands import PRECISIONS, assert_close, data_type, random
from tests.support.queues import captured

pytestmark = pytest.mark.beyond_stand_in("rocSPARSE")
OPERATIONS = {
    "N": (hipsparse.HIPSPARSE_OPERATION_NON_TRANSPOSE, lambda a: a),
    "T": (hipsparse.HIPSPARSE_OPERATION_TRANSPOSE, lambda a: a.T),
    "C": (hipsparse.HIPSPARSE_OPERATION_CONJUGATE_TRANSPOSE, lambda a: a.T.conj()),
}
PLAIN = OPERATIONS["N"][0]
ORDERS = {"F": hipsparse.HIPSPARSE_ORDER_COL, "C": hipsparse.HIPSPARSE_ORDER_ROW}
INDICES = {"i4": hipsparse.HIPSPARSE_INDEX_32I, "i8": hipsparse.HIPSPARSE_INDEX_64I}
BASES = [hipsparse.HIPSPARSE_INDEX_BASE_ZERO, hipsparse.HIPSPARSE_INDEX_BASE_ONE]
CASES = [(letter, trans) for letter in PRECISIONS for trans in ("NTC" if letter in "CZ" else "NT")]
every_precision = pytest.mark.parametrize("dtype", PRECISIONS.values())


class Descriptors:
    """Each method gives a descriptor and the device arrays behind it."""

    def __init__(self, upload):
        self.upload, self.made = upload, []

    def _create(self, kind, family, *arguments):
        self.made.append((family, check(getattr(hipsparse, f"hipsparseCreate{kind}")(*arguments))))
        return self.made[-1][1]

    def matrix(self, form, a, index="i4", base=0, const=""):
        stored = getattr(scipy.sparse, f"{form.lower()}_array")(a)
        indices = (stored.row, stored.col) if form == "Coo" else (stored.indptr, stored.indices)
        arrays = [*(self.upload(each.astype(index) + base) for each in indices), self.upload(stored.data)]
        types = *[INDICES[index]] * (1 if form == "Coo" else 2), BASES[base], data_type(a.dtype)
        return self._create(const + form, "SpMat", *a.shape, stored.nnz, *arrays, *types), arrays

    def sparse_vector(self, x):
        where = np.flatnonzero(x).astype("i4")
        arrays, types = [self.upload(where), self.upload(x[where])], (INDICES["i4"], BASES[0], data_type(x.dtype))
        return self._create("SpVec", "SpVec", len(x), len(where), *arrays, *types), arrays

    def vector(self, x, const=""):
        values = self.upload(x)
        return self._create(f"{const}DnVec", "DnVec", len(x), values, data_type(x.dtype)), values

    def dense(self, a, order, const=""):
        """With a last row or column of padding."""
        values = self.upload(np.pad(a, [(0, int(order == "F")), (0, int(order == "C"))]), order)
        layout = a.shape[order == "C"] + 1, values, data_type(a.dtype), ORDERS[order]
        return self._create(f"{const}DnMat", "DnMat", *a.shape, *layout), values


@pytest.fixture
def describe(upload):
    yield (descriptors := Descriptors(upload))
    for family, each in descriptors.made:
        check(getattr(hipsparse, f"hipsparseDestroy{family}")(each))


def scattered(rng, shape, dtype):
    return random(rng, shape, dtype) * (rng.random(shape) < 0.3)


def staged(name, upload, *arguments):
    """The size query and the analysis; then a function that runs the operation."""
    size = check(getattr(hipsparse, f"hipsparse{name}_bufferSize")(*arguments))
    # Where ROCm asks for no bytes, it refuses any buffer but NULL.
    buffer = None if ON_ROCM and size == 0 else upload(np.zeros(size, np.uint8))
    if analyse := getattr(hipsparse, f"hipsparse{name}_preprocess", None):
        check(analyse(*arguments, buffer))
    return lambda: check(getattr(hipsparse, f"hipsparse{name}")(*arguments, buffer))


@pytest.mark.parametrize(("index", "base", "const"), [("i4", 0, ""), ("i8", 1, "Const")])
@pytest.mark.parametrize("form", ["Csr", "Coo", "Csc"])
@pytest.mark.parametrize(("letter", "trans"), CASES)
def test_matrix_times_vector(sparse, describe, upload, rng, letter, trans, form, index, base, const):
    dtype, (operation, apply) = PRECISIONS[letter], OPERATIONS[trans]
    a = scattered(rng, (13, 8), dtype)
    y, x, alpha, beta = (random(rng, length, dtype) for length in (*apply(a).shape, 1, 1))
    (matrix, _), (vector, _), (result, values) = (
        describe.matrix(form, a, index, base, const),
        describe.vector(x, const),
        describe.vector(y),
    )
    product = sparse, operation, alpha, matrix, vector, beta, result, data_type(dtype)
    algorithm = hipsparse.HIPSPARSE_SPMV_ALG_DEFAULT
    if ON_ROCM and (form, trans) in [("Csr", "T"), ("Csr", "C"), ("Csc", "N")]:
        # ROCm's default algorithm needs the factor, as applied, to be stored by rows.
        with pytest.raises(Error, match="NOT_SUPPORTED"):
            staged("SpMV", upload, *product, algorithm)()
        algorithm = hipsparse.HIPSPARSE_SPMV_CSR_ALG2
    staged("SpMV", upload, *product, algorithm)()
    assert_close(values.get(), alpha * (apply(a) @ x) + beta * y)


@pytest.mark.parametrize(("order", "trans_b", "base"), [("F", "N", 0), ("C", "N", 1), ("F", "T", 1), ("C", "T", 0)])
@pytest.mark.parametrize("form", ["Csr", "Coo"])
@pytest.mark.parametrize(("letter", "trans"), CASES)
def test_matrix_times_matrix(sparse, describe, upload, rng, letter, trans, form, order, trans_b, base):
    dtype, (operation, apply), (operation_b, apply_b) = PRECISIONS[letter], OPERATIONS[trans], OPERATIONS[trans_b]
    a = scattered(rng, (9, 12), dtype)
    (c, b), (alpha, beta) = (random(rng, (rows, 5), dtype) for rows in apply(a).shape), random(rng, (2, 1), dtype)
    factors = describe.matrix(form, a, base=base)[0], describe.dense(apply_b(b), order, "Const")[0]
    (result, values), algorithm = describe.dense(c, order), hipsparse.HIPSPARSE_SPMM_ALG_DEFAULT
    staged("SpMM", upload, sparse, operation, operation_b, alpha, *factors, beta, result, data_type(dtype), algorithm)()
    expected = np.zeros_like(values.get())
    expected[: len(c), :5] = alpha * (apply(a) @ b) + beta * c
    assert_close(values.get(), expected)


def test_a_graph_repeats_a_product_with_scalars_on_the_device(sparse, describe, upload, rng, stream):
    a, x = scattered(rng, (6, 6), "f8"), random(rng, 6, "f8")
    check(hipsparse.hipsparseSetStream(sparse, stream))
    check(hipsparse.hipsparseSetPointerMode(sparse, hipsparse.HIPSPARSE_POINTER_MODE_DEVICE))
    assert int(check(hipsparse.hipsparseGetStream(sparse))) == int(stream)
    assert check(hipsparse.hipsparseGetPointerMode(sparse)) == hipsparse.HIPSPARSE_POINTER_MODE_DEVICE
    (result, values), factors = describe.vector(0 * x), (describe.matrix("Csr", a)[0], describe.vector(x)[0])
    types = hip.HIP_R_64F, hipsparse.HIPSPARSE_SPMV_ALG_DEFAULT
    multiply = staged("SpMV", upload, sparse, PLAIN, upload([2.0]), *factors, upload([1.0]), result, *types)
    with captured(stream, launches=3):
        multiply()
    assert_close(values.get(), 6 * a @ x)


def test_sizes_that_disagree_are_refused_except_on_rocm(sparse, describe):
    operands = (
        describe.matrix("Csr", np.eye(3))[0],
        describe.vector(np.ones(4))[0],
        np.ones(1),
        describe.vector(np.ones(3))[0],
    )
    types = hip.HIP_R_64F, hipsparse.HIPSPARSE_SPMV_ALG_DEFAULT
    status = hipsparse.hipsparseSpMV_bufferSize(sparse, PLAIN, np.ones(1), *operands, *types)[0]
    # ROCm does not compare the vectors' lengths with the matrix.
    assert status == (hipsparse.HIPSPARSE_STATUS_SUCCESS if ON_ROCM else hipsparse.HIPSPARSE_STATUS_INVALID_VALUE)


@pytest.mark.parametrize("form", ["Csr", "Coo", "Csc"])
def test_sparse_to_dense(sparse, describe, upload, rng, form):
    a = scattered(rng, (7, 5), "f4")
    result, values = describe.dense(np.ones_like(a), "F")
    algorithm = hipsparse.HIPSPARSE_SPARSETODENSE_ALG_DEFAULT
    staged("SparseToDense", upload, sparse, describe.matrix(form, a)[0], result, algorithm)()
    np.testing.assert_array_equal(values.get()[:7], a)


@every_precision
def test_sparse_vectors(sparse, describe, upload, rng, dtype):
    x, y, (alpha, beta, dot) = scattered(rng, 30, dtype), random(rng, 30, dtype), random(rng, (3, 1), dtype)
    (few, (_, some)), (all_, values) = describe.sparse_vector(x), describe.vector(y)
    staged("SpVV", upload, sparse, PLAIN, few, all_, dot, data_type(dtype))()
    check(hip.hipDeviceSynchronize())
    assert_close(dot, [x @ y])
    check(hipsparse.hipsparseAxpby(sparse, alpha, few, beta, all_))
    assert_close(values.get(), alpha * x + beta * y)
    check(hipsparse.hipsparseScatter(sparse, few, all_))
    assert_close(values.get(), np.where(x, x, beta * y))
    check(hipsparse.hipsparseGather(sparse, describe.vector(y)[0], few))
    assert_close(some.get(), y[x != 0])


@pytest.mark.parametrize("base", [0, 1])
def test_row_indices_and_row_offsets(sparse, upload, rng, base):
    a = scipy.sparse.csr_array(scattered(rng, (12, 4), "f8"))
    rows, offsets = upload(np.zeros(a.nnz, "i4")), upload(np.zeros(13, "i4"))
    check(hipsparse.hipsparseXcsr2coo(sparse, upload(a.indptr.astype("i4") + base), a.nnz, 12, rows, BASES[base]))
    check(hipsparse.hipsparseXcoo2csr(sparse, rows, a.nnz, 12, offsets, BASES[base]))
    np.testing.assert_array_equal(rows.get(), a.tocoo().row + base)
    np.testing.assert_array_equal(offsets.get(), a.indptr + base)


def numbers(results):
    return [int(getattr(each, "address", each)) for each in results]


@pytest.mark.parametrize("form", ["Csr", "Coo", "Csc"])
def test_a_sparse_matrix_reads_back(describe, upload, form):
    matrix, arrays = describe.matrix(form, np.eye(3, 4), "i8", base=1)
    types = *[INDICES["i8"]] * (1 if form == "Coo" else 2), BASES[1], hip.HIP_R_64F
    assert numbers(check(getattr(hipsparse, f"hipsparse{form}Get")(matrix))) == numbers([3, 4, 3, *arrays, *types])
    assert check(hipsparse.hipsparseSpMatGetSize(matrix)) == (3, 4, 3)
    assert check(hipsparse.hipsparseSpMatGetFormat(matrix)).name == f"HIPSPARSE_FORMAT_{form.upper()}"
    assert check(hipsparse.hipsparseSpMatGetIndexBase(matrix)) == BASES[1]
    others = [upload(np.zeros(5)) for _ in range(4)]
    check(getattr(hipsparse, f"hipsparse{form}SetPointers")(matrix, *others[:3]))
    assert numbers(check(getattr(hipsparse, f"hipsparseConst{form}Get")(matrix))[3:6]) == numbers(others[:3])
    check(hipsparse.hipsparseSpMatSetValues(matrix, others[3]))
    assert int(check(hipsparse.hipsparseSpMatGetValues(matrix))) == others[3].address


def test_vectors_and_dense_matrices_read_back(describe, upload):
    (vector, x), (matrix, a) = describe.vector(np.ones(3)), describe.dense(np.ones((2, 3)), "C")
    few, arrays = describe.sparse_vector(np.array([0, 1.0, 2.0]))
    expected = {
        "DnVec": (vector, [3, x, hip.HIP_R_64F]),
        "DnMat": (matrix, [2, 3, 4, a, hip.HIP_R_64F, ORDERS["C"]]),
        "SpVec": (few, [3, 2, *arrays, INDICES["i4"], BASES[0], hip.HIP_R_64F]),
    }
    for kind, (descriptor, fields) in expected.items():
        for const in ("", "Const"):
            assert numbers(check(getattr(hipsparse, f"hipsparse{const}{kind}Get")(descriptor))) == numbers(fields)
        other = upload(np.zeros(8))
        check(getattr(hipsparse, f"hipsparse{kind}SetValues")(descriptor, other))
        assert int(check(getattr(hipsparse, f"hipsparse{kind}GetValues")(descriptor))) == other.address


def test_version_and_status_names(sparse):
    assert check(hipsparse.hipsparseGetVersion(sparse)) > 0
    name = str(hipsparse.hipsparseGetErrorName(hipsparse.HIPSPARSE_STATUS_INVALID_VALUE)[-1])
    assert "INVALID_VALUE" in name.upper()  # ROCm gives rocSPARSE's name, rocsparse_status_invalid_value.
