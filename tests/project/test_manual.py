"""The Python in the README and the manual runs. A page's blocks run in order, as one program."""

import os
import re
import sys

import pytest

from codegen.files import ROOT
from tests.support.processes import run

PAGES = {
    path.name: blocks
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```$", path.read_text(), re.M | re.S))
}


@pytest.mark.parametrize("page", PAGES)
def test_page(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join([*PAGES[page], "print('the end')"]))
    runner = (
        ["-m", "hip_python_as_cuda"] if re.search(r"^(from|import) (cuda|cudnn)\b", "".join(PAGES[page]), re.M) else []
    )
    backend = "cpu" if page.startswith("cpu") else os.environ["HIP_PYTHON_BACKEND"]
    done = run([sys.executable, *runner, "page.py"], cwd=tmp_path, HIP_PYTHON_BACKEND=backend)
    assert done.stdout.endswith("the end\n")


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\(docs/\w+/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {path.name for path in (ROOT / "docs").glob("*/*.md")}
