"""Where a build's descriptions come from: a ROCm's headers, or the committed files."""

from __future__ import annotations

import dataclasses
import json
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codegen.description import generations, model, storage
from codegen.description.catalogue import Library
from codegen.errors import GenerationError
from codegen.extract import headers
from codegen.files import ROOT, write_if_changed

if TYPE_CHECKING:
    from codegen.extract.library import Extracted

_LEFT_OUT = "Leaving out {}: {}"
_GENERATOR = sorted([*ROOT.glob("codegen/extract/*.py"), *ROOT.glob("codegen/description/*.py")])


@dataclasses.dataclass(frozen=True)
class Source:
    libraries: dict[str, Library]
    store: storage.Store
    documentation: dict[str, dict[str, str]]


def _times(names: list[str]) -> dict[str, list[int] | None]:
    def time(path: Path) -> list[int] | None:
        return [(found := path.stat()).st_ctime_ns, found.st_size] if path.exists() else None

    return {name: time(Path(name)) for name in names}


def _read(libraries: list[Library], root: Path) -> tuple[dict[str, Extracted], dict[str, str]]:
    """The libraries whose headers are under `root`, and the reason why each other one is absent."""
    if not find_spec("clang"):
        raise GenerationError(
            f"reading the headers in {root} needs libclang: run `pip install libclang`, or set "
            f"{headers.VARIABLE}={headers.NONE} to build from the committed descriptions"
        )
    from codegen.extract.library import read_all

    found, absent = read_all(libraries, headers.include_dirs(root))
    if "hip" in absent:
        raise GenerationError(f"hip: {absent['hip']}")
    return found, absent


def describe(libraries: list[Library], root: Path, report: Callable[[str], None]) -> dict[str, model.Description]:
    found, absent = _read(libraries, root)
    for name, reason in absent.items():
        report(_LEFT_OUT.format(name, reason))
    return {name: each.description for name, each in found.items()}


def _extract(libraries: list[Library], root: Path, folder: Path) -> dict[str, Any]:
    """Writes the descriptions to `folder`. Returns the files read, the absent libraries and the documentation."""
    found, absent = _read(libraries, root)
    include_dirs, store = headers.include_dirs(root), storage.Store(folder)
    shutil.rmtree(folder, ignore_errors=True)
    # Folders are inputs too, since their time changes when a header is added.
    inputs = [*_GENERATOR, root, *include_dirs, *(each for top in include_dirs for each in top.glob("*/"))]
    for library in libraries:
        if each := found.get(library.name):
            inputs += [write_if_changed(store.path(library.name), storage.dumps(each.description)), *each.files]
        elif library.keep_shipped:
            shipped = generations.shipped().path(library.name)
            inputs += [shipped, write_if_changed(store.path(library.name), shipped.read_text())]
            del absent[library.name]
    documentation = {name: each.documentation for name, each in found.items()}
    return {"inputs": _times(list(map(str, inputs))), "absent": absent, "documentation": documentation}


def _extract_once(libraries: list[Library], root: Path, folder: Path) -> dict[str, Any]:
    notes, request = folder / "notes.json", repr([root, libraries])
    try:
        recorded: dict[str, Any] = json.loads(notes.read_text())
        if recorded["request"] == request and recorded["inputs"] == _times(list(recorded["inputs"])):
            return recorded
    except (OSError, ValueError, KeyError):
        pass
    learned = {"request": request, **_extract(libraries, root, folder)}
    write_if_changed(notes, json.dumps(learned))
    return learned


def choose(libraries: list[Library], rocm: str | Path | None, folder: Path, report: Callable[[str], None]) -> Source:
    """`rocm` is as `headers.chosen` takes it. Descriptions read from headers are cached in `folder`."""
    root = headers.chosen(rocm)
    if root is None:
        source = Source({each.name: each for each in libraries}, generations.shipped(), {})
    else:
        learned = _extract_once(libraries, root, folder)
        absent = learned["absent"]
        for name, reason in absent.items():
            report(_LEFT_OUT.format(name, reason))
        present = {
            each.name: dataclasses.replace(each, depends=[name for name in each.depends if name not in absent])
            for each in libraries
            if each.name not in absent
        }
        source = Source(present, storage.Store(folder), learned["documentation"])
    origin = f"the headers in {root}" if root else "the committed descriptions"
    report(f"Generating from {origin} (HIP {source.store['hip'].version}): {', '.join(source.libraries)}")
    return source
