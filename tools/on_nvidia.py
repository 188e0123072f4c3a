"""Runs every test that can use an NVIDIA GPU. Only those of cuda.core download anything. Arguments go to pytest.

python -m tools.on_nvidia [--checked-functions docs/reference/nvidia-checked.md]
"""

import os
import sys
from pathlib import Path

import pytest

FOLDERS = ["backends/nvidia/gpu", "behaviour", "cuda/running", "dnn", "runtime"]
MOST_WORKERS = 12  # each has a context, and its libraries' memory, on the one GPU

if __name__ == "__main__":
    os.environ["HIP_PYTHON_BACKEND"] = "nvidia"
    folders = [str(Path(__file__).parents[1] / "tests" / folder) for folder in FOLDERS]
    workers = ["--numprocesses=auto", f"--maxprocesses={MOST_WORKERS}", "--dist=worksteal"]
    sys.exit(pytest.main([*folders, *workers, "-q", "-p", "tests.support.nvidia.checked_functions", *sys.argv[1:]]))
