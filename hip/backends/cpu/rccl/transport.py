"""Messages between ranks: through queues within a process, and through MPI between processes."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from hip.backends._bridge.errors import Failed, Invalid, Refused

T = TypeVar("T")
TIMEOUT = "HIP_PYTHON_CPU_RCCL_TIMEOUT"
_LAUNCHERS = ("PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK")


class Misuse(Refused):
    pass


class Unreachable(Failed):
    """A peer did not answer in time, or cannot be reached at all."""


def _patience() -> float:
    try:
        return float(os.environ.get(TIMEOUT, 300))
    except ValueError:
        raise Invalid(f"{TIMEOUT} must be a number of seconds") from None


def wait_for(what: str, poll: Callable[[], T | None]) -> T:
    """Polls, as a blocking MPI call could not be timed out or aborted, and would spin on a core."""
    deadline, pause = time.monotonic() + _patience(), 1e-5
    while (found := poll()) is None:
        if time.monotonic() > deadline:
            raise Unreachable(f"timed out waiting for {what}; {TIMEOUT} sets the limit in seconds")
        time.sleep(pause := min(2 * pause, 2e-3))
    return found


def has_mpi() -> bool:
    """Importing mpi4py starts MPI, which a lone process has no need of."""
    return "mpi4py.MPI" in sys.modules or any(name in os.environ for name in _LAUNCHERS)


@cache
def mpi() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise Unreachable(f"ranks in several processes need mpi4py, which the extra [mpi] installs: {error}") from None
    if not MPI.Is_initialized() or MPI.Query_thread() != MPI.THREAD_MULTIPLE:
        raise Unreachable("MPI must be initialised with MPI_THREAD_MULTIPLE, as mpi4py does by default")
    return MPI


class Network:
    """One process's end of a communicator. Messages from one rank to another keep their order within a channel."""

    def __init__(self, processes: list[int], own: int, link: Any) -> None:
        """`processes` has each rank's process, as the MPI communicator `link` numbers them; `own` is this one."""
        self.size = len(processes)
        self._processes, self._own, self._link = processes, own, link
        self._queues: defaultdict[tuple[str, int, int], deque[Any]] = defaultdict(deque)
        self._unfinished: list[Any] = []
        self._users = processes.count(own)
        self._lock = threading.RLock()  # the garbage collector may call `leave` at any time

    def send(self, channel: str, source: int, target: int, message: Any) -> None:
        """Never blocks."""
        with self._lock:
            if self._processes[target] == self._own:
                self._queues[channel, source, target].append(message)
            else:
                self._unfinished.append(self._link.isend(((channel, source, target), message), self._processes[target]))

    def _progress(self) -> None:
        while self._link and (arrived := self._link.improbe()):
            route, message = arrived.recv()
            self._queues[route].append(message)
        self._unfinished = [request for request in self._unfinished if not request.Test()]

    def poll(self, channel: str, source: int, target: int) -> Any:
        """The next message; None if there is none yet."""
        with self._lock:
            self._progress()
            queue = self._queues[channel, source, target]
            return queue.popleft() if queue else None

    def all_sent(self) -> bool:
        with self._lock:
            self._progress()
            return not self._unfinished

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and self._link and not self._unfinished and not mpi().Is_finalized():
                self._link.Free()
                self._link = None
