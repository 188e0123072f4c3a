"""The patterns by which annotations and summaries name functions and parameters: shell globs, with `{a,b}`."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Collection
from functools import cache


def expand(pattern: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if not braces:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [each for choice in braces[1].split(",") for each in expand(before + choice + after)]


@cache
def matcher(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, expand(pattern))))


def select(patterns: str, names: Collection[str], problems: list[str], noun: str = "function") -> set[str]:
    """The names that match any of the patterns, which are separated by spaces. Each pattern must match one."""
    chosen: set[str] = set()
    for pattern in patterns.split():
        if not (found := _matching(pattern, names)):
            problems.append(f"no {noun} matches {pattern!r}")
        chosen |= found
    return chosen


def _matching(pattern: str, names: Collection[str]) -> set[str]:
    if re.search(r"[*?[]", pattern):
        return set(filter(matcher(pattern).match, names))
    # Most patterns only list names, and a look-up is much faster than compiling and running a regular expression.
    return {name for name in expand(pattern) if name in names}
