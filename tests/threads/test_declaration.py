"""No import of ours turns the GIL back on. With an ordinary Python, the same modules must simply import."""

import sys
import sysconfig
from pathlib import Path

import hip
from codegen.description import catalogue
from tests.threads.support import in_new_process

HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")
ROOT = Path(hip.__file__).parents[1]
IMPORT_EACH = """
    import importlib, sys
    for name in sys.argv[1:]:
        importlib.import_module(name)
        print(name, getattr(sys, "_is_gil_enabled", lambda: True)())
"""


def extension_modules():
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    files = [file for package in ("hip", "hip_python_as_cuda") for file in (ROOT / package).rglob(f"*{suffix}")]
    return sorted(str(file.relative_to(ROOT)).removesuffix(suffix).replace("/", ".") for file in files)


def test_every_extension_module_and_what_the_back_end_imports_leave_the_gil_off():
    compiled = extension_modules()
    assert {"hip._runtime.core", "hip.backends._bridge._entries", "hip_python_as_cuda._native"} < set(compiled)
    assert {f"hip.{layer}{name}" for name in catalogue.load() for layer in ("", "c")} < set(compiled)
    libraries = ("hipblas", "hipblaslt", "hipdnn", "hipfft", "hiprand", "hiprtc", "hipsolver", "hipsparse", "rccl")
    names = [*compiled, "hip.dnn", "hip.monitoring", "hip_python_as_cuda.cudnn", "ml_dtypes"]
    names += [f"hip.backends.cpu.{library}" for library in libraries]
    assert in_new_process(IMPORT_EACH, *names, PYTHON_GIL="") == [f"{name} {HAS_GIL}" for name in names]


def test_these_tests_themselves_run_without_the_gil_where_they_can():
    assert getattr(sys, "_is_gil_enabled", lambda: True)() == HAS_GIL
