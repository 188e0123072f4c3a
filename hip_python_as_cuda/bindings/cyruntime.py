"""Where the functions of `cyruntime.pxd` find their addresses."""

from hip_python_as_cuda import _native

_library = _native
