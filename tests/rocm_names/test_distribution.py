"""Living beside AMD's distribution `hip-python`, whose package is called `hip` too."""

import json
import shutil
import sys
import zipfile

import pytest

from codegen.files import ROOT
from tests.support.processes import run

PIP = [sys.executable, "-m", "pip", "--quiet"]


def test_the_empty_distribution_has_no_files_and_satisfies_pip(tmp_path):
    source = shutil.copytree(ROOT / "aliases/hip-python", tmp_path / "source")
    run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, source])
    (wheel,) = tmp_path.glob("*.whl")
    assert all(".dist-info/" in name for name in zipfile.ZipFile(wheel).namelist())
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    wanted = ["hip-python", "hip-python[libraries,systems]~=10.0.0.0"]
    dry_run = [*PIP, "install", "--dry-run", "--no-index", "--no-deps", "--report", "-", *wanted]
    assert json.loads(run(dry_run, PYTHONPATH=tmp_path / "site").stdout)["install"] == []


@pytest.mark.parametrize("amds_file", ["HIP_VERSION = 70253211", None], ids=["installed over ours", "then uninstalled"])
def test_a_mixed_installation_says_so(tmp_path, amds_file):
    (tmp_path / "hip").mkdir()
    for each in (ROOT / "hip").iterdir():
        if each.name not in ("__init__.py", "__pycache__"):
            (tmp_path / "hip" / each.name).symlink_to(each)
    if amds_file:
        (tmp_path / "hip/__init__.py").write_text(amds_file)
    for arguments in (["-c", "from hip import monitoring"], ["-c", "import hip.hipblaslt"], ["-m", "hip"]):
        done = run([sys.executable, "-S", *arguments], cwd=tmp_path, check=False, PYTHONPATH="")
        assert "mixed with AMD's hip-python" in done.stderr
