"""The libraries' handles, as fixtures."""

import pytest

from hip import check, hipblas, hipsolver, hipsparse


def _handle(create, destroy):
    handle = check(create())
    yield handle
    check(destroy(handle))


@pytest.fixture
def blas():
    yield from _handle(hipblas.hipblasCreate, hipblas.hipblasDestroy)


@pytest.fixture
def solver():
    yield from _handle(hipsolver.hipsolverCreate, hipsolver.hipsolverDestroy)


@pytest.fixture
def sparse():
    yield from _handle(hipsparse.hipsparseCreate, hipsparse.hipsparseDestroy)
