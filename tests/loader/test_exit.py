"""A function's first call may come from a finalizer while Python exits, when the import system has been shut down."""

import sys
import textwrap

import pytest

from tests.support.hsa import launcher
from tests.support.processes import run
from tests.support.stand_ins import runtime

# What the program makes, and a call that it has never made before.
CASES = {
    "no earlier call": ("from hip import hip", "hip.hipDeviceSynchronize()"),
    "memory": ("from hip import hip; _, made = hip.hipMalloc(8)", "hip.hipFree(made)"),
    "a stream": ("from hip import hip; _, made = hip.hipStreamCreate()", "hip.hipStreamDestroy(made)"),
    "a plan": ("from hip import hipfft; _, made = hipfft.hipfftCreate()", "hipfft.hipfftDestroy(made)"),
    "another library": ("from hip import hip, hiprtc; hip.hipInit(0)", "hiprtc.hiprtcVersion()"),
    "the CUDA layer": (
        "from hip_python_as_cuda.bindings import runtime; _, made = runtime.cudaMalloc(8)",
        "runtime.cudaFree(made)",
    ),
}


def at_exit(set_up, call):
    return textwrap.dedent(f"""
        import sys
        {set_up}
        class Owner:
            def __del__(self):
                print(sys.meta_path is None, int({call}[0]))
        owner = Owner()
    """)


@pytest.mark.parametrize("case", CASES)
def test_on_the_cpu_back_end(case):
    done = run([sys.executable, "-c", at_exit(*CASES[case])], HIP_PYTHON_BACKEND="cpu")
    assert (done.stdout, done.stderr) == ("True 0\n", "")


@pytest.mark.parametrize("case", CASES)
def test_on_real_rocm(case):
    done = launcher.run("-c", at_exit(*CASES[case]))
    assert (done.stdout, done.stderr) == ("True 0\n", "")


def test_the_search_still_reaches_installed_packages(tmp_path):
    runtime(tmp_path / "_rocm_sdk_core")
    program = at_exit(f"sys.path.append({str(tmp_path)!r}); from hip import hip", "hip.hipGetDeviceCount()")
    done = run([sys.executable, "-c", program])
    assert (done.stdout, done.stderr) == ("True 0\n", "")
