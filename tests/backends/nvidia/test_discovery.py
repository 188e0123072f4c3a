"""Which of CUDA's libraries are opened, and what is said when none will do."""

import pytest

from tests.support import stand_ins
from tests.support.processes import python

FIND = """
    import ctypes, sys
    from hip._loader import discovery
    from hip.backends.nvidia import libraries
    name, site, *loaded = sys.argv[1:]
    sys.path[:] = [site]
    for path in loaded:
        ctypes.CDLL(path)
    try:
        print(discovery.path_of(libraries.load(name)))
    except RuntimeError as error:
        print(error)
"""


@pytest.fixture
def copies(tmp_path):
    folders = {"loaded": "loaded", "wheel": "site/nvidia/cu13/lib", "toolkit": "home/lib64", "system": "system"}
    return {place: tmp_path / folder / "libcublas.so.13" for place, folder in folders.items()}


def find(tmp_path, name, *loaded):
    settings = {"CUDA_HOME": tmp_path / "home", "LD_LIBRARY_PATH": tmp_path / "system"}
    return "\n".join(python(FIND, name, tmp_path / "site", *loaded, **settings))


@pytest.mark.parametrize("first", range(4))
def test_a_loaded_copy_comes_before_the_wheels_the_toolkit_and_the_system(tmp_path, copies, first):
    present = [stand_ins.library(path) for path in list(copies.values())[first:]]
    assert find(tmp_path, "cublas", *present[: first == 0]) == str(present[0])


def test_an_older_copy_is_passed_over_for_cuda_13s(tmp_path, copies):
    older = stand_ins.library(copies["loaded"].with_suffix(".12"))
    stand_ins.library(copies["toolkit"])
    assert find(tmp_path, "cublas", older) == str(copies["toolkit"])


def test_an_older_driver_is_refused_with_its_version(tmp_path):
    driver = stand_ins.library(tmp_path / "system" / "libcuda.so.1", stand_ins.stores("cuDriverGetVersion", 12080))
    message = find(tmp_path, "driver")
    assert f"{driver} serves CUDA 12.8" in message and "580 or later" in message


WITH_A_MADE_UP_LIBRARY = FIND.replace(
    "name, site,", "libraries._LIBRARIES['made up'] = libraries._Library('libcumadeup', 13)\n    name, site,"
)


def test_an_older_library_alone_is_refused_and_a_missing_one_lists_the_places(tmp_path):
    def message():
        return "\n".join(python(WITH_A_MADE_UP_LIBRARY, "made up", tmp_path, CUDA_HOME=tmp_path))

    assert "cannot load libcumadeup. Tried:" in message() and str(tmp_path / "lib64") in message()
    older = stand_ins.library(tmp_path / "lib64" / "libcumadeup.so.12")
    assert message().startswith(f"{older} is not CUDA 13's libcumadeup.so.13. Install CUDA 13's libraries")
