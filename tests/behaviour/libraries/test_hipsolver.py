"""Factors are not unique, so each is checked by what it must satisfy."""

import numpy as np
import pytest
import scipy.linalg

from codegen.description.storage import Store
from hip import check, hipblas, hipsolver
from tests.support.operands import PRECISIONS, assert_close, data_type, random, real_type
from tests.support.queues import held

pytestmark = pytest.mark.beyond_stand_in("rocSOLVER")
FUNCTIONS = Store()["hipsolver"].functions
LOWER, UPPER = hipblas.HIPBLAS_FILL_MODE_LOWER, hipblas.HIPBLAS_FILL_MODE_UPPER
LEFT, VECTORS = hipblas.HIPBLAS_SIDE_LEFT, hipsolver.HIPSOLVER_EIG_MODE_VECTOR
PADDING = 2
both_triangles = pytest.mark.parametrize("uplo", [LOWER, UPPER], ids=["lower", "upper"])


class Lapack:
    """Calls routines of one API and precision by their real names, with keywords, as their size queries say."""

    def __init__(self, handle, upload, rng, api, letter):
        self.handle, self.upload, self.rng, self.api, self.letter = handle, upload, rng, api, letter
        self.dtype = np.dtype(PRECISIONS[letter])
        self.adjoint = hipblas.HIPBLAS_OP_C if self.dtype.kind == "c" else hipblas.HIPBLAS_OP_T

    def random(self, *shape):
        return random(self.rng, shape, self.dtype)

    def definite(self, n):
        a = self.random(n, n)
        return (a + a.T.conj()) / 2 + n * np.eye(n, dtype=self.dtype)

    def zeros(self, *shape, real=False):
        return np.zeros(shape, real_type(self.dtype) if real else self.dtype)

    def _symbol(self, name):
        if self.dtype.kind == "c" and name != "sytrf":
            name = {"or": "un", "sy": "he"}.get(name[:2], name[:2]) + name[2:]
        return f"hipsolver{self.api}{self.letter * (2 if name in ('gesv', 'gels') else 1)}{name}"

    def __call__(self, name, status=0, **given):
        """Returns the arrays as the routine left them. A matrix is stored with padding, which must stay as it is."""
        arrays = {key: value for key, value in given.items() if isinstance(value, np.ndarray)}
        values = {
            "handle": self.handle,
            "devInfo": self.upload(np.full(given.get("batch_count", 1), -77, "i4")),
            **given,
        }
        for key, array in arrays.items():
            rows = [(0, PADDING if array.ndim > 1 else 0)] + [(0, 0)] * (array.ndim - 1)
            values[key] = self.upload(np.pad(array, rows, constant_values=5))
            values[f"ld{key.lower()}"] = len(array) + PADDING
        self.counts = np.full(1, -77, np.int32)
        values |= {"niters": self.counts, "nev": self.counts, "rwork": None, "work": None, "lwork": 0}
        symbol = self._symbol(name)

        def call(symbol, omitted=()):
            names = [param.name for param in FUNCTIONS[symbol].params if param.name not in omitted]
            return check(getattr(hipsolver, symbol)(**{key: values[self.synonym(key, values)] for key in names}))

        if f"{symbol}_bufferSize" in FUNCTIONS:
            values["lwork"] = call(f"{symbol}_bufferSize", omitted=["lwork"])
            values["work"] = self.upload(self.zeros(values["lwork"]))
        call(symbol)
        assert status is None or values["devInfo"].get()[0] == status
        after = {key: values[key].get() for key in arrays}
        assert all((after[key][len(array) :] == 5).all() for key, array in arrays.items())
        return {key: after[key][: len(array)] for key, array in arrays.items()}

    @staticmethod
    def synonym(key, values):
        return key if key in values else {"D": "W"}[key]


@pytest.fixture(params=[(api, letter) for api in ("", "Dn") for letter in PRECISIONS], ids="".join)
def lapack(request, solver, upload, rng):
    return Lapack(solver, upload, rng, *request.param)


def options(kind):
    made = check(getattr(hipsolver, f"hipsolverDnCreate{kind.capitalize()}Info")())
    for name, value in (("MaxSweeps", 50), ("SortEig", 1), ("Tolerance", 0.0)):
        check(getattr(hipsolver, f"hipsolverDnX{kind}Set{name}")(made, value))
    yield made
    check(getattr(hipsolver, f"hipsolverDnDestroy{kind.capitalize()}Info")(made))


@pytest.fixture
def eigen_options():
    yield from options("syevj")


@pytest.fixture
def singular_options():
    yield from options("gesvdj")


def adjoint(a):
    return a.T.conj()


def half(uplo, a):
    """What a routine may read of a Hermitian matrix, with noise for the rest."""
    lower = np.tri(len(a), dtype=bool)
    return np.where(lower if uplo == LOWER else lower.T, a, 99)


