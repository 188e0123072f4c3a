"""Collectives and point-to-point calls. Each is one exchange: every rank sends its parts, then combines what comes."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from hip.backends._bridge.abi import DType, Pointer, known, number_type
from hip.backends._bridge.errors import Invalid, Refused
from hip.backends._bridge.library import Call
from hip.backends.cpu import memory, services
from hip.backends.cpu.memory import Array, Region
from hip.backends.cpu.rccl import groups
from hip.backends.cpu.rccl.communicators import Aborted, in_range, library, ready
from hip.backends.cpu.rccl.transport import Misuse

_SMALL_FLOATS = {"float8e4m3": "float8_e4m3fn", "float8e5m2": "float8_e5m2"}
_OPERATORS: dict[str, np.ufunc] = {
    "ncclSum": np.add, "ncclAvg": np.add, "ncclProd": np.multiply, "ncclMax": np.maximum, "ncclMin": np.minimum,
}  # fmt: skip
_user_operators = itertools.count(library.abi.values["ncclNumOps"] + 1)


def _dtype(member: str) -> DType:
    if known("datatype", member) == "ncclNumTypes":
        raise Invalid(f"datatype is {member}")
    name = member.removeprefix("nccl").lower()
    return number_type(_SMALL_FLOATS.get(name, name))


def _precise(array: Array) -> Array:
    return array.astype(np.float32) if array.itemsize < 4 and array.dtype.kind not in "iu" else array


class Exchange:
    """One rank's part in one call."""

    def __init__(self, call: Call, channel: str) -> None:
        self._arguments, self._channel = call.arguments, channel
        self.communicator = ready(call.arguments["comm"])
        self.rank, self.everyone = self.communicator.rank, range(self.communicator.network.size)
        self.dtype = _dtype(call.arguments["datatype"])
        if services.stream_device(call.arguments["stream"]) is None:
            raise Invalid("stream is not a live stream")
        # What the ranks must agree on, besides the sizes.
        name = call.match.string.replace("Bcast", "Broadcast")
        keys = ["datatype", "root"]
        if call.arguments.get("op") in _OPERATORS:
            keys.append("op")
        agreed = [f"{key} {call.arguments[key]}" for key in keys if key in call.arguments]
        self._label = ", ".join([name, *agreed]) if channel == "collective" else "ncclSend"

    def peer(self, name: str) -> int:
        return in_range(name, self._arguments[name], len(self.everyone))

    def part(self, name: str, count: int, start: int = 0) -> Region:
        pointer = self._arguments[name if name in self._arguments else "buff"]
        whole = memory.vector(pointer, count and start + count, self.dtype)
        return replace(whole, address=pointer + start * self.dtype.itemsize, shape=(count,))

    def same(self, name: str, count: int, ranks: range | list[int]) -> dict[int, Region]:
        return dict.fromkeys(ranks, self.part(name, count)) if ranks else {}

    def each_its_own(self, name: str, count: int) -> dict[int, Region]:
        return {rank: self.part(name, count, rank * count) for rank in self.everyone}

    def move(self, outgoing: dict[int, Region], incoming: dict[int, Region]) -> None:
        def store(parts: list[Array]) -> None:
            for region, part in zip(incoming.values(), parts, strict=True):
                region.view()[:] = part

        self._queue(outgoing, incoming, store)

    def reduce(self, outgoing: dict[int, Region], result: Region | None) -> None:
        """Combines in the order of the ranks, so that all get the same bits."""
        name, size = self._arguments["op"], len(self.everyone)
        factor = self.communicator.premultipliers.get(name)
        if name not in _OPERATORS and (factor is None or factor.dtype != self.dtype):
            raise Invalid(f"op is {name}: neither built in, nor made for this communicator and datatype")

        def store(parts: list[Array]) -> None:
            if result:
                total = reduce(_OPERATORS.get(name, np.add), map(_precise, parts))
                if name == "ncclAvg":  # integers round towards zero
                    total = (total - np.fmod(total, size)) // size if self.dtype.kind in "iu" else total / size
                result.view()[:] = total

        self._queue(outgoing, dict.fromkeys(self.everyone, result) if result else {}, store, factor)

    def _receive(self, source: int, region: Region) -> Array:
        label, data = self.communicator.receive(self._channel, source)
        size = region.shape[0] * self.dtype.itemsize
        if (label, len(data)) != (self._label, size):
            raise Misuse(
                f"rank {source} sent {len(data)} bytes by {label}; rank {self.rank} expects {size} by {self._label}"
            )
        return np.frombuffer(data, self.dtype)

    def _queue(
        self,
        outgoing: dict[int, Region],
        incoming: dict[int, Region],
        store: Callable[[list[Array]], None],
        factor: Region | Array | None = None,
    ) -> None:
        communicator = self.communicator

        def contents(region: Region) -> bytes:
            return (region.view() if factor is None else region.view() * memory.value(factor)).tobytes()

        def steps() -> groups.Steps:
            try:
                messages = {region: (self._label, contents(region)) for region in set(outgoing.values())}
                for target, region in outgoing.items():
                    communicator.send(self._channel, target, messages[region])
                yield b""
                store([self._receive(source, region) for source, region in incoming.items()])
                yield b""
                communicator.finish_sending()
            except Aborted:
                pass
            except Refused as error:
                communicator.failure = library.last_error = str(error)
                communicator.status = library.status(error)
                raise

        groups.on_stream(communicator.device, self._arguments["stream"], steps)


