"""A whole build: choose the descriptions, generate the sources, compile them, and delete what is left over."""

from __future__ import annotations

import pickle
import sys
from pathlib import Path

from codegen.build import compiler, source
from codegen.build.interpreter import Interpreter
from codegen.build.ninja import NinjaFile, relative
from codegen.build.request import Generated, Request
from codegen.description import catalogue
from codegen.extract import headers
from codegen.files import ROOT, write_if_changed
from codegen.targets import Target

IN_PLACE = ROOT / "build" / "in-place"
CUDA_LAYER = "cuda"  # its name among the libraries to build

# The parts that `codegen.build.parts` generates, and the files that each reads besides the generator's own.
_PARTS = {
    "bindings": ["hip/__init__.py", "hip_python_as_cuda/native/**/*"],
    "back_ends": ["hip/backends/*/native/**/*", "hip/backends/cpu/*.py", "hip/backends/cpu/*/__init__.py"],
}
_RULES = """
rule generate
  command = $arguments
  description = Generating $out
"""


def _request(output: Path, work: Path, names: list[str] | None, rocm: str | Path | None) -> Request:
    with_cuda_layer = names is None or CUDA_LAYER in names
    if names is not None:
        names = ["hip", *("hiprtc" if name == CUDA_LAYER else name for name in names)]
    libraries = catalogue.select(catalogue.load(), names)
    return Request(libraries, with_cuda_layer, headers.chosen(rocm) or headers.NONE, output.resolve(), work.resolve())


def _inputs(patterns: list[str], work: Path) -> list[Path]:
    found = [path for pattern in ["codegen/**/*", *patterns] for path in ROOT.glob(pattern)]
    found += work.glob("api/*.json")  # what was read from a ROCm's headers
    return sorted(path for path in found if path.is_file() and path.suffix != ".pyc")


def _result_file(work: Path, part: str) -> Path:
    return work / "generate" / f"{part}.pickle"


def generated(work: Path) -> list[Generated]:
    """What the last build in `work` generated."""
    return [pickle.loads(_result_file(work, part).read_bytes()) for part in _PARTS]


def _generate(request: Request) -> None:
    folder = request.work / "generate"
    request_file = write_if_changed(folder / "request.pickle", pickle.dumps(request))
    steps = NinjaFile(folder, _RULES)
    for part, patterns in _PARTS.items():
        result_file = _result_file(request.work, part)
        inputs = _inputs(patterns, request.work)
        # Ninja sees a changed file, but not a removed one, so the list of names is an input too.
        listing = write_if_changed(folder / f"{part}.txt", "".join(f"{relative(path)}\n" for path in inputs))
        command = [sys.executable, "-m", "codegen.build.parts", relative(request_file), relative(result_file)]
        steps.add("generate", result_file, [request_file, listing, *inputs], command)
        if not _is_intact(result_file):
            result_file.unlink(missing_ok=True)
    steps.run()


def _is_intact(result_file: Path) -> bool:
    """Whether the files that a part installed are all still there, which Ninja cannot know."""
    return result_file.is_file() and all(path.is_file() for path in pickle.loads(result_file.read_bytes()).installed)


def _remove_leftovers(request: Request, installed: set[Path], python: Interpreter) -> None:
    """Deletes what the last build of this interpreter installed and this one did not."""
    manifest = request.work / f"installed-{python.abi}.txt"
    names = sorted(map(relative, installed))
    if manifest.is_file():
        for name in set(manifest.read_text().splitlines()) - set(names):
            if (ROOT / name).is_relative_to(request.output):
                (ROOT / name).unlink(missing_ok=True)
    write_if_changed(manifest, "".join(f"{name}\n" for name in names))


def build_project(
    output: Path = ROOT, work: Path = IN_PLACE, libraries: list[str] | None = None, rocm: str | Path | None = None
) -> None:
    """`rocm` is the folder whose headers to build from, or "none"; by default, an installed ROCm's are used."""
    request = _request(output, work, libraries, rocm)
    # This reads the headers once for all parts, and says what the build is made from.
    source.choose(request.libraries, request.rocm, request.work / "api", lambda line: print(line, flush=True))
    _generate(request)
    targets: list[Target] = []
    installed: set[Path] = set()
    for part in generated(request.work):
        targets += part.targets
        installed |= part.installed
    python = Interpreter.running()
    compiler.compile_all(targets, request.output, request.work, request.work / python.abi, python)
    installed |= {compiler.shared_object(target, request.output, python) for target in targets}
    _remove_leftovers(request, installed, python)