@pytest.mark.parametrize("shape", [(6, 6), (7, 4), (4, 7)], ids=str)
def test_lu(lapack, shape):
    (m, n), a = shape, lapack.random(*shape)
    done = lapack("getrf", m=m, n=n, A=a, devIpiv=np.zeros(min(shape), "i4"))
    for row, pivot in enumerate(done["devIpiv"] - 1):
        a[[row, pivot]] = a[[pivot, row]]
    k = min(shape)
    assert_close((np.tril(done["A"][:, :k], -1) + np.eye(m, k, dtype=a.dtype)) @ np.triu(done["A"][:k]), a)


def test_lu_reports_the_first_zero_pivot(lapack):
    lapack("getrf", status=2, m=3, n=3, A=np.diag([1, 0, 1]).astype(lapack.dtype), devIpiv=np.zeros(3, "i4"))


@pytest.mark.parametrize("transposed", [False, True])
def test_solving_with_lu(lapack, transposed):
    a, b = lapack.definite(5)[::-1], lapack.random(5, 3)
    factors = lapack("getrf", m=5, n=5, A=a, devIpiv=np.zeros(5, "i4"))
    x = lapack("getrs", trans=lapack.adjoint if transposed else hipblas.HIPBLAS_OP_N, n=5, nrhs=3, B=b, **factors)["B"]
    assert_close(x, np.linalg.solve(adjoint(a) if transposed else a, b))


def test_solving_in_one_call(lapack):
    a, b = lapack.definite(5)[::-1], lapack.random(5, 2)
    done = lapack("gesv", n=5, nrhs=2, A=a, devIpiv=np.zeros(5, "i4"), B=b, X=lapack.zeros(5, 2))
    assert_close(done["X"], np.linalg.solve(a, b))


def test_least_squares(lapack):
    a, b = lapack.random(9, 4), lapack.random(9, 2)
    assert_close(lapack("gels", m=9, n=4, nrhs=2, A=a, B=b, X=lapack.zeros(9, 2))["X"][:4], np.linalg.pinv(a) @ b)


@both_triangles
def test_cholesky(lapack, uplo):
    a, b = lapack.definite(6), lapack.random(6, 2)
    factor, root = lapack("potrf", uplo=uplo, n=6, A=half(uplo, a))["A"], np.linalg.cholesky(a)
    assert_close(half(uplo, factor), half(uplo, root if uplo == LOWER else adjoint(root)))
    assert_close(lapack("potrs", uplo=uplo, n=6, nrhs=2, A=factor, B=b)["B"], np.linalg.solve(a, b))
    assert_close(half(uplo, lapack("potri", uplo=uplo, n=6, A=factor)["A"]), half(uplo, np.linalg.inv(a)))


def test_cholesky_reports_the_first_minor_that_is_not_positive(lapack):
    lapack("potrf", status=3, uplo=LOWER, n=3, A=np.diag([1, 1, -1]).astype(lapack.dtype))


def test_batched_cholesky(lapack, upload):
    systems = [(lapack.definite(4), lapack.random(4, 1)) for _ in range(3)]
    matrices, sides = ([upload(system[index]) for system in systems] for index in (0, 1))
    a, b = (upload(np.uint64([each.address for each in group])) for group in (matrices, sides))
    lapack("potrfBatched", uplo=LOWER, n=4, A=a, lda=4, batch_count=3)
    lapack("potrsBatched", uplo=LOWER, n=4, nrhs=1, A=a, lda=4, B=b, ldb=4, batch_count=3)
    for system, solution in zip(systems, sides, strict=True):
        assert_close(solution.get(), np.linalg.solve(*system))


def test_symmetric_factors(lapack):
    a = lapack.random(5, 5)
    a = a + a.T + 20 * np.eye(5, dtype=a.dtype)  # needs no pivoting
    done = lapack("sytrf", uplo=LOWER, n=5, A=half(LOWER, a), ipiv=np.zeros(5, "i4"))
    unit = np.tril(done["A"], -1) + np.eye(5, dtype=a.dtype)
    assert list(done["ipiv"]) == [1, 2, 3, 4, 5]
    assert_close(unit * done["A"].diagonal() @ unit.T, a)


def test_qr(lapack):
    a, c = lapack.random(7, 4), lapack.random(7, 3)
    factors = lapack("geqrf", m=7, n=4, A=a, tau=lapack.zeros(4))
    q = lapack("orgqr", m=7, n=4, k=4, **factors)["A"]
    assert_close(adjoint(q) @ q, np.eye(4))
    assert_close(q @ np.triu(factors["A"][:4]), a)
    applied = lapack("ormqr", side=LEFT, trans=lapack.adjoint, m=7, n=3, k=4, C=c, **factors)["C"]
    assert_close(applied[:4], adjoint(q) @ c)


