"""One set of programs, under the layer and under NVIDIA's own package."""

import importlib.metadata
import sys

import pytest

from tests.cuda.support import BACKEND, PROGRAMS, passes

MARKS = {"check_on_gpu.py": pytest.mark.gpu, "check_dialect.py": pytest.mark.device_results}
FILES = [pytest.param(each.name, marks=MARKS.get(each.name, ())) for each in sorted(PROGRAMS.glob("check_*.py"))]


@pytest.mark.parametrize("name", FILES)
def test_under_the_layer(name):
    assert passes(name, HIP_PYTHON_CPU_DEVICES=2, HIP_PYTHON_CPU_WARP_SIZE=64)


@pytest.mark.device_results
def test_the_dialect_on_warps_of_32_lanes():
    assert passes("check_dialect.py", HIP_PYTHON_CPU_WARP_SIZE=32)


@pytest.mark.gpu
@pytest.mark.parametrize("name", FILES)
def test_under_nvidias_package(name):
    if BACKEND != "nvidia" or not list(importlib.metadata.distributions(name="cuda-bindings")):
        pytest.skip("needs an NVIDIA GPU and cuda-bindings")
    assert passes(name, command=[sys.executable])
