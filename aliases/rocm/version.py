"""The versions of ROCm and HIP that the bindings describe."""

from hip import __version__ as __version__
from hip._version import *  # noqa: F403
from hip._version import HIP_VERSION_NAME, HIP_VERSION_TUPLE

HIP_FULL_VERSION = HIP_VERSION_NAME
HIP_COMMIT = HIP_VERSION_TUPLE[3]
