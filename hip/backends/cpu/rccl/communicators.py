"""The library, and making, querying and ending communicators."""

from __future__ import annotations

import atexit
import ctypes
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from hip.backends._bridge.abi import Pointer
from hip.backends._bridge.errors import Failed, Invalid, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu import services, streams
from hip.backends.cpu.rccl import groups, meeting
from hip.backends.cpu.rccl.transport import Misuse, Network, Unreachable, wait_for

T = TypeVar("T")
library = Library(
    "rccl",
    "ncclSuccess",
    {
        Invalid: "ncclInvalidArgument",
        Misuse: "ncclInvalidUsage",
        Unsupported: "ncclInvalidUsage",
        Failed: "ncclUnhandledCudaError",
        Unreachable: "ncclSystemError",
        MemoryError: "ncclSystemError",
        Exception: "ncclInternalError",
    },
)
_CONSTANTS = library.abi.constants
_ID_BYTES = _CONSTANTS["NCCL_UNIQUE_ID_BYTES"]
_MEANINGS = {
    "ncclSuccess": "no error",
    "ncclUnhandledCudaError": "a call to the HIP runtime failed",
    "ncclSystemError": "a peer or a system resource could not be reached",
    "ncclInternalError": "internal error",
    "ncclInvalidArgument": "invalid argument",
    "ncclInvalidUsage": "invalid usage",
    "ncclRemoteError": "a remote process failed",
    "ncclInProgress": "the operation is in progress",
}


class Aborted(Exception):
    pass


class Communicator:
    network: Network
    rank: int

    def __init__(self, device: int) -> None:
        self.device = device
        self.status = "ncclSuccess"  # of the queued work
        self.failure = ""  # why it has that status
        self.is_aborted = False
        self.premultipliers: dict[str, Any] = {}
        _alive.add(self)

    def join(self, identifier: bytes, size: int, rank: int) -> groups.Steps:
        arrival = meeting.Arrival(identifier, size, rank)
        yield arrival.token
        self.network, self.rank = arrival.wait(), rank
        # Not at ncclCommDestroy: queued work may outlast that.
        weakref.finalize(self, self.network.leave).atexit = False

    def wait_for(self, what: str, poll: Callable[[], T | None]) -> T:
        def unless_aborted() -> T | None:
            if (found := poll()) is None and self.is_aborted:
                raise Aborted
            return found

        return wait_for(what, unless_aborted)

    def send(self, channel: str, target: int, message: Any) -> None:
        self.network.send(channel, self.rank, target, message)

    def receive(self, channel: str, source: int) -> Any:
        return self.wait_for(f"rank {source}", lambda: self.network.poll(channel, source, self.rank))

    def finish_sending(self) -> None:
        self.wait_for("a peer to receive", lambda: self.network.all_sent() or None)


_alive: weakref.WeakSet[Communicator] = weakref.WeakSet()
_communicators = Handles[Communicator]("communicator")


@atexit.register
def _abort_all() -> None:
    """Work that waits for a peer must not keep the process from ending."""
    for communicator in list(_alive):
        communicator.is_aborted = True


def ready(handle: Pointer) -> Communicator:
    communicator = _communicators[handle]
    if not hasattr(communicator, "network"):
        raise Misuse(f"{handle.name} is not initialised until its group has ended without error")
    return communicator


def in_range(name: str, value: int, size: int) -> int:
    if not 0 <= value < size:
        raise Invalid(f"{name} is {value}; it must be from 0 to {size - 1}")
    return value


@library.function("ncclGetUniqueId")
def get_unique_id(result: Pointer) -> None:
    result.write(meeting.unique_id().ljust(_ID_BYTES, b"\0"))


@library.function("ncclCommInitRank(Config)?")
def init_rank(result: Pointer, size: int, identifier: bytes, rank: int, _config: Pointer | None = None) -> None:
    """The handle is given at once, as within a group `result` may be gone by the end."""
    in_range("rank", rank, size)
    result.required()
    communicator = Communicator(services.current_device())
    groups.on_host(communicator.join(identifier, size, rank))
    _communicators.create(result, communicator)


@library.function("ncclCommInitAll")
def init_all(results: Pointer, size: int, device_list: Pointer) -> None:
    available = ctypes.c_int()
    streams.runtime("hipGetDeviceCount", ctypes.addressof(available))
    if not 1 <= size <= available.value:
        raise Invalid(f"ndev is {size}; it must be from 1 to the number of devices, {available.value}")
    devices = [
        in_range("a device", each, available.value)
        for each in (device_list.items(size) if device_list else range(size))
    ]
    if len(set(devices)) < size:
        raise Misuse("devlist names a device twice")
    members, identifier = list(map(Communicator, devices)), meeting.unique_id()
    results.required().store(*map(_communicators.add, members))
    groups.on_host(*(member.join(identifier, size, rank) for rank, member in enumerate(members)))


@library.function("ncclCommSplit")
def split(handle: Pointer, color: int, key: int, result: Pointer, _config: Pointer) -> None:
    parent, takes_part = ready(handle), color != _CONSTANTS["NCCL_SPLIT_NOCOLOR"]
    child, ranks = Communicator(parent.device), range(parent.network.size)
    result.required()

    def steps() -> groups.Steps:
        offer = color, key, parent.rank, meeting.unique_id()
        for rank in ranks:
            parent.send("split", rank, offer)
        yield b""
        peers = sorted(each for each in [parent.receive("split", rank) for rank in ranks] if each[0] == color)
        parent.finish_sending()
        if takes_part:
            yield from child.join(peers[0][-1], len(peers), peers.index(offer))

    groups.on_host(steps())
    result.store(_communicators.add(child) if takes_part else 0)


@library.family("ncclComm(Destroy|Abort)")
def destroy(call: Call) -> None:
    if handle := call.arguments["comm"]:
        _communicators.destroy(handle).is_aborted = call.match[1] == "Abort"


@library.function("ncclCommFinalize")
def finalize(handle: Pointer) -> None:
    ready(handle).finish_sending()


@library.family("ncclComm(Count|CuDevice|UserRank|GetAsyncError)")
def query(call: Call) -> None:
    handle, result = call.arguments.values()
    own = ready(handle)
    answers = {"Count": own.network.size, "CuDevice": own.device, "UserRank": own.rank, "GetAsyncError": own.status}
    result.store(answers[call.match[1]])


@library.function("ncclCommRegister")
def register(handle: Pointer, buffer: Pointer, _size: int, registration: Pointer) -> None:
    """Only a hint for a faster path, which there is not."""
    ready(handle)
    registration.store(buffer)


@library.function("ncclCommDeregister")
def deregister(handle: Pointer, _registration: Pointer) -> None:
    ready(handle)


@library.function("ncclMemAlloc")
def allocate(result: Pointer, size: int) -> None:
    streams.runtime("hipMalloc", result, size)


@library.function("ncclMemFree")
def free(pointer: Pointer) -> None:
    streams.runtime("hipFree", pointer)


@library.function("ncclGetVersion")
def get_version(version: Pointer) -> None:
    version.store(_CONSTANTS["NCCL_VERSION_CODE"])


@library.function("ncclGetErrorString")
def error_string(status: str) -> str:
    return _MEANINGS.get(status, "unknown result code")


@library.function("ncclGetLastError")
def last_error(handle: Pointer) -> str:
    """Ranks fail on their own threads and in any order, so one that has failed gives its own message."""
    communicator = _communicators.get(handle)
    if communicator and communicator.failure:
        return communicator.failure
    return library.last_error


library.function("ncclGroupStart")(groups.start)
library.function("ncclGroupEnd")(groups.end)
