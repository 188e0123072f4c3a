"""Times launches, copies and matrix products from Python beside the same loops in C, on the chosen back end.

On NVIDIA the C loops call CUDA itself, so the back end's translation counts against us. Launches are also timed with
PyTorch's tensors, and through cuda-bindings, cuda.core, CuPy and Triton, where those are installed.
"""

from __future__ import annotations

import sys

from benchmarks import tables, timing, workspace
from benchmarks.workers.gpu import LAUNCH
from benchmarks.workers.launchers import WITH_TENSORS
from benchmarks.workspace import OURS
from hip import check, hip


def report(runs: list[timing.Run]) -> None:
    print(check(hip.hipGetDeviceProperties(0)).name.decode())
    rows = []
    for row in runs[0]:
        times = [tables.time_cell(runs, row, each) for each in ("C", OURS)]
        rows.append([row, *times, tables.ratio_cell(runs, row, OURS, "C")])
    tables.print_table(["Each call", "C", OURS, "Ours / C"], rows)
    launchers = sorted(runs[0][LAUNCH], key=runs[0][LAUNCH].__getitem__)
    rows = [
        [each, tables.time_cell(runs, LAUNCH, each), tables.ratio_cell(runs, LAUNCH, each, "C")] for each in launchers
    ]
    tables.print_table(["Launched by", "Each launch", "Ratio to C"], rows)
    if WITH_TENSORS in launchers:
        added = [(run[LAUNCH][WITH_TENSORS] - run[LAUNCH][OURS]) / 2 for run in runs]
        print(f"\nA PyTorch tensor in place of a DeviceArray adds {tables.spread(added, tables.duration)}.")


def main() -> None:
    options = timing.parse_options("benchmarks.gpu", __doc__, seconds=8)
    workspace.build_c_loops()
    workspace.build_extension("bare_launch")
    # A launch's time varies far more than a large copy's, so it needs most of the turns.
    shares = {"launches": 0.9, "small" if options.quick else "large": 0.1}
    runs: list[timing.Run] = [{} for _ in range(options.runs)]
    for run in runs:
        for part, share in shares.items():
            worker = workspace.worker(sys.executable, "-m", "benchmarks.workers.gpu", part)
            run.update(timing.measure([worker], share * options.seconds, workspace.FOLDER))
    report(runs)


if __name__ == "__main__":
    main()
