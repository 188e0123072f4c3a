"""Every function of every module and of the CUDA layer, with wrong arguments and with a library that fails."""

import sys

import pytest

from codegen.description import catalogue
from codegen.description.storage import Store
from codegen.files import ROOT
from tests.support.processes import run

# A sweep must try at least so many functions. A few of the described ones are aliases or constructors in Python.
CUDA_LAYER = {"driver": 400, "runtime": 250, "nvrtc": 20}
MODULES = {f"hip.{name}": len(Store()[name].functions) * 0.9 for name in catalogue.load()}
MODULES |= {f"hip_python_as_cuda.bindings.{name}": count for name, count in CUDA_LAYER.items()}


def assert_no_faults(sweep, module, library, folder):
    command = [sys.executable, "-m", "tests.recording.sweeps", sweep, module, library, folder]
    *faults, count = run(command, cwd=ROOT, OPENBLAS_NUM_THREADS=1).stdout.splitlines()
    assert not faults, "\n".join(faults)
    assert int(count) >= MODULES[module]


@pytest.mark.parametrize("module", MODULES)
def test_no_wrong_argument_crashes_or_reaches_the_library(module, library, tmp_path):
    assert_no_faults("wrong_arguments", module, library, tmp_path)


@pytest.mark.parametrize("module", MODULES)
def test_the_junk_of_a_failed_call_is_neither_read_nor_returned(module, library, tmp_path):
    assert_no_faults("failures", module, library, tmp_path)
