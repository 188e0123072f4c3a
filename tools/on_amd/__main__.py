"""Runs the suite and the examples on the AMD device that is present, and writes a report to send to the project."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tools import shared_suite
from tools.on_amd.crashes import CrashRecovery
from tools.on_amd.report import Report


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        prog="python -m tools.on_amd",
        description=__doc__,
        epilog="Other arguments go to pytest. Name test files to run only those.",
        allow_abbrev=False,
    )
    made.add_argument("--report", type=Path, default=Path("amd-report.md"), help="a new file (default: %(default)s)")
    made.add_argument("--timeout", type=int, default=300, help="seconds that one test may take (default: %(default)s)")
    made.add_argument("--emulated", action="store_true", help="leave out the tests in emulator_limits.toml")
    made.add_argument("--checked-functions", type=Path, metavar="FILE", help="record the functions that ran, as JSON")
    return made


def describe_machine(*options: str) -> str:
    """Runs `python -m hip` in a process of its own, so that this one never opens the device."""
    done = subprocess.run([sys.executable, "-m", "hip", *options], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"`python -m hip` failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def run(report: Path, machine: str, timeout: int, arguments: list[str]) -> int:
    options = [
        "--quiet",
        "--tb=short",
        "--numprocesses=1",
        f"--max-worker-restart={sys.maxsize}",
        "--continue-on-collection-errors",
        # ROCm explains a fault on the C library's stderr, where pytest's usual capture would lose it with the process.
        "--capture=sys",
        f"--override-ini=faulthandler_timeout={timeout}",
        "--override-ini=faulthandler_exit_on_timeout=true",
        "-p",
        "tools.on_amd.exclusions",
    ]
    return pytest.main([*options, *arguments], plugins=[CrashRecovery(), Report(report, machine)])


def main() -> int:
    command = parser()
    options, arguments = command.parse_known_args()
    if options.timeout < 1:
        command.error("--timeout must be at least 1")
    if options.report.exists():
        command.error(f"--report: {options.report} exists already; move it, or name another file")
    if not options.report.parent.is_dir():
        command.error(f"--report: there is no folder {options.report.parent}")

    os.environ["HIP_PYTHON_BACKEND"] = "rocm"
    machine, facts = describe_machine(), json.loads(describe_machine("--json"))
    if not facts["devices"]:
        sys.exit(f"{machine}\nROCm finds no device here, so no test was run.")

    if options.checked_functions:
        arguments.append(f"--checked-functions={options.checked_functions.resolve()}")
    if options.emulated:
        arguments += ["--emulated", f"--device-count={len(facts['devices'])}"]
    for name, library in facts["libraries"].items():
        if not library["path"]:
            arguments.append(f"--missing-library={name}")
    report = options.report.resolve()
    os.chdir(shared_suite.ROOT)
    return run(report, machine, options.timeout, [*shared_suite.pytest_options(shared_suite.SUITE), *arguments])


if __name__ == "__main__":
    sys.exit(main())
