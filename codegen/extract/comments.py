"""The headers' documentation as plain text. It goes into a local build's docstrings, and is never committed."""

from __future__ import annotations

import bisect
import inspect
import re
from pathlib import Path

from clang.cindex import Cursor

_LEXEMES = re.compile(r'/\*.*?\*/|//[^\n]*(?:\n[ \t]*//[/!][^\n]*)*|"(?:\\.|[^"\\\n])*"|;', re.DOTALL)
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\A/\*[*!]|[ \t]*\*+/\Z|^[ \t]*(?://[/!]|\*+)", ""),
        (r"@[{}]|[\\@](?:ingroup|snippet|defgroup|addtogroup)\b.*", ""),
        (r"[\\@]param ?(\[[\w, ]*\])?\s+(\w+)[ \t]*", r"\2 \1 "),
        (r"[\\@](returns?|retval|note|warning|see|deprecated)\b:?[ \t]*", lambda match: f"{match[1].title()}: "),
        (r"[\\@](?:brief|details|ref|par|[pcab]|(?:end)?code(?:\{.*?\})?)(?!\w)[ \t]*", ""),
        (r"\\f[$\[\]]|(?<!\w)#(?=[A-Za-z])|[ \t]+$|[\x00-\x08\x0b-\x1f]", ""),
        (r"\n{3,}", "\n\n"),
    ]
]


def plain(comment: str) -> str:
    for pattern, replacement in _REWRITES:
        comment = pattern.sub(replacement, comment)  # type: ignore[call-overload]
    return inspect.cleandoc("\n" + comment.strip("\n")).strip()


def _decoded(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _by_statement_end(path: Path) -> list[tuple[int, str]]:
    """The group comment that applies at each semicolon. libclang attaches it only to the group's first member."""
    found, latest, group = [], "", ""
    # One character for each byte, so that the offsets are libclang's.
    source = path.read_bytes().decode("latin-1").replace("\r\n", " \n").replace("\r", "\n")
    for lexeme in _LEXEMES.finditer(source):
        text = lexeme[0]
        if text == ";":
            found.append((lexeme.start(), latest or group))
            latest = ""
        elif text.startswith(("/**", "/*!", "///", "//!")) and text[3:4] != "<":
            is_topic = re.search(r"[\\@](defgroup|addtogroup|file|mainpage)\b", text)
            words = plain(_decoded(text.encode("latin-1")))
            latest = "" if is_topic else words or latest
            if marks := re.findall(r"@[{}]", text):
                group = latest if marks[-1] == "@{" else ""
    return found


class Comments:
    def __init__(self) -> None:
        self._files: dict[str, list[tuple[int, str]]] = {}

    def of(self, declaration: Cursor) -> str:
        """The documentation of a function's declaration, or of the Doxygen group that it belongs to."""
        end = declaration.extent.end
        if not end.file:
            return ""
        if end.file.name not in self._files:
            self._files[end.file.name] = _by_statement_end(Path(end.file.name))
        statements = self._files[end.file.name]
        index = bisect.bisect_left(statements, (end.offset, ""))
        return statements[index][1] if index < len(statements) else ""
