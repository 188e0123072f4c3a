"""Counts the calls that several threads make in a second, over a library that does nothing, beside one thread's.

It needs only the standard library and a C compiler.
"""

from __future__ import annotations

import os
import platform
import sys
from statistics import median

from benchmarks import tables, timing, workspace

THREAD_COUNTS = (1, 2, 4, 8)
# Importing an extension can turn the GIL back on, so the question comes after a first call.
GIL_QUESTION = """
import sys
from hip import hip
hip.hipDeviceSynchronize()
print("on" if sys.version_info < (3, 13) or sys._is_gil_enabled() else "off")
"""


def main() -> None:
    options = timing.parse_options("benchmarks.threads", __doc__, seconds=12)
    workspace.build_idle_rocm()
    cores = len(os.sched_getaffinity(0))
    counts = [str(count) for count in THREAD_COUNTS if count <= cores]
    worker = workspace.worker(sys.executable, "-m", "benchmarks.workers.threads", *counts, **workspace.ON_IDLE_ROCM)
    runs = [timing.measure([worker], options.seconds, workspace.FOLDER) for _ in range(options.runs)]
    gil = workspace.output_of(workspace.worker(sys.executable, "-c", GIL_QUESTION, **workspace.ON_IDLE_ROCM)).strip()
    print(f"Python {platform.python_version()} with the GIL {gil}, on {cores} cores")
    rows = []
    for row in runs[0]:
        rate = median(1e3 / run[row]["1"] for run in runs)
        rows.append([row, f"{rate:.1f} million", *(tables.ratio_cell(runs, row, "1", count) for count in counts[1:])])
    tables.print_table(["Call", "Calls a second, 1 thread", *(f"{count} threads" for count in counts[1:])], rows)


if __name__ == "__main__":
    main()
