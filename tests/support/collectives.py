"""RCCL's calls against NumPy, for the ranks that this process has of a communicator."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hip import check, hip, rccl
from tests.support.operands import Stored

OPERATORS = {"Sum": np.sum, "Prod": np.prod, "Max": np.max, "Min": np.min, "Avg": np.mean}
TYPES = ["int8", "uint8", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"]
MOVES = ["Broadcast", "Bcast", "AllGather", "Gather", "Scatter", "AllToAll", "AllToAllv", "Ring"]
REDUCTIONS = ["AllReduce", "Reduce", "ReduceScatter"]


class Member(NamedTuple):
    communicator: object
    rank: int
    size: int
    device: int


def mpiexec(processes):
    """Starts Python. The launcher in its environment goes with the library that mpi4py loads, so it comes first."""
    launcher = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"
    # Open MPI asks for this in containers, whose user is root.
    consent = ["OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"]
    return ["env", *consent, launcher, "-n", str(processes), sys.executable]


def member(communicator):
    queries = rccl.ncclCommUserRank, rccl.ncclCommCount, rccl.ncclCommCuDevice
    return Member(communicator, *(check(query(communicator)) for query in queries))


def all_devices():
    return list(map(member, check(rccl.ncclCommInitAll(check(hip.hipGetDeviceCount()), None))))


def _start(name, own, data, sent, received, operator):
    """Makes the call, and returns what it is to leave at the start of `received`. `data[a, b]` goes from a to b."""
    (size, _, count), rank, root = data.shape, own.rank, own.size - 1
    kind, where = getattr(rccl, f"nccl{data.dtype.name.capitalize()}"), (own.communicator, None)
    if name == "Ring":
        check(rccl.ncclRecv(received, count, kind, (rank - 1) % size, *where))
        check(rccl.ncclSend(sent, count, kind, (rank + 1) % size, *where))
        return data[rank - 1, 0]
    if name == "Bcast":
        check(rccl.ncclBcast(sent if rank == root else received, count, kind, root, *where))
        return [] if rank == root else data[root, 0]
    if name == "AllToAllv":
        lengths = np.minimum(1 + np.add.outer(np.arange(size), 2 * np.arange(size)), count).astype(np.uint64)
        incoming = lengths[:, rank].copy()
        sending = sent, lengths[rank], np.arange(size, dtype=np.uint64) * count
        check(rccl.ncclAllToAllv(*sending, received, incoming, incoming.cumsum() - incoming, kind, *where))
        return np.concatenate([data[source, rank, :length] for source, length in enumerate(incoming)])
    combined = OPERATORS[operator](data, axis=0)
    options, expected = {
        "Broadcast": ([root], data[root, 0]),
        "AllGather": ([], data[:, 0]),
        "Gather": ([root], data[:, 0] if rank == root else []),
        "Scatter": ([root], data[root, rank]),
        "AllToAll": ([], data[:, rank]),
        "AllReduce": ([], combined[0]),
        "Reduce": ([root], combined[0] if rank == root else []),
        "ReduceScatter": ([], combined[rank]),
    }[name]
    options = [getattr(rccl, f"nccl{operator}")] * (name in REDUCTIONS) + options
    check(getattr(rccl, f"nccl{name}")(sent, received, count, kind, *options, *where))
    return np.ravel(expected)


def check_collective(members, name, dtype="float32", operator="Sum", count=37):
    size = members[0].size
    data = np.random.default_rng(count).integers(0 if "u" in dtype else -3, 4, (size, size, count)).astype(dtype)
    buffers = []
    for own in members:
        check(hip.hipSetDevice(own.device))
        buffers.append((Stored(data[own.rank], "C"), Stored(np.full(size * count + 1, 99, dtype), "C")))
    check(rccl.ncclGroupStart())
    try:
        answers = [_start(name, own, data, *pair, operator) for own, pair in zip(members, buffers, strict=True)]
    finally:
        check(rccl.ncclGroupEnd())
    for own, (sent, received), answer in zip(members, buffers, answers, strict=True):
        check(hip.hipSetDevice(own.device))
        expected = np.full(size * count + 1, 99, dtype)
        expected[: len(answer)] = answer
        np.testing.assert_allclose(received.get(), expected, rtol=1e-3, err_msg=f"{name} at rank {own.rank}")
        check(hip.hipFree(sent.memory))
        check(hip.hipFree(received.memory))
    check(hip.hipSetDevice(members[0].device))