@both_triangles
def test_tridiagonal_form(lapack, uplo):
    a, c, d, e = lapack.definite(5), lapack.random(5, 2), lapack.zeros(5, real=True), lapack.zeros(4, real=True)
    done = lapack("sytrd", uplo=uplo, n=5, A=half(uplo, a), D=d, E=e, tau=lapack.zeros(5))
    reflectors = {"uplo": uplo, "A": done["A"], "tau": done["tau"]}
    q = lapack("orgtr", n=5, **reflectors)["A"]
    assert_close(adjoint(q) @ a @ q, np.diag(done["D"]) + np.diag(done["E"], 1) + np.diag(done["E"], -1))
    assert_close(lapack("ormtr", side=LEFT, trans=hipblas.HIPBLAS_OP_N, m=5, n=2, C=c, **reflectors)["C"], q @ c)


def test_bidiagonal_form(lapack):
    a, d = lapack.random(6, 4), lapack.zeros(4, real=True)
    done = lapack("gebrd", m=6, n=4, A=a, D=d, E=d, tauq=lapack.zeros(4), taup=lapack.zeros(4))
    q = lapack("orgbr", side=LEFT, m=6, n=4, k=4, A=done["A"], tau=done["tauq"])["A"]
    p = lapack("orgbr", side=hipblas.HIPBLAS_SIDE_RIGHT, m=4, n=4, k=4, A=done["A"][:4], tau=done["taup"])["A"]
    assert_close(q @ (np.diag(done["D"]) + np.diag(done["E"][:3], 1)) @ p, a)


@pytest.mark.parametrize("job", "ASN")
def test_svd(lapack, job):
    a, u, v = lapack.random(7, 4), lapack.zeros(7, 7), lapack.zeros(4, 4)
    done = lapack("gesvd", jobu=ord(job), jobv=ord(job), m=7, n=4, A=a, S=lapack.zeros(4, real=True), U=u, V=v)
    assert_close(done["S"], np.linalg.svd(a, compute_uv=False))
    if job != "N":
        assert_close(done["U"][:, :4] * done["S"] @ done["V"], a)
    if job == "A":
        assert_close(adjoint(done["U"]) @ done["U"], np.eye(7))


@pytest.mark.parametrize(("m", "n", "economic"), [(6, 4, 0), (6, 4, 1), (3, 5, 1)])
def test_svd_by_jacobi(lapack, singular_options, m, n, economic):
    a, k = lapack.random(m, n), min(m, n)
    outputs = {"S": lapack.zeros(k, real=True), "U": lapack.zeros(m, m), "V": lapack.zeros(n, n)}
    done = lapack("gesvdj", jobz=VECTORS, econ=economic, m=m, n=n, A=a, params=singular_options, **outputs)
    assert_close(done["S"], np.linalg.svd(a, compute_uv=False))
    assert_close(done["U"][:, :k] * done["S"] @ adjoint(done["V"][:, :k]), a)


def test_batched_svd(lapack, singular_options):
    a = lapack.random(5, 3, 2)
    outputs = {"S": lapack.zeros(6, real=True), "U": lapack.zeros(5, 5, 2), "V": lapack.zeros(3, 3, 2)}
    done = lapack("gesvdjBatched", jobz=VECTORS, m=5, n=3, A=a, params=singular_options, batch_count=2, **outputs)
    for index, values in enumerate(done["S"].reshape(2, 3)):
        assert_close(done["U"][:, :3, index] * values @ adjoint(done["V"][..., index]), a[..., index])


@both_triangles
@pytest.mark.parametrize("name", ["syevd", "syevj", "syevdx", "sygvd", "sygvj", "sygvdx"])
def test_eigenproblem(lapack, eigen_options, name, uplo):
    a, b = lapack.definite(6), lapack.definite(6) if "g" in name else np.eye(6, dtype=lapack.dtype)
    common = {"jobz": VECTORS, "uplo": uplo, "n": 6, "params": eigen_options, "itype": hipsolver.HIPSOLVER_EIG_TYPE_1}
    second_to_fourth = {"range": hipsolver.HIPSOLVER_EIG_RANGE_I, "vl": 0.0, "vu": 0.0, "il": 2, "iu": 4}
    done = lapack(name, A=half(uplo, a), B=half(uplo, b), W=lapack.zeros(6, real=True), **common, **second_to_fourth)
    expected = scipy.linalg.eigh(a, b, eigvals_only=True)[slice(1, 4) if name.endswith("x") else slice(6)]
    vectors = done["A"][:, : len(expected)]
    assert not name.endswith("x") or lapack.counts[0] == 3
    assert_close(done["W"][: len(expected)], expected)
    assert_close(a @ vectors, b @ vectors * expected)
    assert_close(adjoint(vectors) @ b @ vectors, np.eye(len(expected)))


