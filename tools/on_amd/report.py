"""A pytest plugin that writes a run's outcome as Markdown."""

import re
import textwrap
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

OUTCOMES = ("passed", "failed", "skipped")
FAILURE_TAIL = 8000  # characters


def _verbatim(text: str) -> str:
    """An indented block, which no text can break out of."""
    return textwrap.indent(text.rstrip(), "    ") + "\n"


class Report:
    """Writes the file when the run ends, also after Ctrl-C."""

    def __init__(self, path: Path, machine: str) -> None:
        self._path, self._machine = path, machine
        self._started = time.monotonic()
        self._results: dict[str, pytest.TestReport | pytest.CollectReport] = {}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._results[report.nodeid] = report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A test counts once: by its first failure, in whichever phase, or else by its call or its skip."""
        earlier = self._results.get(report.nodeid)
        if earlier is not None and earlier.failed:
            return
        if report.when == "call" or not report.passed:
            self._results[report.nodeid] = report

    def _counts(self) -> Iterator[str]:
        by_file: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name, result in sorted(self._results.items()):
            by_file[name.partition("::")[0]][result.outcome] += 1
        by_file["All"] = sum(by_file.values(), Counter())
        yield "| Tests | Passed | Failed | Skipped |\n|---|--:|--:|--:|"
        for file, counts in by_file.items():
            yield f"| {file} | " + " | ".join(str(counts[outcome]) for outcome in OUTCOMES) + " |"

    def _skipped(self) -> Iterator[str]:
        by_reason: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name, result in sorted(self._results.items()):
            if result.skipped:
                # A skip is reported as (file, line, reason), and an expected failure as a traceback.
                reason = result.longrepr[2] if isinstance(result.longrepr, tuple) else "An expected failure."
                by_reason[reason.removeprefix("Skipped: ")][name.partition("[")[0]] += 1
        for reason, tests in by_reason.items():
            yield _verbatim("\n".join([reason, *(f"  {count} of {test}" for test, count in tests.items())]))

    def _lines(self, session: pytest.Session) -> Iterator[str]:
        minutes = (time.monotonic() - self._started) / 60
        yield "# hip-bindings on an AMD device\n"
        yield _verbatim(self._machine)
        if session.config.option.emulated:
            yield "The device is emulated. The tests in emulator_limits.toml, its inner tests too, were left out.\n"
        yield f"{len(self._results)} of {session.testscollected} tests have a result, after {minutes:.1f} minutes.\n"
        yield from self._counts()
        yield "\n## Skipped\n"
        yield from self._skipped()
        yield "## Failed\n"
        for name, result in sorted(self._results.items()):
            if result.failed:
                yield _verbatim(f"{name}\n" + textwrap.indent(result.longreprtext[-FAILURE_TAIL:], "  "))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        home = rf"(?<![\w/]){re.escape(str(Path.home()))}/"
        text = re.sub(home, "~/", "\n".join(self._lines(session)))
        self._path.write_text(text, encoding="utf-8", errors="backslashreplace")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.write_line(f"The report is in {self._path}")
