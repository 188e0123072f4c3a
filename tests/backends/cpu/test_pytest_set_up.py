"""The set-up for pytest that the manual offers."""

import re
import sys

import pytest

from tests.support import manual
from tests.support.processes import run


@pytest.mark.unsanitized
def test_the_manuals_set_up_for_pytest_fails_the_tests_that_it_should(tmp_path):
    manual.write_files("testing.md", tmp_path)
    (tmp_path / "test_user.py").write_text(
        "from tests.support.kernels import *\n"
        "def store(at): launch(kernel('extern \"C\" __global__ void k(char *x) { *x = 1; }'), 1, at)\n"
        "def test_overrun(): store(int(check(hip.hipMalloc(3))) + 3)\n"
        "def test_right(): store(int(check(hip.hipMalloc(3))) + 2)\n"
        "def test_unportable(): hip.hipCtxSynchronize()\n"
    )
    printed = run([sys.executable, "-m", "pytest", "-q", "-rfE"], cwd=tmp_path, check=False).stdout
    assert re.findall(r"^(\w+) test_user.py::(\w+)", printed, re.M) == [
        ("FAILED", "test_unportable"),
        ("ERROR", "test_overrun"),
    ]
