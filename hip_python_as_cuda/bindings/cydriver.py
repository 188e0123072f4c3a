"""Where Cython code finds the functions of `cydriver.pxd`, whether it was compiled against ours or NVIDIA's."""

from hip_python_as_cuda import _capsules, _native

_library = _native
__getattr__ = _capsules.attribute_getter("driver")
