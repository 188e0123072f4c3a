"""python -m tests.support.hsa ARGUMENTS runs Python with those arguments over real ROCm with two stand-in devices."""

import os
import sys

from tests.support.hsa import launcher

script = launcher.interpreter()
os.execve(script, [script, *sys.argv[1:]], os.environ | {"HIP_PYTHON_BACKEND": "rocm"})
