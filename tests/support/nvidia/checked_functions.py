"""A pytest plug-in that lists the translated functions which passing tests called on the GPU.

A function's address is asked for at its first call in a process, so that is what is noted. Calls in child processes
are not counted.
"""

import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

import pytest

from hip.backends import nvidia
from tests.support.nvidia.translations import HIP, LIBRARIES

_resolved = []
_by_test = defaultdict(set)
_outcomes = {}


def pytest_addoption(parser):
    parser.addoption("--checked-functions", type=Path, metavar="FILE", help="where to list the functions that ran")


def pytest_configure():
    resolve = nvidia.resolve

    def noting(library, symbol):
        address = resolve(library, symbol)
        _resolved.extend([symbol] * bool(address))
        return address

    nvidia.resolve = noting


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item):
    # As a property, it travels from a worker to the process that writes the list.
    item.user_properties.append(("resolved", list(_resolved)))
    _resolved.clear()


def pytest_runtest_logreport(report):
    _by_test[report.nodeid].update(*(value for name, value in report.user_properties if name == "resolved"))
    _outcomes[report.nodeid] = _outcomes.get(report.nodeid, True) and report.passed


def _page(checked):
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card, driver = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()[0].split(", ")
    lines = ["# Functions checked on an NVIDIA GPU", ""]
    summary = (
        f"These {sum(map(len, checked.values()))} translated functions were called by tests that passed on an {card} "
        f"with driver {driver}, in a run of {sum(_outcomes.values())} passing tests. "
        "[The NVIDIA back end](nvidia.md) gives the command that writes this page."
    )
    lines += textwrap.wrap(summary, 120)
    for library, names in checked.items():
        lines += ["", f"## {library}: {len(names)}", "", *textwrap.wrap(" ".join(f"`{name}`" for name in names), 120)]
    return "\n".join(lines) + "\n"


def pytest_terminal_summary(terminalreporter, config):
    symbols = set().union(*(called for test, called in _by_test.items() if _outcomes[test]))
    checked = {
        library: sorted(name for name, each in HIP[library].functions.items() if each.symbol in symbols)
        for library in LIBRARIES
    }
    counts = ", ".join(f"{library} {len(names)}" for library, names in checked.items())
    terminalreporter.write_line(f"Translated functions called by passing tests: {counts}")
    if path := config.getoption("--checked-functions"):
        path.write_text(_page(checked))
