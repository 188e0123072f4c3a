"""A call in which ROCm reads through the handle of the default stream, which points to nothing."""

from __future__ import annotations

from typing import Any

from hip import chip, hip
from hip._adapters import Call, Result
from hip._loader import selection
from hip._runtime import core

_NULL_AND_LEGACY = (0, 1)


def update_capture_dependencies(call: Call, **given: Any) -> Result:
    """The default stream is never captured, so this returns what ROCm does for any other stream that is not."""
    stream = given["stream"]
    is_default = isinstance(stream, core.Pointer | int | None) and int(stream or 0) in _NULL_AND_LEGACY
    if is_default and selection.backend() is None and chip._library.override() is None:
        return (hip.hipErrorIllegalState,)
    return call(**given)
