"""The suite runs on the back end that HIP_PYTHON_BACKEND names, and on the CPU if it names none."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

import hip

os.environ.setdefault("HIP_PYTHON_BACKEND", "cpu")
# Child processes must test the same copy of the package.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(hip.__file__).parents[1]), os.getenv("PYTHONPATH")]))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and os.environ["HIP_PYTHON_BACKEND"] == "cpu":
        pytest.skip("needs a GPU")
