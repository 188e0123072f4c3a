"""hipSPARSE's generic API on SciPy's sparse arrays. Importing a module registers its functions."""

from hip.backends.cpu.hipsparse import operations  # noqa: F401
from hip.backends.cpu.hipsparse.context import library

resolve = library.resolve
