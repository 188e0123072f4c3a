"""The command that runs the suite on an AMD device. Its recovery and its report need no device."""

import ast
import os
import signal
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from codegen.files import ROOT
from tests.support.processes import run
from tools.on_amd.exclusions import TESTS_OF_LIBRARY, emulator_limits
from tools.shared_suite import SUITE

START = """
import pathlib, sys
from tools.on_amd.__main__ import run
sys.exit(run(pathlib.Path("report.md"), f"Device 0, in {pathlib.Path.home()}/rocm", int(sys.argv[1]), sys.argv[2:]))
"""
TROUBLES = """
import os, pathlib, subprocess, sys, pytest

@pytest.fixture
def bad_teardown():
    yield
    raise RuntimeError("cannot clean up")

def test_crash():
    os.write(2, b"Memory access fault by GPU")
    os.abort()

def test_hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    pathlib.Path("child").write_text(str(child.pid))
    child.wait()

def test_wrong(bad_teardown):
    assert 1 + 1 == 3, "a wrong sum"

def test_right_until_teardown(bad_teardown):
    pass

def test_rccl_ring():
    raise RuntimeError("RCCL is absent")

def test_last():
    pass
"""
INTERRUPTED = """
import pathlib, time

def test_first():
    pass

def test_long():
    pathlib.Path("started").touch()
    time.sleep(600)
"""
QUICK_START = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "xdist.plugin"}


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """The folder of a finished run."""
    folder = tmp_path_factory.mktemp("troubled")
    (folder / "test_troubles.py").write_text(TROUBLES)
    (folder / "test_unimportable.py").write_text("import absent_module")
    done = run([sys.executable, "-c", START, 5, "--missing-library=rccl"], cwd=folder, check=False, **QUICK_START)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout + done.stderr
    return folder


def test_every_test_counts_once_after_a_crash_and_a_hang(troubled):
    report = (troubled / "report.md").read_text()
    assert "| test_troubles.py | 1 | 4 | 1 |\n| test_unimportable.py | 0 | 1 | 0 |\n| All | 1 | 5 | 1 |" in report


@pytest.mark.parametrize(
    "text",
    [
        "Device 0, in ~/rocm",
        "Memory access fault by GPU",
        "Timeout (0:00:05)",
        "a wrong sum",
        "cannot clean up",
        "No module named 'absent_module'",
        "The library rccl is not installed.\n      1 of test_troubles.py::test_rccl_ring",
    ],
)
def test_the_report_says_what_happened(troubled, text):
    assert text in (troubled / "report.md").read_text()


def test_a_hung_tests_child_process_is_ended(troubled):
    status = Path("/proc", (troubled / "child").read_text(), "status")
    assert not status.exists() or "zombie" in status.read_text()


@pytest.mark.parametrize(
    ("options", "counts"),
    [([], "3 | 0 | 0"), (["--emulated"], "2 | 0 | 1"), (["--emulated", "--device-count=2"], "1 | 0 | 2")],
)
def test_only_an_emulator_is_spared_the_listed_tests(tmp_path, options, counts):
    names = ["test_unlisted", "test_one_allocation_is_seen_at_two_addresses", "test_all_reduce_over_mpi"]
    (tmp_path / "test_listed.py").write_text("".join(f"def {name}(): pass\n" for name in names))
    run([sys.executable, "-c", START, 60, *options], cwd=tmp_path, **QUICK_START)
    assert f"| All | {counts} |" in (tmp_path / "report.md").read_text()


def test_an_interrupted_run_has_a_report(tmp_path):
    (tmp_path / "test_long.py").write_text(INTERRUPTED)
    # A shell starts a background job, such as this suite may be, with SIGINT ignored.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + START
    with subprocess.Popen([sys.executable, "-c", program, "60"], cwd=tmp_path, env=os.environ | QUICK_START) as process:
        while not (tmp_path / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
    assert process.returncode == pytest.ExitCode.INTERRUPTED
    assert "of 2 tests have a result" in (tmp_path / "report.md").read_text()


def refusal(folder, *arguments, **variables):
    done = run([sys.executable, "-m", "tools.on_amd", *arguments], cwd=folder, check=False, **QUICK_START, **variables)
    assert done.returncode
    return done.stderr


def test_nothing_runs_without_an_amd_device(tmp_path):
    assert "ROCm finds no device" in refusal(tmp_path, HIP_PYTHON_BACKEND="cpu", HIP_VISIBLE_DEVICES=-1)
    assert not list(tmp_path.iterdir())


def test_an_earlier_report_is_kept(tmp_path):
    (tmp_path / "amd-report.md").write_text("earlier")
    assert "--report: amd-report.md exists already" in refusal(tmp_path)
    assert (tmp_path / "amd-report.md").read_text() == "earlier"


@pytest.mark.parametrize(
    ("argument", "message"), [("--timeout=0", "--timeout must be"), ("--report=absent/r.md", "no folder absent")]
)
def test_a_bad_option_is_named(tmp_path, argument, message):
    assert message in refusal(tmp_path, argument)


def test_the_lists_name_tests_that_exist():
    assert all((ROOT / "tests" / each).exists() for each in SUITE)
    names = [
        f"{path.relative_to(ROOT)}::{node.name}"
        for path in (ROOT / "tests").rglob("*.py")
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.FunctionDef)
    ]
    for patterns in [*TESTS_OF_LIBRARY.values(), *(limit.tests for limit in emulator_limits())]:
        for pattern in patterns:
            without_parameters = pattern.partition("[")[0]
            assert any(fnmatchcase(name, without_parameters) for name in names), pattern
    for limit in emulator_limits():
        assert {f"tests/cuda/programs/{test}" for test in limit.inner_tests} <= set(names)
