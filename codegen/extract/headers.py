"""Finding a ROCm's headers. It needs no libclang, so setup.py can ask whether libclang is needed."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from codegen.description.catalogue import Library
from codegen.errors import GenerationError

VARIABLE = "HIP_PYTHON_HEADERS"
NONE = "none"  # in place of a folder: the committed descriptions, whatever is installed
_PROOF = "hip/hip_runtime_api.h"
_COMPONENTS = ("hip*", "roc*", "rccl")
_USUAL_ROOTS = ("/opt/rocm", "/usr")


class MissingHeader(GenerationError):
    """A library's header, or one that it includes, is not there."""


def include_dirs(root: Path) -> list[Path]:
    """Before ROCm 5.2 each component had a folder of its own, and some installations still do."""
    own = [folder for pattern in _COMPONENTS for folder in sorted(root.glob(f"{pattern}/include"))]
    return [folder for folder in (root / "include", *own) if folder.is_dir()]


def has_header(header: str, folders: list[Path]) -> bool:
    return any(os.path.isfile(folder / header) for folder in folders)


def _spelling(header: str, folders: list[Path]) -> str | None:
    """The old layout has `hipblas.h` for `hipblas/hipblas.h`; HIP's own headers have always been in `hip/`."""
    spellings = [header] if header.startswith("hip/") else [header, PurePosixPath(header).name]
    return next((each for each in spellings if has_header(each, folders)), None)


def of_library(library: Library, folders: list[Path]) -> list[str]:
    """What to include for `library`, as `folders` spell it."""
    found = {header: _spelling(header, folders) for header in library.headers + library.optional_headers}
    for header in library.headers:
        if not found[header]:
            raise MissingHeader(f"{header} is not under {os.path.commonpath(folders) if folders else 'any folder'}")
    return [spelling for spelling in found.values() if spelling]


def is_rocm(root: Path) -> bool:
    return os.path.isdir(root) and has_header(_PROOF, include_dirs(root))


def checked(folder: str | Path) -> Path:
    """`folder` as an absolute path, if it is a ROCm's."""
    root = Path(os.path.abspath(os.path.expanduser(folder)))
    if str(root).encode(errors="replace").decode() != str(root):
        raise GenerationError(f"{str(root)!r} is not UTF-8, which libclang needs: name a link to it instead")
    if is_rocm(root):
        return root
    problem = f"it has no include/{_PROOF}" if os.path.isdir(root) else "there is no such folder"
    above = next((parent for parent in list(root.parents)[:2] if root.is_dir() and is_rocm(parent)), None)
    advice = f"did you mean {str(above)!r}?" if above else "name the folder that holds include/, such as /opt/rocm"
    raise GenerationError(f"{str(root)!r} is not a ROCm: {problem}; {advice}")


def chosen(asked: str | Path | None = None) -> Path | None:
    """The ROCm to build from: the one asked for, else an installed one. None for the committed descriptions."""
    asked = asked or os.environ.get(VARIABLE)
    if asked:
        return None if asked == NONE else checked(asked)
    named = [os.environ.get(name) for name in ("ROCM_PATH", "ROCM_HOME", "HIP_PATH")]
    return next((checked(root) for root in (*named, *_USUAL_ROOTS) if root and is_rocm(Path(root))), None)
