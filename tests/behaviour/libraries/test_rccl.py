"""Over all the devices that there are."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hip import check, hip, rccl
from tests.support.collectives import MOVES, OPERATORS, REDUCTIONS, TYPES, all_devices, check_collective, member
from tests.support.queues import captured

pytestmark = pytest.mark.beyond_stand_in("RCCL")


@pytest.fixture(scope="module")
def members():
    yield (made := all_devices())
    for each in made:
        check(rccl.ncclCommDestroy(each.communicator))


@pytest.fixture(scope="module")
def alone():
    communicator = check(rccl.ncclCommInitRank(1, check(rccl.ncclGetUniqueId()), 0))
    yield communicator
    check(rccl.ncclCommFinalize(communicator))
    check(rccl.ncclCommDestroy(communicator))


def test_ranks_are_in_the_order_of_the_devices(members):
    assert [each[1:] for each in members] == [(index, len(members), index) for index in range(len(members))]
    assert check(rccl.ncclCommGetAsyncError(members[0].communicator)) == rccl.ncclSuccess


@pytest.mark.parametrize("dtype", ["int8", "float64"])
@pytest.mark.parametrize("name", MOVES)
def test_moving(members, name, dtype):
    check_collective(members, name, dtype)


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize("name", REDUCTIONS)
def test_reducing(members, name, operator):
    for dtype in TYPES:
        check_collective(members, name, dtype, operator)


def test_a_thread_for_each_rank(members):
    identifier = pickle.dumps(check(rccl.ncclGetUniqueId()))

    def act(rank):
        check(hip.hipSetDevice(rank))
        own = member(check(rccl.ncclCommInitRank(len(members), pickle.loads(identifier), rank)))
        check_collective([own], "AllReduce")
        half = member(check(rccl.ncclCommSplit(own.communicator, rank % 2, -rank, None)))
        check_collective([half], "AllGather")
        check(rccl.ncclCommDestroy(half.communicator))
        check(rccl.ncclCommAbort(own.communicator))
        return half.rank

    with ThreadPoolExecutor(len(members)) as pool:
        assert list(pool.map(act, range(len(members)))) == [(len(members) - 1 - r) // 2 for r in range(len(members))]


def test_a_graph_repeats_a_sum_with_a_factor(alone, upload, stream):
    factor, values = np.float32([3]), upload(np.ones(8, np.float32))
    operator = check(rccl.ncclRedOpCreatePreMulSum(factor, rccl.ncclFloat32, rccl.ncclScalarHostImmediate, alone))
    factor[0] = 100
    with captured(stream, launches=2):
        check(rccl.ncclAllReduce(values, values, 8, rccl.ncclFloat32, operator, alone, stream))
    check(rccl.ncclRedOpDestroy(operator, alone))
    assert (values.get() == 9).all()


def test_its_own_memory_can_be_registered_and_used(alone, upload):
    memory, copy = check(rccl.ncclMemAlloc(64)), upload(np.zeros(8))
    registration = check(rccl.ncclCommRegister(alone, memory, 64))
    check(rccl.ncclAllGather(upload(np.arange(8.0)), memory, 8, rccl.ncclFloat64, alone, None))
    check(rccl.ncclAllGather(memory, copy, 8, rccl.ncclFloat64, alone, None))
    np.testing.assert_array_equal(copy.get(), np.arange(8))
    check(rccl.ncclCommDeregister(alone, registration))
    check(rccl.ncclMemFree(memory))


def test_a_root_that_is_no_rank_is_refused(alone, upload):
    assert rccl.ncclBcast(upload(np.ones(1)), 1, rccl.ncclFloat64, 1, alone, None)[0] == rccl.ncclInvalidArgument


def test_a_group_cannot_end_before_it_starts():
    assert rccl.ncclGroupEnd()[0] == rccl.ncclInvalidUsage


def test_version_and_messages():
    assert check(rccl.ncclGetVersion()) // 10000 == 2
    assert "invalid argument" in str(rccl.ncclGetErrorString(rccl.ncclInvalidArgument)[-1])
