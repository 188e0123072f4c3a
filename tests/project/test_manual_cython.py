"""The manual's Cython modules build and run, by the commands that their pages give."""

import os
import sys
import zipfile

from tests.support import manual
from tests.support.processes import python, run

SETTINGS = {
    "CFLAGS": "-O0",
    "HIP_PYTHON_BACKEND": "cpu",
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
}


def follow(page, folder, **variables):
    """Saves the page's files, runs its commands, and returns what they print."""
    manual.write_files(page, folder)
    script = "".join(block.code for block in manual.blocks("sh", page=page))
    return run(["bash", "-e", "-c", script], cwd=folder, **SETTINGS, **variables).stdout


def test_every_cython_block_is_built_here():
    assert [block.file_name for block in manual.blocks("cython")] == [
        "device_memory.pyx",
        "clearing.pyx",
        "roundtrip.pyx",
    ]


def test_calling_from_cython(tmp_path):
    free_bytes = int(follow("cython.md", tmp_path).split()[-1])
    run(["cythonize", "-i", "clearing.pyx"], cwd=tmp_path, **SETTINGS)
    program = f"""
        import clearing
        from hip import check, hip
        memory, host = check(hip.hipMalloc(4)), bytearray(4)
        check(hip.hipMemset(memory, 7, 4))
        status = clearing.clear(memory, 3, None)
        check(hip.hipMemcpyDtoH(host, memory, 4))
        print(0 < {free_bytes} <= check(hip.hipMemGetInfo())[1], status, list(host))
    """
    assert python(program, cwd=tmp_path, **SETTINGS) == ["True 0 [0, 0, 0, 7]"]


def test_packaging_a_module(tmp_path):
    project, installed = tmp_path / "project", tmp_path / "installed"
    project.mkdir()
    # pip must not change the environment that the tests run in.
    only_there = {"PIP_TARGET": installed, "PIP_NO_DEPS": 1, "PIP_NO_INDEX": 1}
    path = os.pathsep.join([str(installed), os.environ["PYTHONPATH"]])
    follow("packaging.md", project, PYTHONPATH=path, **only_there)

    (wheel,) = project.glob("dist/*.whl")
    assert b"Requires-Dist: hip-bindings" in zipfile.ZipFile(wheel).read("roundtrip-1.0.dist-info/METADATA")
    program = "import roundtrip; print(roundtrip.through_device(b'a\\0b'), roundtrip.through_device(b''))"
    assert python(program, cwd=tmp_path, PYTHONPATH=path, **SETTINGS) == [r"b'a\x00b' b''"]
