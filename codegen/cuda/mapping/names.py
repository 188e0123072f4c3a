"""The HIP name that corresponds to each CUDA name."""

from __future__ import annotations

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from codegen import cuda
from codegen.description import catalogue

_VENDOR = re.compile(r"^(cuda|cu|hip)")


@cache
def corrections() -> dict[str, Any]:
    return catalogue.read_toml(Path(__file__).with_name("corrections.toml"))


@cache
def hip_names() -> dict[str, str]:
    """hipify-perl's pairs, corrected. They cover functions, types, enum members and constants."""
    return {**json.loads((cuda.DESCRIPTIONS / cuda.NAME_PAIRS).read_text())["names"], **corrections()["names"]}


def plain(name: str) -> str:
    """A name or a field's path, normalised so that HIP's and CUDA's spellings compare equal."""
    return _VENDOR.sub("", re.sub(r"[_.]", "", name).lower())
