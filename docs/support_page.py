"""The manual's table of which back end has each function, and where the tests have called it.

It asks a built package, and needs no GPU or CUDA. tools/checked_functions.py writes the records of the test runs.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from codegen.description import catalogue, storage
from hip.backends import cpu, nvidia

RECORDS = Path(__file__).with_name("checked")
BACKENDS = {"rocm": "ROCm", "nvidia": "NVIDIA", "cpu": "CPU"}
CHECKED, EMULATED, PRESENT, ABSENT = "checked", "checked on an emulator", "yes", "no"

INTRODUCTION = f"""\
# Functions by back end

This page shows which back end has each function, and where the project's tests have called it.

| Entry | Meaning |
|---|---|
| {CHECKED} | The back end has the function, and a test that called it passed in one of the runs below. |
| {EMULATED} | The same is true, but only of a run on an emulated GPU. |
| {PRESENT} | The back end has the function, but none of these runs is known to have called it. |
| {ABSENT} | The back end lacks the function. A call returns its library's not-supported status or, if it has none, \
raises `RuntimeError`. |

A back end that has a function may still refuse some of its uses, and a test may be checking that refusal. Calls from
child processes, such as those of the examples, are not counted. The ROCm column lists the functions of ROCm 10.0, and
[an older ROCm](../rocm-versions.md) lacks some of them.
"""


@dataclass
class Run:
    """The record of one test run."""

    backend: str
    device: str
    emulated: bool
    versions: dict[str, str]
    tests: dict[str, int]  # The number of tests with each outcome.
    functions: dict[str, list[str]]  # The checked functions of each library.


def read_runs(folder: Path) -> list[Run]:
    return [Run(**json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]


def _has(backend: str, library: str, symbol: str) -> bool:
    if backend == "rocm":
        return True
    if backend == "cpu":
        return bool(cpu.resolve(library, symbol))
    if library == "hipdnn":
        return bool(nvidia.resolve(library, symbol))
    return hasattr(nvidia.translation(), symbol)  # Resolving it would open CUDA.


def _column(backend: str, library: str, symbols: dict[str, str], runs: list[Run]) -> dict[str, str]:
    """Returns one back end's entry for each function of a library."""
    on_device: set[str] = set()
    on_emulator: set[str] = set()
    for run in runs:
        if run.backend == backend:
            (on_emulator if run.emulated else on_device).update(run.functions.get(library, []))

    def entry(name: str) -> str:
        if not _has(backend, library, symbols[name]):
            return ABSENT
        if name in on_device:
            return CHECKED
        return EMULATED if name in on_emulator else PRESENT

    return {name: entry(name) for name in symbols}


def _total(column: dict[str, str]) -> str:
    entries = list(column.values())
    checked = [f"{entries.count(each)} {each}" for each in (CHECKED, EMULATED) if each in entries]
    present = len(entries) - entries.count(ABSENT)
    return f"{present} ({', '.join(checked)})" if checked else str(present)


def _row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def _section(title: str, *columns: str) -> list[str]:
    return ["", f"## {title}", "", _row(*columns), _row(*["---"] * len(columns))]


def _run_rows(runs: list[Run]) -> Iterator[str]:
    for run in runs:
        device = f"An emulated {run.device}, not hardware" if run.emulated else run.device
        versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
        tests = ", ".join(f"{count:,} {outcome}" for outcome, count in run.tests.items())
        yield _row(BACKENDS[run.backend], device, versions, tests)


def page(records: Path = RECORDS) -> str:
    """Returns the page's text, in MyST Markdown."""
    runs, descriptions = read_runs(records), storage.Store()
    totals = _section("Number of functions", "Library", *BACKENDS.values())
    details = []
    for library in catalogue.load():
        functions = sorted(descriptions[library].functions.values(), key=lambda each: each.name.lower())
        symbols = {each.name: each.symbol for each in functions}
        columns = [_column(backend, library, symbols, runs) for backend in BACKENDS]
        totals.append(_row(library, *map(_total, columns)))
        details += _section(library, "Function", *BACKENDS.values())
        details += [_row(f"`{name}`", *(column[name] for column in columns)) for name in symbols]
    places = [*_section("Test runs", "Back end", "Device", "Versions", "Tests"), *_run_rows(runs)]
    return INTRODUCTION + "\n".join([*places, *totals, *details]) + "\n"
