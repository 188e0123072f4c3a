"""A pytest plugin that records which of ROCm's functions the passing tests have called, and on what device.

The loader is asked for a function's address at its first call in a process, so that request is what is noted. A
function is therefore missed if only child processes call it, or if its first caller is a test that does not pass.
The records in docs/checked feed the manual's table of functions by back end.
"""

import json
import os
import platform
import subprocess
import sys
from collections import Counter, defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pytest

from codegen.description import storage
from hip._loader.library import Library

PROPERTY = "first calls"


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _amd_device(emulated: bool) -> tuple[str, dict[str, str]]:
    facts = json.loads(_output(sys.executable, "-m", "hip", "--json"))
    device = facts["devices"][0]
    architecture = device["architecture"].partition(":")[0]
    # An emulator reports the name of a real product, which would make its record look like one from hardware.
    name = architecture if emulated else f"{device['name']} ({architecture})"
    major, rest = divmod(int(facts["libraries"]["hip"]["version"]), 10_000_000)
    minor, patch = divmod(rest, 100_000)
    return name, {"HIP": f"{major}.{minor}.{patch}"}


def _nvidia_device() -> tuple[str, dict[str, str]]:
    answer = _output("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
    name, driver = answer.splitlines()[0].split(", ")
    return name, {"driver": driver}


def describe_place(backend: str, emulated: bool) -> dict[str, Any]:
    if backend == "rocm":
        device, versions = _amd_device(emulated)
    elif backend == "nvidia":
        device, versions = _nvidia_device()
    else:
        device, versions = platform.machine(), {name: version(name) for name in ("NumPy", "SciPy")}
    versions["Python"] = platform.python_version()
    return {"backend": backend, "device": device, "emulated": emulated, "versions": versions}


class FirstCalls:
    """Runs in each process that runs tests, and attaches a test's first calls to its reports."""

    def __init__(self) -> None:
        self._calls: list[tuple[str, str]] = []
        self._patch = pytest.MonkeyPatch()
        look_up = Library.address

        def noting(library: Library, function: str) -> int:
            address = look_up(library, function)
            if address != library.entry.not_supported and library.override() is None:
                self._calls.append((library.entry.name, function))
            return address

        self._patch.setattr(Library, "address", noting)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> None:
        # A property travels with the report from a worker to the process that writes the record.
        item.user_properties.append((PROPERTY, self._calls))
        self._calls = []

    def pytest_unconfigure(self) -> None:
        self._patch.undo()


class Record:
    """Runs in pytest's main process, and writes the file unless the run is interrupted."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._calls: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self._outcomes: dict[str, str] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for name, calls in report.user_properties:
            if name == PROPERTY and isinstance(calls, list):
                self._calls[report.nodeid].update(calls)
        # A test has passed only if its set-up, its call and its teardown all have.
        if report.failed or self._outcomes.get(report.nodeid, "passed") == "passed":
            self._outcomes[report.nodeid] = report.outcome

    def _functions(self) -> dict[str, list[str]]:
        called = {call for test, calls in self._calls.items() if self._outcomes[test] == "passed" for call in calls}
        descriptions = storage.Store()
        functions = defaultdict(list)
        for library, name in sorted(called):
            if name in descriptions[library].functions:
                functions[library].append(name)
        return functions

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or session.shouldfail:
            return
        place = describe_place(os.environ["HIP_PYTHON_BACKEND"], session.config.getoption("emulated", False))
        counts = Counter(self._outcomes.values())
        tests = {outcome: counts[outcome] for outcome in ("passed", "failed", "skipped")}
        self._path.write_text(json.dumps({**place, "tests": tests, "functions": self._functions()}, indent=1) + "\n")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--checked-functions", type=Path, metavar="FILE", help="record the functions that ran, as JSON")


def pytest_configure(config: pytest.Config) -> None:
    path = config.getoption("--checked-functions")
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise pytest.UsageError(f"--checked-functions: {path} is not a file in an existing folder")
    config.pluginmanager.register(FirstCalls())
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Record(path.resolve()))
