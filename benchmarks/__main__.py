"""Times our calls beside hip-python's, over a library that does nothing, and prints the ratios."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from benchmarks import chart

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "benchmarks"
PEERS = {"7.2.2": "hip-python==7.2.2.*", "10.0": "hip-python[libraries]==10.0.0.*"}
GOALS = {
    "hipDeviceSynchronize()": 5,
    "hipStreamSynchronize(s)": 5,
    "hipGetDevice()": 4,
    "hipMemcpyAsync from NumPy": 5,
    "hipblasSaxpy": 4,
    "hipMalloc": 10,
    "hipModuleLaunchKernel, 4 arguments": 30,
    "from hip import hip": 5,
}
CIMPORT = """
import timeit, cimported
from hip import chip
address = chip._library.address("hipDeviceSynchronize")
for loop in (lambda: cimported.cimported(10**5), lambda: cimported.through_pointer(10**5, address)):
    print(min(timeit.repeat(loop, number=1, repeat=200)) * 1e4)
"""
Figures = dict[str, float]


def run(*command: str | Path, **variables: str) -> str:
    env = {**os.environ, "ROCM_PATH": str(WORK), "LD_LIBRARY_PATH": str(WORK / "lib"), "HIP_PYTHON_BACKEND": "rocm"}
    env |= {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "", **variables}
    return subprocess.run(command, cwd=WORK, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def build_idle_library() -> None:
    (WORK / "lib").mkdir(parents=True, exist_ok=True)
    for stem, major in (("libamdhip64", 7), ("libhipblas", 3)):
        for name in (f"{stem}.so", f"{stem}.so.{major}"):
            run("cc", "-O2", "-shared", "-fPIC", HERE / "idle_library.c", "-o", WORK / "lib" / name)


def peer(name: str) -> Path:
    """Installs the peer in an environment of its own, and returns that interpreter."""
    folder = WORK / f"hip-python-{name}-{sys.implementation.cache_tag}"
    if not (folder / "ready").exists():
        print(f"Installing {PEERS[name]}", file=sys.stderr)
        run(sys.executable, "-m", "venv", "--clear", folder)
        run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", PEERS[name], "numpy")
        (folder / "ready").touch()
    return folder / "bin" / "python"


def measure(python: str | Path, path: str, seconds: float) -> list[Figures]:
    imports = [run(python, HERE / "importing.py", PYTHONPATH=path) for _ in range(3)]
    return [json.loads(each) for each in [*imports, run(python, HERE / "calls.py", str(seconds), PYTHONPATH=path)]]


def cimport_times() -> list[float]:
    run(
        sys.executable,
        "-m",
        "cython",
        "-3",
        "-I",
        HERE.parent,
        "--module-name",
        "cimported",
        HERE / "cimported.pyx",
        "-o",
        "cimported.c",
    )
    run("cc", "-O2", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", "cimported.c", "-o", "cimported.so")
    return [float(each) for each in run(sys.executable, "-c", CIMPORT, PYTHONPATH=str(HERE.parent)).split()]


def shown(nanoseconds: float) -> str:
    return f"{nanoseconds / 1e6:.1f} ms" if nanoseconds > 1e6 else f"{nanoseconds:,.0f} ns"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one short round, to see that it runs")
    parser.add_argument("--chart", type=Path, default=WORK / "calls.png", help="default: build/benchmarks/calls.png")
    options = parser.parse_args()
    chart_path = options.chart.resolve()
    build_idle_library()
    contenders = {**{name: (peer(name), "") for name in PEERS}, "ours": (Path(sys.executable), str(HERE.parent))}
    best: dict[str, Figures] = {name: {} for name in contenders}
    for _ in range(1 if options.quick else 5):  # interleaved, so that all see the same load
        for name, (python, path) in contenders.items():
            for figures in measure(python, path, 0.01 if options.quick else 0.2):
                best[name] |= {call: min(time, best[name].get(call, time)) for call, time in figures.items()}
    memory = {name: figures.pop("bytes") for name, figures in best.items()}
    ratios = {call: min(best[name][call] for name in PEERS) / time for call, time in best["ours"].items()}
    print("| Call | hip-python 7.2.2 | hip-python 10.0 | hip-bindings | Times faster | Goal |")
    print("|---|--:|--:|--:|--:|--:|")
    for call in [*list(ratios)[2:], *list(ratios)[:2]]:
        times = " | ".join(shown(figures[call]) for figures in best.values())
        print(f"| {call} | {times} | {ratios[call]:.1f} | {GOALS.get(call, '')} |")
    print(f"| Memory that the import adds | {' | '.join(f'{size / 2**20:.1f} MB' for size in memory.values())} | | |")
    print(
        "\nA cimported call takes {:.1f} ns, and one through a C function pointer {:.1f} ns.".format(*cimport_times())
    )
    chart.draw(chart_path, ratios, GOALS)
    print(f"The chart is {chart_path}")


if __name__ == "__main__":
    main()
