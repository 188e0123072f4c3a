"""Each benchmark runs, briefly. No time is asserted."""

import os
import sys

from benchmarks.__main__ import GOALS
from codegen.files import ROOT
from tests.support.processes import run


def test_calls_beside_the_peers(tmp_path):
    table = run([sys.executable, "-m", "benchmarks", "--quick", "--chart", tmp_path / "chart.png"], cwd=ROOT).stdout
    assert all(f"| {call} | " in table for call in GOALS)
    assert "A cimported call takes" in table
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_loops_beside_c():
    command = [sys.executable, "-m", "benchmarks.gpu", "--quick"]
    assert run(command, cwd=ROOT, HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"]).stdout.count(" µs |") == 6
