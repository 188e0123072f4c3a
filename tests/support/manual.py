"""The pages of the README and the manual, and their code blocks."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

from codegen.files import ROOT

PATHS = [*sorted(ROOT.glob("*.md")), ROOT / "docs/index.md", *sorted(ROOT.glob("docs/*/*.md"))]
FENCED = re.compile(r"^ *(`{3,}|~{3,})(?P<language>.*)\n(?P<code>(?:.*\n)*?) *\1$", re.M)
FILE_NAME = re.compile(r"# ([\w-]+\.\w+)\n")


class Block(NamedTuple):
    page: str
    line: int
    language: str
    code: str

    @property
    def file_name(self):
        """A block that is a file of its own names that file in a comment on its first line."""
        found = FILE_NAME.match(self.code)
        return found[1] if found else None

    @property
    def place(self):
        return f"{self.page}:{self.line}"


def _read_blocks(path: Path):
    text = path.read_text()
    for found in FENCED.finditer(text):
        line = text.count("\n", 0, found.start("code")) + 1
        yield Block(path.name, line, found["language"].strip(), textwrap.dedent(found["code"]))


BLOCKS = [block for path in PATHS for block in _read_blocks(path)]


def blocks(*languages, page=None):
    return [block for block in BLOCKS if block.language in languages and page in (None, block.page)]


def pages_with(*languages):
    return list(dict.fromkeys(block.page for block in blocks(*languages)))


def prose(path: Path):
    return FENCED.sub("", path.read_text())


def program(page, languages=("python",)):
    """A page's blocks as one program, with each line at its number in the page, so that errors point to the page."""
    text = ""
    for block in blocks(*languages, page=page):
        if not block.file_name:
            text += "\n" * (block.line - 1 - text.count("\n")) + block.code
    return text


def python_arguments(code):
    """Code that uses CUDA's names must be started through the CUDA layer."""
    uses_cuda_names = re.search(r"^(from|c?import) (cuda|cudnn|nvtx|pynvml)\b", code, re.M)
    return ["-m", "hip_python_as_cuda"] if uses_cuda_names else []


def write_files(page, folder: Path):
    for block in BLOCKS:
        if block.page == page and block.file_name:
            (folder / block.file_name).write_text(block.code)