def _collective(name: str) -> Callable[[Callable[[Exchange, Any], None]], Callable[[Call], None]]:
    """Exports a function of an exchange and its count."""

    def register(function: Callable[[Exchange, Any], None]) -> Callable[[Call], None]:
        def entry(call: Call) -> None:
            count = next(value for key, value in call.arguments.items() if key.endswith("count"))
            function(Exchange(call, "point" if "peer" in call.arguments else "collective"), count)

        return library.family(name)(entry)

    return register


@_collective("ncclBroadcast|ncclBcast")
def broadcast(call: Exchange, count: int) -> None:
    root = call.peer("root")
    call.move(
        call.same("sendbuff", count, call.everyone if call.rank == root else []), call.same("recvbuff", count, [root])
    )


@_collective("ncclReduce")
def reduce_to_root(call: Exchange, count: int) -> None:
    root = call.peer("root")
    call.reduce(call.same("sendbuff", count, [root]), call.part("recvbuff", count) if call.rank == root else None)


@_collective("ncclAllReduce")
def all_reduce(call: Exchange, count: int) -> None:
    call.reduce(call.same("sendbuff", count, call.everyone), call.part("recvbuff", count))


@_collective("ncclReduceScatter")
def reduce_scatter(call: Exchange, count: int) -> None:
    call.reduce(call.each_its_own("sendbuff", count), call.part("recvbuff", count))


@_collective("ncclAllGather")
def all_gather(call: Exchange, count: int) -> None:
    call.move(call.same("sendbuff", count, call.everyone), call.each_its_own("recvbuff", count))


@_collective("ncclGather")
def gather(call: Exchange, count: int) -> None:
    root = call.peer("root")
    call.move(call.same("sendbuff", count, [root]), call.each_its_own("recvbuff", count) if call.rank == root else {})


@_collective("ncclScatter")
def scatter(call: Exchange, count: int) -> None:
    root = call.peer("root")
    call.move(call.each_its_own("sendbuff", count) if call.rank == root else {}, call.same("recvbuff", count, [root]))


@_collective("ncclAllToAll")
def all_to_all(call: Exchange, count: int) -> None:
    call.move(call.each_its_own("sendbuff", count), call.each_its_own("recvbuff", count))


@_collective("ncclSend")
def send(call: Exchange, count: int) -> None:
    call.move(call.same("sendbuff", count, [call.peer("peer")]), {})


@_collective("ncclRecv")
def receive(call: Exchange, count: int) -> None:
    call.move({}, call.same("recvbuff", count, [call.peer("peer")]))


@library.family("ncclAllToAllv")
def all_to_all_of_any_sizes(call: Call) -> None:
    exchange = Exchange(call, "collective")

    def parts(buffer: str, *tables: str) -> dict[int, Region]:
        counts, starts = (call.arguments[name].items(len(exchange.everyone)) for name in tables)
        return {rank: exchange.part(buffer, counts[rank], starts[rank]) for rank in exchange.everyone}

    exchange.move(parts("sendbuff", "sendcounts", "sdispls"), parts("recvbuff", "recvcounts", "rdispls"))


@library.function("ncclRedOpCreatePreMulSum")
def create_operator(result: Pointer, scalar: Pointer, datatype: str, residence: str, handle: Pointer) -> None:
    factor = memory.scalar(scalar, _dtype(datatype), known("residence", residence) == "ncclScalarHostImmediate")
    communicator, number = ready(handle), next(_user_operators)
    result.store(number)
    communicator.premultipliers[str(number)] = factor


@library.function("ncclRedOpDestroy")
def destroy_operator(operator: str, handle: Pointer) -> None:
    if ready(handle).premultipliers.pop(operator, None) is None:
        raise Invalid(f"op is {operator}, which was not made for this communicator")
