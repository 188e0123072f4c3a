"""Each benchmark runs, briefly, and fills its table. No time is asserted."""

import os
import sys

from benchmarks import tables
from codegen.files import ROOT
from tests.support.processes import run


def filled_cells(module, **variables):
    """How many cells of each row hold a figure, by the row's title. Of rows with one title, the first counts."""
    printed = run([sys.executable, "-m", module, "--quick"], cwd=ROOT, **variables).stdout
    rows = [line.strip("|").split("|") for line in printed.splitlines() if line.startswith("| ")]
    return {title.strip(): sum(cell.strip()[:1].isdigit() for cell in cells) for title, *cells in reversed(rows)}


def test_calls_beside_the_peers_and_bare_cython():
    filled = filled_cells("benchmarks")
    assert filled["`hipGetDevice()`"] == filled["`hipMemcpyAsync` from NumPy"] == 6
    assert filled["Launch by address, 4 arguments"] == filled["The import and a first call"] == 4


def test_calls_on_the_real_runtime():
    filled = filled_cells("benchmarks.amd_runtime")
    assert filled["Launch, 4 arguments"] == filled["`hipEventRecord`"] == 5


def test_loops_beside_c():
    filled = filled_cells("benchmarks.gpu", HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"])
    assert filled["Launch, 4 arguments"] == filled["SGEMM of order 32"] == 3
    assert filled["hip-bindings"] == 2


def test_calls_of_the_cuda_layer():
    filled = filled_cells("benchmarks.cuda_layer", HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"])
    assert filled["`cudaPointerGetAttributes`"] == filled["`cuLaunchKernel`, 4 arguments"] > 0


def test_calls_from_several_threads():
    thread_counts = [count for count in (1, 2, 4, 8) if count <= len(os.sched_getaffinity(0))]
    assert filled_cells("benchmarks.threads")["Launch of one shared kernel"] == len(thread_counts)


def test_a_ratio_is_taken_within_each_run():
    runs = [{"call": {"slow": slow, "fast": fast}} for slow, fast in ((8, 1), (6, 3), (20, 4))]
    assert tables.ratio_cell(runs, "call", "slow", "fast") == "5.00 (2.00 to 8.00)"
