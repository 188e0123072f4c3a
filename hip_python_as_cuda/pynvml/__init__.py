"""The part of NVIDIA's `pynvml` that monitoring tools and frameworks call, over AMD SMI.

What AMD SMI cannot tell raises `NVMLError_NotSupported`.
"""

from hip_python_as_cuda.pynvml.constants import *  # noqa: F403
from hip_python_as_cuda.pynvml.devices import *  # noqa: F403
from hip_python_as_cuda.pynvml.entry_points import _nvmlGetFunctionPointer as _nvmlGetFunctionPointer
from hip_python_as_cuda.pynvml.errors import *  # noqa: F403
from hip_python_as_cuda.pynvml.session import *  # noqa: F403
from hip_python_as_cuda.pynvml.structures import *  # noqa: F403
from hip_python_as_cuda.pynvml.structures import _PrintableStructure as _PrintableStructure
from hip_python_as_cuda.pynvml.unsupported import *  # noqa: F403
