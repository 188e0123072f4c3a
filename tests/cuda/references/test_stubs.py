import sys

from tests.cuda.support import ROOT, run

MODULES = ["cuda", "cudart", "nvrtc", "bindings.driver", "bindings.runtime", "bindings.nvrtc", "_native"]


def test_the_stubs_are_true_to_the_modules():
    modules = [f"hip_python_as_cuda.{name}" for name in MODULES]
    assert "Success" in run("-m", "mypy.stubtest", *modules, command=[sys.executable], cwd=ROOT).stdout
