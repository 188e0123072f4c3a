import os

from tests.support.library_handles import blas, solver, sparse  # noqa: F401
from tests.support.operands import rng, upload  # noqa: F401
from tests.support.queues import stream  # noqa: F401

# A process has one back end, and these tests call this one in their own.
collect_ignore_glob = [] if os.environ["HIP_PYTHON_BACKEND"] == "cpu" else ["*"]
