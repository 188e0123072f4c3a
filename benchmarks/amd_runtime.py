"""Times launches, copies and events through AMD's real HIP runtime, from C, from hip-python and from us.

The runtime is Debian's ROCm 7.2, over the tests' stand-in for the HSA runtime, so no GPU is needed. The times are the
host's. They include HIP's own work and the stand-in's, which differs from that of a real driver.
"""

from __future__ import annotations

import sys

from benchmarks import tables, timing, workspace
from benchmarks.workspace import ON_STAND_IN, OURS

PEER = "hip-python 7.2.2"  # The release for this ROCm.


def main() -> None:
    options = timing.parse_options("benchmarks.amd_runtime", __doc__, seconds=15)
    workspace.build_c_loops()
    workspace.build_unversioned_hip()
    workspace.build_code_object()
    workers = [
        workspace.worker(python, *ON_STAND_IN, "-m", "benchmarks.workers.amd_runtime", contender)
        for contender, python in ((PEER, workspace.install_peer(PEER)), (OURS, sys.executable))
    ]
    runs = [timing.measure(workers, options.seconds, workspace.FOLDER) for _ in range(options.runs)]
    rows = []
    for row in runs[0]:
        times = [tables.time_cell(runs, row, each) for each in ("C", PEER, OURS)]
        rows.append([row, *times, tables.ratio_cell(runs, row, OURS, "C"), tables.ratio_cell(runs, row, PEER, OURS)])
    tables.print_table(["Call", "C", PEER, OURS, "Ours / C", "Times faster"], rows)


if __name__ == "__main__":
    main()
