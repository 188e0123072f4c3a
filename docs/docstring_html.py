"""The generated docstrings as HTML. They use only a few of numpydoc's forms, which keeps this short."""

from __future__ import annotations

import html
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence

_LONGEST_OPEN_FAMILY = 6
_HEADING = re.compile(r"^(Parameters|Returns|Attributes|Notes|References|From the header)\n-+\n", re.MULTILINE)


class Page:
    """Links each of the `names` of `module` to its entry on the same page."""

    def __init__(self, module: str, names: Iterable[str]) -> None:
        self.module, self.names = module, set(names)

    def _linked(self, text: str) -> str:
        def link(word: re.Match[str]) -> str:
            return f'<a href="#{self.module}.{word[0]}">{word[0]}</a>' if word[0] in self.names else word[0]

        return re.sub(r"\w+", link, text)

    def _inline(self, text: str) -> str:
        escaped = html.escape(" ".join(text.split()), quote=False)
        return re.sub(r"`([^`]*)`", lambda code: f'<code class="literal">{self._linked(code[1])}</code>', escaped)

    def code(self, lines: Sequence[str]) -> str:
        text = html.escape("\n".join(lines), quote=False)
        return f'<div class="highlight"><pre>{text}</pre></div>' if lines else ""

    def _prose(self, text: str) -> str:
        parts = []
        for paragraph in filter(str.strip, text.split("\n\n")):
            if paragraph.startswith(" "):
                parts.append(self.code(textwrap.dedent(paragraph).splitlines()))
            else:
                parts.append(f"<p>{self._inline(paragraph.replace('::', ':'))}</p>")
        return "".join(parts)

    def definitions(self, items: Iterable[tuple[str, str]]) -> str:
        """A term is a name, which " : " and a type may follow."""
        parts = []
        for term, text in items:
            name, colon, type_ = html.escape(term).partition(" : ")
            parts.append(f"<dt><strong>{name}</strong>{colon}<em>{self._linked(type_)}</em></dt>")
            parts.append(f"<dd>{self._inline(text)}</dd>")
        return f'<dl class="simple">{"".join(parts)}</dl>'

    def _family(self, names: list[str]) -> str:
        links = self._linked(", ".join(names))
        if len(names) <= _LONGEST_OPEN_FAMILY:
            return links
        return f"<details><summary>{names[0]} and {len(names) - 1} others</summary>{links}</details>"

    def overview(self, docstrings: Mapping[str, str]) -> str:
        """A table with a row for each family of functions, which share the first line of their docstrings."""
        families: dict[str, list[str]] = {}
        for name, text in docstrings.items():
            families.setdefault(text.partition("\n")[0], []).append(name)
        rows = "".join(
            f"<tr><td>{self._family(names)}</td><td>{self._inline(summary)}</td></tr>"
            for summary, names in families.items()
        )
        return f'<table class="docutils overview">{rows}</table>'

    def _section(self, title: str, body: str) -> str:
        if title == "References":
            link = html.escape(body.strip())
            return f'<p>The vendor\'s documentation: <a href="{link}">{link}</a></p>'
        if title == "Notes":
            return self._prose(body)
        if title == "From the header":
            content = self.code(body.splitlines())
        else:
            content = self.definitions(re.findall(r"^(\S.*)((?:\n +.*)*)", body, re.MULTILINE))
        return f'<p class="rubric">{title}</p>{content}'

    def docstring(self, text: str) -> str:
        # A header's comment comes last, and may hold lines that look like headings.
        ours, *comment = re.split(r"\n(?=From the header\n-)", text, maxsplit=1)
        introduction, *rest = _HEADING.split(ours)
        sections = [*zip(rest[::2], rest[1::2], strict=True), *(_HEADING.split(each, 1)[1:] for each in comment)]
        return self._prose(introduction) + "".join(self._section(title, body) for title, body in sections)
