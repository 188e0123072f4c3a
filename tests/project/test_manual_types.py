"""The Python in the README and the manual passes mypy and pyright. An error's line number is that of the page."""

import json
import sys

import pytest

from codegen.files import ROOT
from tests.support import manual
from tests.support.processes import run

# The project's strict settings apply, but an example may leave its functions without annotations.
MYPY_SETTINGS = "# mypy: allow-untyped-defs, allow-untyped-calls\n"
PYRIGHT_SETTINGS = {"extraPaths": [str(ROOT), str(ROOT / "aliases"), str(ROOT / "hip_python_as_cuda/names")]}
# PyTorch is too large to install only for its types.
NO_PYTORCH = 'Import "torch" could not be resolved'


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    sources = {page: manual.program(page, ("python", "py")) for page in manual.pages_with("python", "py")}
    sources |= {f"{block.page}_{block.file_name}": block.code for block in manual.blocks("python") if block.file_name}
    for name, source in sources.items():
        module = name.replace("-", "_").replace(".", "_")
        (folder / f"{module}.py").write_text(source + MYPY_SETTINGS)
    return folder


def test_mypy(programs):
    printed = run([sys.executable, "-m", "mypy", programs], cwd=ROOT).stdout
    assert f"no issues found in {len(list(programs.glob('*.py')))} source files" in printed


def test_pyright(programs):
    (programs / "pyrightconfig.json").write_text(json.dumps(PYRIGHT_SETTINGS))
    command = [sys.executable, "-m", "pyright", "--pythonpath", sys.executable, "--outputjson"]
    # Without this variable, pyright's launcher asks PyPI whether there is a newer version.
    report = json.loads(run(command, cwd=programs, check=False, PYRIGHT_PYTHON_IGNORE_WARNINGS=1).stdout)
    errors = [
        f"{each['file']}:{each['range']['start']['line'] + 1}: {each['message']}"
        for each in report["generalDiagnostics"]
        if each["severity"] == "error" and each["message"] != NO_PYTORCH
    ]
    assert not errors, "\n".join(errors)
    assert report["summary"]["filesAnalyzed"] == len(list(programs.glob("*.py")))
