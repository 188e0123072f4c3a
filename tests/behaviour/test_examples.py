"""Each example checks its own result, and prints only after that."""

import sys
from pathlib import Path

import pytest

from hip import check, hip
from tests.support.backend import BACKEND, ON_ROCM
from tests.support.collectives import mpiexec
from tests.support.processes import run

EXAMPLES = Path(__file__).parents[2] / "examples"
APART = {"common.py", "linking_llvm_ir.py", "mpi_all_reduce.py"}
WITHOUT_KERNELS = {"device_arrays.py", "device_properties.py", "streams_and_events.py"}
PLAIN = [*sorted({file.name for file in EXAMPLES.glob("*.py")} - APART), "cython_module/run.py"]


def needs(name):
    return [] if name in WITHOUT_KERNELS else [pytest.mark.device_results]


def example(name, folder, command=(sys.executable,), **options):
    done = run([*command, EXAMPLES / name], cwd=folder, HIP_PYTHON_BACKEND=BACKEND, **options)
    assert "PortabilityWarning" not in done.stderr
    return done


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in PLAIN])
def test_example(name, tmp_path):
    assert example(name, tmp_path, HIP_PYTHON_CPU_DEVICES=2).stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.beyond_stand_in("RCCL")
def test_all_reduce_over_mpi(tmp_path):
    ranks = 2 if BACKEND == "cpu" else min(2, check(hip.hipGetDeviceCount()))  # ranks cannot share a GPU
    printed = example("mpi_all_reduce.py", tmp_path, mpiexec(ranks)).stdout
    assert all(f"Rank {rank} of {ranks} has the sum." in printed for rank in range(ranks))


@pytest.mark.device_results
def test_llvm_ir_runs_on_rocm_and_says_so_elsewhere(tmp_path):
    done = example("linking_llvm_ir.py", tmp_path, check=ON_ROCM)
    if ON_ROCM:
        assert "triangular numbers" in done.stdout
    else:
        assert "needs an AMD GPU" in done.stderr
