import pytest

from hip import hip
from tests.support.library_handles import blas, solver, sparse  # noqa: F401
from tests.support.operands import rng, upload  # noqa: F401
from tests.support.queues import stream  # noqa: F401


@pytest.fixture(autouse=True)
def _no_earlier_error():
    """ROCm's libraries take an error that an earlier test left unread for the failure of their own launch."""
    hip.hipGetLastError()
