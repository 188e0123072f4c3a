from functools import cache
from pathlib import Path

import pytest

from tests.support.processes import run
from tools import debian


@pytest.fixture(scope="session")
def over_stand_in(tmp_path_factory):
    """From a major version of AMD SMI to the environment in which a process finds a stand-in for it."""

    @cache
    def environment(major=27):
        folder, name = tmp_path_factory.mktemp("rocm") / "lib", f"libamd_smi.so.{major}"
        folder.mkdir()
        flags = ["-shared", "-fPIC", f"-DMAJOR={major}", f"-Wl,-soname,{name}"]
        flags += ["-idirafter", debian.amd_smi() / "usr/include"]
        run(["cc", *flags, Path(__file__).with_name("amd_smi.c"), "-o", folder / name])
        return {"ROCM_PATH": folder.parent, "HIP_PYTHON_BACKEND": "rocm"}

    return environment
