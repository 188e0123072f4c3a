"""Describing CUDA's headers, and reading from hipify-perl which CUDA name corresponds to which HIP name."""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable
from pathlib import Path

from codegen import cuda
from codegen.description import catalogue, model, storage
from codegen.errors import GenerationError
from codegen.extract.library import extract_all

_TABLES = re.compile(r"^sub (?:simple|experimental)Substitutions \{$(.*?)^\}", re.M | re.S)
_PAIR = re.compile(r'subst\("(\w+)", "(\w+)"')


def _declared(descriptions: Iterable[model.Description]) -> set[str]:
    names: set[str] = set()
    for description in descriptions:
        names.update(each.name for each in description.declarations if not isinstance(each, model.Skipped))
        names.update(description.members)
    return names


def _hipify_pairs(hipify: Path) -> dict[str, str]:
    try:
        tables = _TABLES.findall(hipify.read_text(errors="replace"))
    except OSError as error:
        raise GenerationError(f"cannot read hipify-perl: {error}") from None
    if not tables:
        raise GenerationError(f"{hipify} has none of hipify-perl's substitution tables")
    return dict(_PAIR.findall("".join(tables)))


def extract_cuda(include_dirs: list[Path], hipify: Path) -> dict[str, str]:
    """The text of each file of `codegen/cuda/api`."""
    pairs = _hipify_pairs(hipify)
    described = list(extract_all(list(catalogue.load(cuda.CATALOGUE).values()), include_dirs))
    files = {}
    for description in described:
        kept = tuple(each for each in description.declarations if not isinstance(each, model.Skipped))
        files[f"{description.library}.json"] = storage.dumps(dataclasses.replace(description, declarations=kept))
    rocm = storage.Store()
    cuda_names, hip_names = _declared(described), _declared(rocm[name] for name in catalogue.load())
    known = {ours: theirs for ours, theirs in sorted(pairs.items()) if ours in cuda_names and theirs in hip_names}
    files[cuda.NAME_PAIRS] = json.dumps({"format": storage.FORMAT, "names": known}, indent=0) + "\n"
    return files
