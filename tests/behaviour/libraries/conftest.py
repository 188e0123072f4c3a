from tests.support.library_handles import blas, solver, sparse  # noqa: F401
from tests.support.operands import rng, upload  # noqa: F401
from tests.support.queues import stream  # noqa: F401
