"""How the ranks that were given one unique id find each other.

Each tells the process that made the id where it is, and that process answers with the whole roster. Only this uses
MPI_COMM_WORLD: from then on the ranks have an MPI communicator of their own.
"""

from __future__ import annotations

import secrets
import struct
import threading
from dataclasses import dataclass, field
from typing import Any

from hip.backends._bridge.errors import Invalid
from hip.backends.cpu.rccl.transport import Network, Unreachable, has_mpi, mpi, wait_for

_MAGIC = b"hip-cpu1"
_ID = struct.Struct("8s8s16sq")  # the magic, the maker's own token, the meeting's token, the maker's MPI rank
_THIS_PROCESS = secrets.token_bytes(8)
_TAG = 32767  # the largest that every MPI has


@dataclass
class _Meeting:
    arrivals: list[tuple[int, int, int]] = field(default_factory=list)  # rank, size and process; at the maker's only
    roster: list[tuple[int, int, int]] | None = None
    waiting: int = 0  # of this process's ranks
    network: Network | None = None
    connecting: threading.Lock = field(default_factory=threading.Lock)


_meetings: dict[bytes, _Meeting] = {}
_lock = threading.Lock()


def _own_process() -> int:
    return int(mpi().COMM_WORLD.rank) if has_mpi() else 0


def unique_id() -> bytes:
    return _ID.pack(_MAGIC, _THIS_PROCESS, secrets.token_bytes(16), _own_process())


def _arrive(token: bytes, arrival: tuple[int, int, int]) -> None:
    meeting = _meetings.setdefault(token, _Meeting())
    meeting.arrivals.append(arrival)
    ranks, sizes, processes = zip(*meeting.arrivals, strict=True)
    if len(ranks) >= sizes[0] or len(set(sizes)) > 1 or len(set(ranks)) < len(ranks):
        meeting.roster = sorted(meeting.arrivals)
        for process in set(processes) - {_own_process()}:
            mpi().COMM_WORLD.send((token, meeting.roster), process, _TAG)


def _receive() -> None:
    while has_mpi() and (arrived := mpi().COMM_WORLD.improbe(tag=_TAG)):
        token, news = arrived.recv()
        if isinstance(news, list):
            _meetings.setdefault(token, _Meeting()).roster = news
        else:
            _arrive(token, news)


def _connect(token: bytes, roster: list[tuple[int, int, int]]) -> Network:
    if [(rank, size) for rank, size, _ in roster] != [(rank, len(roster)) for rank in range(len(roster))]:
        raise Invalid("the callers that share commId disagree on nranks, or two have the same rank")
    members = sorted({process for _, _, process in roster})
    link: Any = None
    if len(members) > 1:
        world = mpi().COMM_WORLD
        link = world.Create_group(world.group.Incl(members), int.from_bytes(token, "little") % _TAG)
    return Network([members.index(process) for _, _, process in roster], members.index(_own_process()), link)


class Arrival:
    """Arriving never blocks, so one thread can arrive for several ranks before it waits."""

    def __init__(self, identifier: bytes, size: int, rank: int) -> None:
        magic, maker, self.token, process = _ID.unpack_from(identifier)
        if magic != _MAGIC:
            raise Invalid("commId does not come from this back end's ncclGetUniqueId")
        is_own = maker == _THIS_PROCESS and process == _own_process()
        if not is_own and (not has_mpi() or process == _own_process() or not 0 <= process < mpi().COMM_WORLD.size):
            raise Unreachable("commId comes from another process: on the CPU, start all ranks with one mpiexec")
        with _lock:
            self._meeting = _meetings.setdefault(self.token, _Meeting())
            self._meeting.waiting += 1
            if is_own:
                _arrive(self.token, (rank, size, process))
            else:
                mpi().COMM_WORLD.send((self.token, (rank, size, _own_process())), process, _TAG)

    def _poll(self) -> list[tuple[int, int, int]] | None:
        with _lock:
            if not self._meeting.roster:
                _receive()
            return self._meeting.roster

    def wait(self) -> Network:
        meeting = self._meeting
        try:
            roster = wait_for("the other ranks to join", self._poll)
            with meeting.connecting:
                meeting.network = meeting.network or _connect(self.token, roster)
            return meeting.network
        finally:
            with _lock:
                meeting.waiting -= 1
                if not meeting.waiting:
                    del _meetings[self.token]
