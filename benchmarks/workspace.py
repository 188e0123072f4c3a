"""What the benchmarks build and install, all under build/benchmarks."""

from __future__ import annotations

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from benchmarks.timing import Worker

ROOT = Path(__file__).resolve().parents[1]
NATIVE = ROOT / "benchmarks" / "native"
FOLDER = ROOT / "build" / "benchmarks"
IDLE_ROCM = FOLDER / "idle"
CODE_OBJECT = FOLDER / "kernels.hsaco"
C_LOOPS = FOLDER / "c_loops.so"
UNVERSIONED_HIP = FOLDER / "unversioned_hip.so"

OURS = "hip-bindings"
PEERS = {"hip-python 7.2.2": "hip-python==7.2.2.*", "hip-python 10.0": "hip-python[libraries]==10.0.0.*"}
ON_IDLE_ROCM = {"HIP_PYTHON_BACKEND": "rocm", "ROCM_PATH": str(IDLE_ROCM), "LD_LIBRARY_PATH": str(IDLE_ROCM / "lib")}
LINK_TO_IDLE_ROCM = [f"-L{IDLE_ROCM / 'lib'}", "-lamdhip64"]
ON_STAND_IN = ["-m", "tests.support.hsa"]  # Python's options for real ROCm over the stand-in HSA runtime.


def worker(python: str | Path, *arguments: str, **variables: str) -> Worker:
    """A peer's interpreter must find its own `hip` first, so only ours has the checkout on PYTHONPATH."""
    path = [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])] if python == sys.executable else []
    # An import is timed as users see it, from cached bytecode.
    own = {"PYTHONPATH": os.pathsep.join(path), "PYTHONDONTWRITEBYTECODE": ""}
    return Worker([python, *arguments], os.environ | own | variables)


def output_of(program: Worker) -> str:
    command, environment = program
    return subprocess.run(command, cwd=FOLDER, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def _compile(source: Path, library: Path, *options: str) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-xc", source, *options, "-o", library], check=True)


def build_idle_rocm() -> None:
    for stem, major in (("libamdhip64", 7), ("libhipblas", 3)):
        for name in (f"{stem}.so", f"{stem}.so.{major}"):
            _compile(NATIVE / "idle_library.c", IDLE_ROCM / "lib" / name)


def build_c_loops() -> None:
    _compile(NATIVE / "c_loops.c", C_LOOPS)


def build_unversioned_hip() -> None:
    """hip-python opens libamdhip64.so, which Debian's runtime package lacks. Once loaded, this stands for it."""
    _compile(Path(os.devnull), UNVERSIONED_HIP, "-Wl,-soname,libamdhip64.so,--filter,libamdhip64.so.7")


def build_extension(name: str, *link_options: str) -> None:
    """Builds a Cython module that workers can import."""
    source = FOLDER / f"{name}.c"
    cython = [sys.executable, "-m", "cython", "-3", "-I", str(ROOT), "--module-name", name]
    subprocess.run([*cython, NATIVE / f"{name}.pyx", "-o", source], check=True)
    _compile(source, FOLDER / f"{name}.so", "-DNDEBUG", f"-I{sysconfig.get_path('include')}", *link_options)


def build_code_object() -> None:
    """Compiles the kernels with ROCm's real hiprtc, which is fetched from Debian's archive once."""
    output_of(worker(sys.executable, *ON_STAND_IN, "-m", "benchmarks.kernels", str(CODE_OBJECT)))


def install_peer(name: str) -> Path:
    """Installs one of AMD's releases in an environment of its own, once, and returns that interpreter."""
    environment = FOLDER / f"{name.replace(' ', '-')}-{sys.implementation.cache_tag}"
    python = environment / "bin" / "python"
    # This file puts the checkout last on the peer's path, for the sake of the `benchmarks` package.
    path_file = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}), "checkout.pth")
    if not path_file.exists():
        print(f"Installing {PEERS[name]}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        output_of(worker(python, "-m", "pip", "install", "--quiet", PEERS[name], "numpy"))
    path_file.write_text(f"{ROOT}\n")
    return python
