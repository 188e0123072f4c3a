"""hipBLAS on SciPy's BLAS and on NumPy. Importing a module registers its functions."""

from hip.backends.cpu.hipblas import level1, level2, level3, solvers, transfers  # noqa: F401
from hip.backends.cpu.hipblas.context import library

resolve = library.resolve
