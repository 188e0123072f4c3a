"""Times our calls and our import beside hip-python's and bare Cython's, over a library that does nothing."""

from __future__ import annotations

import sys
from pathlib import Path
from statistics import median

from benchmarks import tables, timing, workspace
from benchmarks.workspace import ON_IDLE_ROCM, OURS, PEERS

BARE = "Bare Cython"
IMPORT_ROWS = ["`from hip import hip`", "The import and a first call", "Memory that the import adds"]
IMPORTS_IN_A_RUN = 10


def measure_imports(interpreters: dict[str, str | Path], turns: int) -> timing.Run:
    script = str(Path(__file__).with_name("workers") / "importing.py")
    printed: dict[str, list[list[str]]] = {contender: [] for contender in interpreters}
    for _ in range(turns):
        for contender, python in interpreters.items():
            # An editable install's .pth file imports `enum` and more at start-up, which would flatter us. -S skips it.
            options = ["-S"] if contender == OURS else []
            worker = workspace.worker(python, *options, script, **ON_IDLE_ROCM)
            printed[contender].append(workspace.output_of(worker).split())
    return {
        row: {contender: median(float(line[column]) for line in lines) for contender, lines in printed.items()}
        for column, row in enumerate(IMPORT_ROWS)
    }


def times_faster(runs: list[timing.Run], row: str) -> str:
    return tables.spread([min(run[row][peer] for peer in PEERS) / run[row][OURS] for run in runs], "{:.1f}".format)


def report(runs: list[timing.Run]) -> None:
    contenders, memory = [*PEERS, OURS], IMPORT_ROWS[-1]
    rows = []
    for row in runs[0]:
        if row == memory:
            sizes = [f"{median(run[row][each] for run in runs) / 2**20:.1f} MB" for each in contenders]
            rows.append([row, *sizes, "", "", ""])
        elif OURS in runs[0][row]:
            times = [tables.time_cell(runs, row, each) for each in contenders]
            beside_bare = [tables.time_cell(runs, row, BARE), tables.ratio_cell(runs, row, OURS, BARE)]
            rows.append([row, *times, times_faster(runs, row), *beside_bare])
    tables.print_table(["Call", *contenders, "Times faster", BARE, "Ours / bare"], rows)
    cimported, pointer = (tables.time_cell(runs, "Cython", each) for each in ("cimport", "pointer"))
    print(f"\nA cimported call takes {cimported}, and one through a C function pointer {pointer}.")


def main() -> None:
    options = timing.parse_options("benchmarks", __doc__, seconds=15)
    workspace.build_idle_rocm()
    workspace.build_extension("bare", *workspace.LINK_TO_IDLE_ROCM)
    workspace.build_extension("cimported", *workspace.LINK_TO_IDLE_ROCM)
    workspace.build_code_object()
    interpreters: dict[str, str | Path] = {name: workspace.install_peer(name) for name in PEERS}
    interpreters[OURS] = sys.executable
    workers = [
        workspace.worker(python, "-m", "benchmarks.workers.calls", contender, **ON_IDLE_ROCM)
        for contender, python in interpreters.items()
    ]
    runs = []
    for _ in range(options.runs):
        calls = timing.measure(workers, options.seconds, workspace.FOLDER)
        runs.append(calls | measure_imports(interpreters, 1 if options.quick else IMPORTS_IN_A_RUN))
    report(runs)


if __name__ == "__main__":
    main()
