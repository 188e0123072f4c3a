"""The manual's pages are linked, and no code block in them escapes the tests."""

import json
import re

import pytest

from codegen.description.catalogue import tomllib
from codegen.files import ROOT
from tests.support import manual
from tests.support.processes import run

PARSERS = {"toml": tomllib.loads, "json": json.loads}
COMPILERS = {"c": ["cc", "-x", "c"], "cpp": ["c++", "-x", "c++"]}
TESTED_IN_OTHER_FILES = {"python", "py", "text", "cython", "sh"}
# A drawing is marked `none`, and Sphinx checks its own directives when it builds the manual.
NOT_CODE = {"none", "{toctree}"}
OUTSIDE_THE_MANUAL = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md"]


def test_every_block_is_in_a_language_that_is_tested():
    known = {*PARSERS, *COMPILERS, *TESTED_IN_OTHER_FILES, *NOT_CODE}
    assert [block.place for block in manual.BLOCKS if block.language not in known] == []


def test_every_python_file_has_a_test():
    """They are run by test_manual_cython.py and by tests/backends/cpu/test_pytest_set_up.py."""
    files = {(block.page, block.file_name) for block in manual.blocks("python", "py") if block.file_name}
    assert files == {("packaging.md", "setup.py"), ("testing.md", "conftest.py")}


@pytest.mark.parametrize("block", manual.blocks(*PARSERS, *COMPILERS), ids=lambda block: block.place)
def test_data_parses_and_c_compiles(block):
    if block.language in PARSERS:
        assert PARSERS[block.language](block.code)
    else:
        run([*COMPILERS[block.language], "-fsyntax-only", "-"], input=block.code)


def test_pages_have_different_names():
    assert len({path.name for path in manual.PATHS}) == len(manual.PATHS)


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\((docs/[\w/-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*/*.md")}


def anchors(path):
    headings = re.findall(r"^#+ (.*)", manual.prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", OUTSIDE_THE_MANUAL, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_that_sphinx_does_not_check(path):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", manual.prose(path)):
        target = path.parent / file if file else path
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_code_fits_the_width_of_the_built_manual():
    in_the_manual = [block for block in manual.BLOCKS if not (ROOT / block.page).exists()]
    assert [block.place for block in in_the_manual if max(map(len, block.code.splitlines())) > 88] == []
