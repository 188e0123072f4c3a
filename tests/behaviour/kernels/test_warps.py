"""Shuffles, votes and cooperative groups, for whatever warp size the device has."""

import numpy as np
import pytest

from tests.support.kernels import attribute, kernel, results, same

pytestmark = pytest.mark.device_results


@pytest.fixture
def warp():
    return attribute("WarpSize")


def each_thread(body, threads, columns, before=""):
    """`body` stores in o[0], o[1]...; returns a row for each."""
    source = f"""
        #include <hip/hip_cooperative_groups.h>
        namespace cg = cooperative_groups;
        {before}
        extern "C" __global__ void k(unsigned long long *out) {{
            int id = threadIdx.x, lane = id % warpSize;
            unsigned long long *o = out + id * {columns};
            {body}
        }}
    """
    return results(kernel(source), threads, (threads, columns), "u8").T.tolist()


def bits(lanes):
    return sum(1 << lane for lane in lanes)


def test_shuffles_stay_within_their_sections(warp):
    body = """
        o[0] = __shfl(id, 5), o[1] = __shfl(id, 11, 8), o[2] = __shfl_up(id, 3), o[3] = __shfl_down(id, 3, 16);
        o[4] = __shfl_xor(id + 0.5, 9) * 2, o[5] = __shfl_down_sync(__activemask(), id * (1ll << 33), 1) >> 33;
    """
    ids = np.arange(3 * warp)
    expected = [
        ids - ids % warp + 5,
        ids - ids % 8 + 3,
        np.where(ids % warp >= 3, ids - 3, ids),
        np.where(ids % 16 < 13, ids + 3, ids),
        2 * (ids ^ 9) + 1,
        np.where(ids % warp < warp - 1, ids + 1, ids),
    ]
    same(each_thread(body, 3 * warp, 6), expected)


def test_votes_count_only_the_lanes_that_exist(warp):
    body = """
        o[0] = __ballot(id % 3 == 0), o[1] = __any(id == 2), o[2] = __all(id >= warpSize);
        o[3] = __match_any_sync(__activemask(), id % 2), o[4] = __reduce_add_sync(__activemask(), id);
    """
    got = each_thread(body, warp + 5, 5)
    for ids in (range(warp), range(warp, warp + 5)):
        for own in ids:
            alike = bits(each % warp for each in ids if each % 2 == own % 2)
            thirds = bits(each % warp for each in ids if each % 3 == 0)
            assert [row[own] for row in got] == [thirds, 2 in ids, ids[0] == warp, alike, sum(ids)]


def test_each_arm_of_a_branch_votes_alone_and_then_all_together(warp):
    body = """
        if (lane % 2) o[0] = __ballot(1);
        else o[0] = __ballot(lane < 8);
        __syncthreads();
        o[1] = __ballot(1);
    """
    arms, after = each_thread(body, warp, 2)
    assert arms == [bits(range(0, 8, 2)), bits(range(1, warp, 2))] * (warp // 2)
    assert after == [bits(range(warp))] * warp


def test_lanes_that_name_each_other_meet_across_branches(warp):
    body = """
        auto half = lane < 16 ? 0xFFFFull : 0xFFFF0000ull;
        if (lane < 16) o[0] = __shfl_sync(half, id, 3);
        else if (lane < 32) o[0] = __shfl_sync(half, id, 20);
    """
    assert each_thread(body, warp, 1) == [[3] * 16 + [20] * 16 + [0] * (warp - 32)]


def test_tiles_of_a_block(warp):
    body = """
        cg::thread_block block = cg::this_thread_block();
        cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
        __shared__ int sums[32];
        int sum = id;
        for (int step = tile.size() / 2; step; step /= 2) sum += tile.shfl_down(sum, step);
        if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;
        block.sync();
        o[0] = sums[(tile.meta_group_rank() + 1) % tile.meta_group_size()];
        o[1] = tile.ballot(id % 8 < id / 8), o[2] = tile.shfl(id, 2), o[3] = block.size() - block.thread_rank();
        cg::thread_group pair = cg::tiled_partition(block, 2);
        pair.sync();
        o[4] = pair.thread_rank();
    """
    ids = np.arange(2 * warp)
    sums = np.roll(ids.reshape(-1, 8).sum(1), -1).repeat(8)
    same(
        each_thread(body, 2 * warp, 5),
        [sums, 2 ** np.minimum(ids // 8, 8) - 1, ids - ids % 8 + 2, 2 * warp - ids, ids % 2],
    )


def test_a_coalesced_group_is_the_lanes_of_a_branch(warp):
    body = """
        if (lane % 5 == 1) {
            cg::coalesced_group active = cg::coalesced_threads();
            o[0] = active.size(), o[1] = active.thread_rank(), o[2] = active.shfl(id, 2);
        }
    """
    got = np.array(each_thread(body, warp, 3))[:, 1::5]
    count = len(range(1, warp, 5))
    same(got, [[count] * count, range(count), [11] * count])
