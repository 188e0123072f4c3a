import os
import sys
from pathlib import Path

import pytest

from tests.support.processes import run

EXAMPLES = sorted(
    each for each in (Path(__file__).parents[2] / "examples" / "dnn").glob("*.py") if each.stem != "running"
)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_checks_its_numbers(example, tmp_path):
    done = run([sys.executable, example], cwd=tmp_path, HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"])
    assert "agrees with NumPy" in done.stdout
