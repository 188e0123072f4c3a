"""More ranks than the tests' own process has devices."""

import sys
from pathlib import Path

import pytest

from tests.support.collectives import mpiexec
from tests.support.processes import python, run

BEHAVIOUR = Path(__file__).parents[3] / "behaviour" / "libraries" / "test_rccl.py"
PRELUDE = """
    import numpy as np
    from hip import check, hip, rccl
    from tests.support.collectives import *
    from tests.support.operands import Stored
"""


def lines(program, devices=2, **options):
    return python(PRELUDE + program, HIP_PYTHON_BACKEND="cpu", HIP_PYTHON_CPU_DEVICES=devices, **options)


def test_three_devices_of_one_process():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", BEHAVIOUR]
    assert " passed" in run(command, HIP_PYTHON_BACKEND="cpu", HIP_PYTHON_CPU_DEVICES=3).stdout


@pytest.mark.parametrize(("processes", "devices"), [(3, 1), (2, 2)])
def test_across_processes(processes, devices):
    """Ranks run against MPI's order, the last process makes the id, and the program's own messages get through."""
    program = """
    from mpi4py import MPI
    world, devices = MPI.COMM_WORLD, check(hip.hipGetDeviceCount())
    size, identifier = world.size * devices, world.bcast(check(rccl.ncclGetUniqueId()), world.size - 1)
    check(rccl.ncclGroupStart())
    made = []
    for device in range(devices):
        check(hip.hipSetDevice(device))
        made.append(check(rccl.ncclCommInitRank(size, identifier, size - 1 - world.rank - device * world.size)))
    check(rccl.ncclGroupEnd())
    members = list(map(member, made))
    for name in MOVES + REDUCTIONS:
        greeting = world.irecv()
        check_collective(members, name)
        check_collective(members, name, "int64", "Min", count=50_000)
        world.send(name, (world.rank + 1) % world.size)
        assert greeting.wait() == name
    check(rccl.ncclGroupStart())
    parts = [check(rccl.ncclCommSplit(own.communicator, 0 if own.rank else -1, own.rank, None)) for own in members]
    check(rccl.ncclGroupEnd())
    if rest := [member(part) for part in parts if part]:
        check_collective(rest, "AllReduce")
    sizes = world.reduce([own.size for own in rest])
    for own in members + rest:
        check(rccl.ncclCommDestroy(own.communicator))
    if world.rank == 0:
        print(sizes)
    """
    remaining = processes * devices - 1
    assert lines(program, devices, command=mpiexec(processes)) == [str([remaining] * remaining)]


def test_processes_that_meet_their_new_communicators_in_opposite_orders():
    program = """
    from mpi4py import MPI
    world = MPI.COMM_WORLD
    identifiers = world.bcast([check(rccl.ncclGetUniqueId()) for _ in range(2)])
    order = identifiers[:: -1 if world.rank else 1]
    check(rccl.ncclGroupStart())
    made = {bytes(each): check(rccl.ncclCommInitRank(2, each, world.rank)) for each in order}
    check(rccl.ncclGroupEnd())
    for each in identifiers:
        check_collective([member(made[bytes(each)])], "AllGather")
    if world.rank == 0:
        print(len(made))
    """
    assert lines(program, command=mpiexec(2)) == ["2"]


@pytest.mark.parametrize(
    ("second", "status", "message"),
    [
        ("rccl.ncclAllReduce(x, x, 3, rccl.ncclFloat64, 0, b, None)", "ncclInvalidUsage", "sent 24 bytes"),
        ("rccl.ncclAllReduce(x, x, 4, rccl.ncclInt64, 0, b, None)", "ncclInvalidUsage", "datatype ncclInt64"),
        ("rccl.ncclAllReduce(x, x, 4, rccl.ncclFloat64, rccl.ncclMax, b, None)", "ncclInvalidUsage", "op ncclMax"),
        ("rccl.ncclSend(x, 4, rccl.ncclFloat64, 0, b, None)", "ncclSystemError", "timed out waiting for rank 1"),
    ],
)
def test_ranks_that_disagree_fail_rather_than_hang(second, status, message):
    program = f"""
    (a, b), x = (own.communicator for own in all_devices()), Stored(np.ones(4), "C")
    check(rccl.ncclAllReduce(x, x, 4, rccl.ncclFloat64, 0, a, None))
    check({second})
    print(hip.hipDeviceSynchronize()[0], check(rccl.ncclCommGetAsyncError(a)), rccl.ncclGetLastError(a)[-1], sep="\\n")
    """
    printed = lines(program, HIP_PYTHON_CPU_RCCL_TIMEOUT=0.5 if "timed" in message else 60)
    assert printed[:2] == ["hipErrorLaunchFailure", status]
    assert message in printed[2]


@pytest.mark.parametrize("ending", ["check(rccl.ncclCommAbort(a)); check(hip.hipDeviceSynchronize())", "pass"])
def test_aborting_or_exiting_ends_the_wait_for_a_peer(ending):
    program = f"""
    a, x = all_devices()[0].communicator, Stored(np.ones(4), "C")
    check(rccl.ncclRecv(x, 4, rccl.ncclFloat64, 1, a, None))
    {ending}
    print("ended")
    """
    assert lines(program, HIP_PYTHON_CPU_RCCL_TIMEOUT="inf") == ["ended"]


def test_an_interrupt_ends_the_wait_to_join():
    program = """
    import signal, time
    identifier = check(rccl.ncclGetUniqueId())
    for number in (signal.SIGALRM, signal.SIGINT):  # a background job starts with SIGINT ignored
        signal.signal(number, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        rccl.ncclCommInitRank(2, identifier, 0)
        for _ in range(6000):
            time.sleep(0.01)
    except KeyboardInterrupt:
        print("interrupted")
    """
    assert lines(program) == ["interrupted"]


def test_joining_fails_cleanly():
    program = """
    import pickle, subprocess, sys
    print(rccl.ncclCommInitRank(2, check(rccl.ncclGetUniqueId()), 0)[0])
    maker = "import pickle, sys; from hip import rccl; pickle.dump(rccl.ncclGetUniqueId()[1], sys.stdout.buffer)"
    foreign = pickle.loads(subprocess.check_output([sys.executable, "-c", maker]))
    print(rccl.ncclCommInitRank(2, foreign, 1)[0], rccl.ncclGetLastError(None)[-1])
    """
    alone, foreign = lines(program, HIP_PYTHON_CPU_RCCL_TIMEOUT=0.1)
    assert alone == "ncclSystemError"
    assert foreign.startswith("ncclSystemError") and "mpiexec" in foreign
