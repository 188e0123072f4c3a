import pytest

from hip import dnn
from tests.dnn.harness import Case


@pytest.fixture(scope="session")
def handle():
    return dnn.Handle()


@pytest.fixture
def case(request, handle):
    return Case(handle, *getattr(request, "param", ()))
