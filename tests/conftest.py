"""The suite runs on the back end that HIP_PYTHON_BACKEND names, and on the CPU if it names none."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

import hip
from tests.support.hsa import launcher

os.environ.setdefault("HIP_PYTHON_BACKEND", "cpu")
# Child processes must test the same copy of the package.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(hip.__file__).parents[1]), os.getenv("PYTHONPATH")]))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

NOT_OVER_THE_STAND_IN = {"device_results", "beyond_stand_in", "gpu"}
# These tests look inside the stand-in HSA runtime. rocm/test_with_devices.py starts a process for them.
collect_ignore = [] if launcher.is_active() else ["rocm/device"]


def pytest_configure(config):
    config.addinivalue_line("markers", "device_results: needs what a kernel or a library computes on a device")
    config.addinivalue_line("markers", "beyond_stand_in(what): needs a part of ROCm that the stand-in runtime lacks")


def pytest_collection_modifyitems(config, items):
    if not launcher.is_active():
        return
    kept, deselected = [], []
    for item in items:
        if NOT_OVER_THE_STAND_IN.isdisjoint(marker.name for marker in item.iter_markers()):
            kept.append(item)
        else:
            deselected.append(item)
    config.hook.pytest_deselected(items=deselected)
    items[:] = kept


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and os.environ["HIP_PYTHON_BACKEND"] == "cpu":
        pytest.skip("needs a GPU")
