"""A module that was compiled against the `c<library>.pxd` of version 0.1.0 runs with today's package."""

import shutil
import sys
import sysconfig
from pathlib import Path

from tests.support.processes import python, run

RELEASED = Path(__file__).with_name("released")
MODULE = """
from hip cimport chip

def round_trip(bytes data):
    cdef void *device = NULL
    cdef bytearray back = bytearray(len(data))
    chip.hipMalloc(&device, len(data))
    chip.hipMemcpyHtoD(device, <char *>data, len(data))
    chip.hipMemcpyDtoH(<char *>back, device, len(data))
    return bytes(back), chip.hipGetErrorName(chip.hipFree(device))
"""


def test_a_module_of_the_release_still_runs(tmp_path):
    sources, package = tmp_path / "sources", tmp_path / "sources/hip"
    (package / "_runtime").mkdir(parents=True)
    for folder, name in ((package, "chip.pxd"), (package / "_runtime", "first_call.pxd")):
        (folder / "__init__.py").touch()
        shutil.copy(RELEASED / f"{name}.txt", folder / name)
    (sources / "user.pyx").write_text(MODULE)
    run([sys.executable, "-m", "cython", "-3", "-I", ".", "user.pyx"], cwd=sources)
    assert "hipb_library" not in (sources / "user.c").read_text(), "today's declarations were used"
    run(
        ["cc", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", sources / "user.c", "-o", tmp_path / "user.so"]
    )
    lines = python("import user; print(*user.round_trip(b'abc'))", cwd=tmp_path, HIP_PYTHON_BACKEND="cpu")
    assert lines == ["b'abc' b'hipSuccess'"]
