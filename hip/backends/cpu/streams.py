"""Library work on the runtime's streams."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from hip.backends._bridge import abi
from hip.backends._bridge.errors import Failed, Invalid, Refused, log
from hip.backends._bridge.library import current
from hip.backends.cpu import services, shared_library

_HIP = abi.load("hip")


def _succeed(what: str, status: int) -> None:
    if status:
        name = _HIP.member("hipError_t", status)
        raise (Invalid if name == "hipErrorInvalidValue" else Failed)(f"{what} gave {name}")


@cache
def _function(symbol: str) -> Any:
    return _HIP.prototype(symbol)((symbol, shared_library.library))


def runtime(symbol: str, *arguments: int | str) -> None:
    """Calls a function of the runtime, given numbers, addresses and enum members' names."""
    _succeed(symbol, _function(symbol)(*(_HIP.values[each] if isinstance(each, str) else each for each in arguments)))


def submit(stream: int, work: Callable[[], None]) -> None:
    """Queues `work`. What it refuses when it runs, a GPU would have faulted on, and so the stream does."""
    symbol = current.symbol

    def run() -> int:
        try:
            with np.errstate(all="ignore"):
                work()
        except Refused as error:
            log.warning("%s: %s", symbol, error)
            return _HIP.values["hipErrorIllegalAddress" if isinstance(error, Invalid) else "hipErrorLaunchFailure"]
        return 0

    _succeed("queueing the work", services.enqueue(stream, run))


def run_now(stream: int, work: Callable[[], None]) -> None:
    """For work whose results go to the caller's own memory: it waits for the stream, so it cannot be captured."""
    _succeed("waiting for the stream", services.synchronize(stream))
    with np.errstate(all="ignore"):
        work()
