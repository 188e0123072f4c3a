"""Times CUDA Python's calls under the CUDA layer. On NVIDIA it also times cuda-bindings, which must be installed."""

from __future__ import annotations

import sys

from benchmarks import tables, timing, workspace
from benchmarks.workspace import OURS
from hip._loader import selection

PROGRAM = ["-m", "benchmarks.workers.cuda_layer"]


def main() -> None:
    options = timing.parse_options("benchmarks.cuda_layer", __doc__, seconds=4)
    workers = [workspace.worker(sys.executable, "-m", "hip_python_as_cuda", *PROGRAM)]
    if selection.choice().name == "nvidia":
        workers.append(workspace.worker(sys.executable, *PROGRAM))
    runs = [timing.measure(workers, options.seconds, workspace.ROOT) for _ in range(options.runs)]
    peers = [contender for contender in next(iter(runs[0].values())) if contender != OURS]
    rows = []
    for row in runs[0]:
        times = [tables.time_cell(runs, row, each) for each in (*peers, OURS)]
        rows.append([row, *times, *(tables.ratio_cell(runs, row, peer, OURS) for peer in peers)])
    tables.print_table(["Call", *peers, "The CUDA layer", *("Times faster" for _ in peers)], rows)


if __name__ == "__main__":
    main()
