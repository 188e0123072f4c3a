"""Preprocessed C++ as tokens that can be edited in place, so that every line keeps its number."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

_LINE_MARKER = re.compile(r'^# \d+ "((?:[^"\\\n]|\\.)*)"([ \d]*)$', re.M)
_TOKEN = re.compile(
    r"""(?P<directive>^\#.*)
    | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)\)(?P=fence)"
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*'
    | \.?\d(?:[eEpP][-+]|'\w|[\w.])* | [\w$\\]+ | :: | \S""",
    re.M | re.X,
)
_HIP_WORD = re.compile(r"__(?:global__|shared__|device__|host__|constant__|managed__|shfl|ballot|syncwarp)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def _users_stretches(text: str, own_folder: str) -> list[tuple[int, int]]:
    """All but the built-in headers and the system's plain ones, which are long and need no change."""
    markers = list(_LINE_MARKER.finditer(text))
    ends = [*(marker.start() for marker in markers[1:]), len(text)]
    stretches = [(marker[1], marker.end(), end) for marker, end in zip(markers, ends, strict=False)]
    plain = {marker[1] for marker in markers if {"1", "3"} <= set(marker[2].split())}
    plain -= {file for file, start, end in stretches if _HIP_WORD.search(text, start, end)}
    return [(start, end) for file, start, end in stretches if file not in plain and own_folder not in file]


class Tokens:
    def __init__(self, text: str, own_folder: str) -> None:
        self._text = text
        found = [match for span in _users_stretches(text, own_folder) for match in _TOKEN.finditer(text, *span)]
        self._spans = [match.span() for match in found if not match["directive"]]
        self.words = [text[start:end] for start, end in self._spans]
        self._edits: dict[int, list[str]] = {}
        self.partner: dict[int, int] = {}  # of each bracket
        self.is_balanced = self._pair_brackets()

    def _pair_brackets(self) -> bool:
        opened = []
        for index, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(index)
            elif word in ")]}":
                if not opened or _CLOSERS[self.words[opened[-1]]] != word:
                    return False
                self.partner[index] = start = opened.pop()
                self.partner[start] = index
        return not opened

    def __getitem__(self, index: int) -> str:
        """Empty outside the text."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def find(self, *words: str) -> list[int]:
        return [index for index, word in enumerate(self.words) if word in words]

    def after(self, index: int) -> int:
        """The next token, past all that a bracket here encloses."""
        return max(index, self.partner.get(index, index)) + 1

    def until(self, index: int, *stops: str) -> list[int]:
        """The tokens from here on that are outside brackets, up to and including a stop or the enclosing bracket."""
        found = [index]
        while self[index] not in (*stops, "", ")", "]", "}"):
            found.append(index := self.after(index))
        return found

    def declaration_start(self, index: int) -> int:
        while self[index - 1] not in ("", ";", "{", "}"):
            index -= 1
        return index

    def inside(self, bracket: int) -> str:
        return self.spelled(range(bracket + 1, self.partner[bracket]))

    def spelled(self, indices: Iterable[int]) -> str:
        """On one line. Tokens that touch stay together, as they may be one operator."""
        text = ""
        for index in indices:
            if self._spans[index][0] > self._spans[index - 1][1]:
                text += " "
            text += self.words[index]
        return text

    @cached_property
    def built_in_functions(self) -> set[str]:
        """The names of the global functions that are declared before the program's own text."""
        names, depth = set(), 0
        for name, brace in re.findall(r"(\w+) ?\(|([{}])", self._text[: self._spans[0][0]]):
            if brace:
                depth += 1 if brace == "{" else -1
            elif not depth:
                names.add(name)
        return names

    def place(self, index: int) -> str:
        """The file and line of a token."""
        offset = self._spans[index][0]
        marker = list(_LINE_MARKER.finditer(self._text, 0, offset))[-1]
        line = int(marker[0].split()[1]) + self._text.count("\n", marker.end() + 1, offset)
        return f"{marker[1]}:{line}"

    def _edit(self, index: int) -> list[str]:
        return self._edits.setdefault(index, ["", self.words[index], ""])

    def prepend(self, index: int, text: str) -> None:
        """After what was prepended before."""
        self._edit(index)[0] += text

    def replace(self, index: int, text: str = "") -> None:
        self._edit(index)[1] = text.ljust(len(self.words[index]))

    def append(self, index: int, text: str) -> None:
        """Before what was appended before, so that a pair added later nests within an earlier one."""
        edit = self._edit(index)
        edit[2] = text + edit[2]

    def erase(self, first: int, last: int) -> None:
        for index in range(first, min(last + 1, len(self.words))):
            self.replace(index)

    def text(self) -> str:
        pieces, done = [], 0
        for index, edit in sorted(self._edits.items()):
            start, end = self._spans[index]
            pieces += [self._text[done:start], *edit]
            done = end
        return "".join([*pieces, self._text[done:]])
