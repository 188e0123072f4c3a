"""hipSOLVER's dense routines on SciPy's LAPACK. Importing a module registers its functions."""

from hip.backends.cpu.hipsolver import linear, orthogonal, spectral  # noqa: F401
from hip.backends.cpu.hipsolver.context import library

resolve = library.resolve
