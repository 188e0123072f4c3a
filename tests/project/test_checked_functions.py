"""The records of which functions a test run has called, and the manual's table that is made from them."""

import json
import sys

import pytest

from codegen.description import storage
from codegen.files import ROOT
from docs import support_page
from tests.support.processes import run
from tools.checked_functions import describe_place

CALLERS = """
import pytest
from hip import hip, hipblas

@pytest.fixture
def bad_teardown():
    yield
    raise RuntimeError

def test_passes():
    hip.hipGetDeviceProperties(0)
    hipblas.hipblasCreate()
    hip.hipProfilerStart()  # The CPU back end lacks it.
    with pytest.raises(TypeError):
        hip.hipSetDevice("The bindings refuse this before the call.")

def test_fails():
    hip.hipMemGetInfo()
    raise RuntimeError

def test_is_skipped():
    hip.hipGetDeviceCount()
    pytest.skip()

def test_fails_in_its_teardown(bad_teardown):
    hip.hipDeviceSynchronize()
"""


def record(folder, tests, *options):
    (folder / "test_callers.py").write_text(tests)
    command = [sys.executable, "-m", "pytest", "-p", "tools.checked_functions", *options]
    quick_start = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "PYTEST_PLUGINS": "xdist.plugin"}
    return run(command, cwd=folder, check=False, HIP_PYTHON_BACKEND="cpu", PYTHONPATH=ROOT, **quick_start)


@pytest.mark.parametrize("workers", [0, 2])
def test_only_the_calls_of_passing_tests_are_recorded(tmp_path, workers):
    record(tmp_path, CALLERS, f"--numprocesses={workers}", "--checked-functions=cpu.json")
    (written,) = support_page.read_runs(tmp_path)
    assert written.functions == {"hip": ["hipGetDeviceProperties"], "hipblas": ["hipblasCreate"]}
    assert written.tests == {"passed": 1, "failed": 2, "skipped": 1}
    assert (written.backend, written.emulated) == ("cpu", False)


@pytest.mark.parametrize("body", ["raise KeyboardInterrupt", "raise RuntimeError"])
def test_a_run_that_stops_early_keeps_the_earlier_record(tmp_path, body):
    (tmp_path / "cpu.json").write_text("earlier")
    record(tmp_path, f"def test_first(): {body}\ndef test_second(): pass", "-x", "--checked-functions=cpu.json")
    assert (tmp_path / "cpu.json").read_text() == "earlier"


def test_a_file_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    done = record(tmp_path, "", "--checked-functions=absent/cpu.json")
    assert "--checked-functions: absent/cpu.json is not a file in an existing folder" in done.stderr


def test_an_nvidia_run_names_its_first_gpu_and_the_driver(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'NVIDIA H200, 580.1'\necho 'NVIDIA L4, 580.1'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    place = describe_place("nvidia", emulated=False)
    assert (place["device"], place["versions"]["driver"]) == ("NVIDIA H200", "580.1")


def test_the_table_tells_present_from_checked_and_an_emulator_from_hardware(tmp_path):
    runs = [
        ("rocm", "gfx942", True, ["hiprtcVersion", "hiprtcGetCode"]),
        ("rocm", "gfx1100", False, ["hiprtcGetCode"]),
        ("cpu", "x86_64", False, ["hiprtcVersion"]),
    ]
    for backend, device, emulated, functions in runs:
        written = support_page.Run(backend, device, emulated, {"HIP": "7.2"}, {"passed": 1200}, {"hiprtc": functions})
        (tmp_path / f"{device}.json").write_text(json.dumps(vars(written)))
    rows = support_page.page(tmp_path).splitlines()
    assert "| ROCm | An emulated gfx942, not hardware | HIP 7.2 | 1,200 passed |" in rows
    assert "| `hiprtcVersion` | checked on an emulator | yes | checked |" in rows
    assert "| `hiprtcGetCode` | checked | yes | yes |" in rows
    assert "| hiprtc | 18 (1 checked, 1 checked on an emulator) | 18 | 18 (1 checked) |" in rows
    assert "| `hipGetDeviceProperties` | yes | yes | yes |" in rows  # It is exported under another symbol.
    assert "| `hipCreateTextureObject` | yes | yes | no |" in rows
    assert "| `hipblasSaxpyBatched` | yes | no | yes |" in rows
    assert "| `hipTexRefSetArray` | yes | no | no |" in rows


def test_the_committed_records_name_functions_that_exist():
    runs, descriptions = support_page.read_runs(support_page.RECORDS), storage.Store()
    assert runs
    for each in runs:
        for library, names in each.functions.items():
            assert set(names) <= descriptions[library].functions.keys()
