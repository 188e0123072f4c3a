"""hipDNN's errors as the exceptions that cuDNN's frontend raises."""

from __future__ import annotations

from hip import dnn
from hip.dnn import ErrorCode, descriptors


class cudnnGraphNotSupportedError(RuntimeError):
    """The graph is valid, and no engine can run it."""


_CLASSES: dict[ErrorCode, type[Exception]] = {
    ErrorCode.ATTRIBUTE_NOT_SET: ValueError,
    ErrorCode.SHAPE_DEDUCTION_FAILED: ValueError,
    ErrorCode.INVALID_TENSOR_NAME: ValueError,
    ErrorCode.INVALID_VARIANT_PACK: ValueError,
    ErrorCode.GRAPH_NOT_SUPPORTED: cudnnGraphNotSupportedError,
    ErrorCode.GRAPH_EXECUTION_PLAN_CREATION_FAILED: cudnnGraphNotSupportedError,
    ErrorCode.HEURISTIC_QUERY_FAILED: cudnnGraphNotSupportedError,
    ErrorCode.UNSUPPORTED_GRAPH_FORMAT: cudnnGraphNotSupportedError,
}


def check(outcome: dnn.Error) -> None:
    if outcome.is_bad():
        raise _CLASSES.get(outcome.code, RuntimeError)(outcome.err_msg)


def get_last_error_string() -> str:
    """The library's last message on this thread; empty if there is none, or no library."""
    try:
        return descriptors.last_error()
    except RuntimeError:
        return ""
