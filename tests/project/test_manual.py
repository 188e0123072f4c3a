"""The Python in the README and the manual runs, on the back end that HIP_PYTHON_BACKEND names.

A page's `python` blocks run in order as one program, and its `text` blocks are what that program prints. A `py` block
needs something that not every machine has, so it is added to the program only in the test for that need.
"""

import re
import sys

import pytest

from hip import check, hip
from tests.support import manual
from tests.support.backend import BACKEND
from tests.support.collectives import mpiexec
from tests.support.processes import run

# tests/monitoring runs the block that needs `monitoring`, over a stand-in for AMD SMI.
NEEDS = ["hipblaslt", "mpi4py", "torch", "monitoring"]
ABOUT_THE_CPU_BACK_END = ("cpu", "testing.md")


def imports(block, name):
    return re.search(rf"^(from|import) .*\b{name}\b", block.code, re.M)


def pages_that_need(name):
    return sorted({block.page for block in manual.blocks("py") if imports(block, name)})


def output_of(page, folder, languages=("python",), command=(sys.executable,)):
    program = manual.program(page, languages)
    (folder / "page.py").write_text(f"{program}print('the end')\n")
    backend = "cpu" if page.startswith(ABOUT_THE_CPU_BACK_END) else BACKEND
    done = run([*command, *manual.python_arguments(program), "page.py"], cwd=folder, HIP_PYTHON_BACKEND=backend)
    assert "the end" in done.stdout
    assert "PortabilityWarning" not in done.stderr
    return done.stdout + done.stderr


def comparable(output):
    """A page wraps long lines, and addresses change from run to run."""
    return re.sub(r"0x[0-9a-f]+", "0x", " ".join(output.split()))


@pytest.mark.parametrize("page", [page for page in manual.pages_with("python", "text") if page != "packaging.md"])
def test_page(page, tmp_path):
    printed = comparable(output_of(page, tmp_path))
    for block in manual.blocks("text", page=page):
        assert comparable(block.code) in printed, block.place


def test_every_block_that_is_left_out_of_its_page_has_a_test():
    untested = [block.place for block in manual.blocks("py") if not any(imports(block, name) for name in NEEDS)]
    assert untested == []
    assert pages_that_need("monitoring") == ["monitoring.md"]


@pytest.mark.parametrize("page", pages_that_need("hipblaslt"))
def test_page_with_hipblaslt(page, tmp_path):
    output_of(page, tmp_path, ("python", "py"))


@pytest.mark.parametrize("page", pages_that_need("mpi4py"))
def test_page_with_rccl_over_mpi(page, tmp_path):
    ranks = 2 if BACKEND == "cpu" else min(2, check(hip.hipGetDeviceCount()))  # Ranks cannot share a GPU.
    assert output_of(page, tmp_path, ("python", "py"), mpiexec(ranks)).count("the end") == ranks


@pytest.mark.gpu
@pytest.mark.parametrize("page", pages_that_need("torch"))
def test_page_with_pytorch(page, tmp_path):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this PyTorch was built without support for the GPU")
    output_of(page, tmp_path, ("python", "py"))
