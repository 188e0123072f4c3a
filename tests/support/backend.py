"""Which back end the suite runs on. Where ROCm 7.2 answers otherwise than our back ends do, a test states both."""

import os

BACKEND = os.environ["HIP_PYTHON_BACKEND"]
ON_ROCM = BACKEND == "rocm"
