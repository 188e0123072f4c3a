import os
import sys
from pathlib import Path

from tests.support import processes

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).with_name("programs")
RUNNER = (sys.executable, "-m", "hip_python_as_cuda")
BACKEND = os.environ["HIP_PYTHON_BACKEND"]


def run(*arguments, command=RUNNER, **options):
    return processes.run([*command, *arguments], **{"HIP_PYTHON_BACKEND": BACKEND, **options})


def python(program, *arguments, **options):
    """The lines that `program` prints, with CUDA's names in force."""
    return processes.python(program, *arguments, **{"command": RUNNER, "HIP_PYTHON_BACKEND": BACKEND, **options})
