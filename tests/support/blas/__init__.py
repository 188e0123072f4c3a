"""Any hipBLAS routine, in any precision and form, against its definition in NumPy."""

from tests.support.blas import definitions  # noqa: F401
from tests.support.blas.problem import EVERYWHERE, ROUTINES, check_routine

__all__ = ["EVERYWHERE", "ROUTINES", "check_routine"]
