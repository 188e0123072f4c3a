import shutil

import pytest

from tests.cuda.support import ROOT, python, run

EXAMPLES = ROOT / "examples" / "cuda"
WITHOUT_KERNELS = {"invented_members"}
CASES = [
    pytest.param(path, id=path.stem, marks=() if path.stem in WITHOUT_KERNELS else pytest.mark.device_results)
    for path in sorted(EXAMPLES.glob("*.py"))
]


@pytest.mark.parametrize("example", CASES)
def test_an_example_checks_its_result(example, tmp_path):
    assert run(example, cwd=tmp_path).stdout


def test_the_cython_modules(tmp_path):
    shutil.copytree(EXAMPLES / "cython_module", tmp_path, dirs_exist_ok=True)
    run("-m", "Cython.Build.Cythonize", "-i3", "newer.pyx", "older.pyx", cwd=tmp_path, CFLAGS="-O0")
    program = """
        import newer, older
        from hip import check, hip
        print(newer.filled(2**32 - 2), newer.compiler_version())
        device = check(hip.hipGetDeviceProperties(0))
        print(older.describe_device() == (device.name.decode(), 32, device.clockRate))
    """
    assert python(program, cwd=tmp_path) == [f"{[2**32 - 2] * 4} (13, 0)", "True"]
