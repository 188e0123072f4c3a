"""Markdown tables of several runs. A cell holds the median over the runs, and a ratio also its least and greatest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from statistics import median

from benchmarks.timing import Run


def duration(nanoseconds: float) -> str:
    if nanoseconds >= 1e6:
        return f"{nanoseconds / 1e6:.2f} ms"
    return f"{nanoseconds:,.0f} ns" if abs(nanoseconds) >= 10 else f"{nanoseconds:.1f} ns"


def spread(values: Sequence[float], show: Callable[[float], str] = "{:.2f}".format) -> str:
    return f"{show(median(values))} ({show(min(values))} to {show(max(values))})"


def time_cell(runs: list[Run], row: str, contender: str) -> str:
    """Empty if the contender has no such call."""
    return duration(median(run[row][contender] for run in runs)) if contender in runs[0][row] else ""


def ratio_cell(runs: list[Run], row: str, numerator: str, denominator: str) -> str:
    """Each ratio is taken within one run."""
    if not {numerator, denominator} <= runs[0][row].keys():
        return ""
    return spread([run[row][numerator] / run[row][denominator] for run in runs])


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(headings)} |")
    print("|---|" + "--:|" * (len(headings) - 1))
    for cells in rows:
        print(f"| {' | '.join(cells)} |")
