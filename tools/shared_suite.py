"""The tests that run on whichever back end HIP_PYTHON_BACKEND names."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SUITE = ["behaviour", "runtime", "cuda/running", "dnn", "project/test_manual.py"]


def pytest_options(tests: list[str]) -> list[str]:
    """Makes `tests` the default selection. That has an effect only if pytest starts in ROOT and is given no file."""
    paths = " ".join(f"tests/{each}" for each in tests)
    return [f"--override-ini=testpaths={paths}", "-p", "tools.checked_functions"]


def run(backend: str, tests: list[str], arguments: list[str]) -> int:
    os.environ["HIP_PYTHON_BACKEND"] = backend
    os.chdir(ROOT)
    return pytest.main(["--quiet", "--numprocesses=auto", "--dist=worksteal", *pytest_options(tests), *arguments])
