import os
import sys
from pathlib import Path

from tests.support import processes
from tests.support.hsa import launcher
from tools import debian

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).with_name("programs")
RUNNER = (sys.executable, "-m", "hip_python_as_cuda")
BACKEND = os.environ["HIP_PYTHON_BACKEND"]


def run(*arguments, command=RUNNER, **options):
    return processes.run([*command, *arguments], **{"HIP_PYTHON_BACKEND": BACKEND, **options})


def python(program, *arguments, **options):
    """The lines that `program` prints, with CUDA's names in force."""
    return processes.python(program, *arguments, **{"command": RUNNER, "HIP_PYTHON_BACKEND": BACKEND, **options})


def installed(name, *requirements):
    """The folder into which pip has put NVIDIA's packages, without those that they depend on."""

    def install(target):
        run("-m", "pip", "install", "-q", "--no-deps", "--target", target, *requirements, command=[sys.executable])

    return debian.cached(f"{name}-{sys.implementation.cache_tag}", install)


def nvidias_bindings(release):
    return installed(f"nvidia-bindings-{release}", f"cuda-bindings=={release}", "cuda-pathfinder")


def passes(name, command=RUNNER, **variables):
    """Whether all the tests in one file of `programs` pass."""
    arguments = ["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", name]
    if launcher.is_active():
        arguments += ["-m", "not device_results and not beyond_stand_in"]
    done = run(*arguments, command=command, cwd=PROGRAMS, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1, **variables)
    return " passed" in done.stdout and " skipped" not in done.stdout