def test_eigenvalues_in_an_interval(lapack):
    interval = {"range": hipsolver.HIPSOLVER_EIG_RANGE_V, "vl": 1.5, "vu": 3.5, "il": 0, "iu": 0}
    a, job = np.diag([4, 2, 1, 3]).astype(lapack.dtype), hipsolver.HIPSOLVER_EIG_MODE_NOVECTOR
    done = lapack("syevdx", jobz=job, uplo=LOWER, n=4, A=a, W=lapack.zeros(4, real=True), **interval)
    assert_close(done["W"][: lapack.counts[0]], [2, 3])


def test_batched_eigenvalues(lapack, eigen_options):
    a, w = np.stack([lapack.definite(4), lapack.definite(4)], axis=2), lapack.zeros(8, real=True)
    done = lapack("syevjBatched", jobz=VECTORS, uplo=LOWER, n=4, A=a, W=w, params=eigen_options, batch_count=2)
    assert_close(done["W"].reshape(2, 4), np.linalg.eigvalsh(a.transpose(2, 0, 1)))


@pytest.mark.parametrize("dtype", PRECISIONS.values())
def test_the_64_bit_api(solver, upload, rng, dtype):
    params, kind, info = check(hipsolver.hipsolverDnCreateParams()), data_type(dtype), upload(np.ones(1, "i4"))

    def factorise(name, *arguments, pivots=()):
        sizes = check(getattr(hipsolver, f"hipsolverDnX{name}_bufferSize")(solver, params, *arguments, kind))
        spaces = upload(np.zeros(sizes[0], "u1")), sizes[0], np.zeros(sizes[1] + 1, "u1"), sizes[1]
        check(getattr(hipsolver, f"hipsolverDnX{name}")(solver, params, *arguments, *pivots, kind, *spaces, info))
        assert info.get()[0] == 0

    root, b = random(rng, (5, 5), dtype), random(rng, (5, 2), dtype)
    a = root @ adjoint(root) + np.eye(5, dtype=dtype)
    (lu, cholesky, qr), (x, y), pivots = map(upload, [a] * 3), map(upload, [b] * 2), upload(np.zeros(5, "i8"))
    factorise("getrf", 5, 5, kind, lu, 5, pivots=[pivots])
    check(
        hipsolver.hipsolverDnXgetrs(solver, params, hipblas.HIPBLAS_OP_N, 5, 2, kind, lu, 5, pivots, kind, x, 5, info)
    )
    factorise("potrf", LOWER, 5, kind, cholesky, 5)
    check(hipsolver.hipsolverDnXpotrs(solver, params, LOWER, 5, 2, kind, cholesky, 5, kind, y, 5, info))
    factorise("geqrf", 5, 5, kind, qr, 5, kind, upload(np.zeros(5, dtype)))
    check(hipsolver.hipsolverDnDestroyParams(params))
    assert_close(np.stack([x.get(), y.get()]), [np.linalg.solve(a, b)] * 2)
    assert_close(abs(np.triu(qr.get())), abs(np.linalg.qr(a)[1]))


def test_a_short_leading_dimension_is_refused(solver, upload):
    a, work, info = upload(np.eye(3)), upload(np.zeros(4096)), upload(np.zeros(1, "i4"))
    status = hipsolver.hipsolverDnDpotrf(solver, LOWER, 3, a.address, 2, work, 4096, info)[0]
    assert status == hipsolver.HIPSOLVER_STATUS_INVALID_VALUE


def test_determinism_reads_back(solver):
    check(hipsolver.hipsolverSetDeterministicMode(solver, hipsolver.HIPSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS))
    assert (
        check(hipsolver.hipsolverDnGetDeterministicMode(solver)) == hipsolver.HIPSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS
    )


def test_work_waits_its_turn_on_the_handles_stream(upload, stream):
    handle = check(hipsolver.hipsolverDnCreate())
    check(hipsolver.hipsolverDnSetStream(handle, stream))
    assert int(check(hipsolver.hipsolverDnGetStream(handle))) == int(stream)
    a, b, info = upload(2 * np.eye(2)), upload(np.full(2, 16.0)), upload(np.zeros(1, "i4"))
    check(hipsolver.hipsolverDnDpotrs(handle, LOWER, 2, 1, a, 2, upload(np.ones(2)), 2, info))
    with held(stream):
        check(hipsolver.hipsolverDnDpotrs(handle, LOWER, 2, 1, a, 2, b, 2, info))
        assert (b.get() == 16).all()
    assert (b.get() == 4).all()
    check(hipsolver.hipsolverDnDestroy(handle))
