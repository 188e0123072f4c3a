"""CUDA's kernel language."""

from pathlib import Path

import numpy as np
from common import kernel, run


def results(name, threads, columns, dtype):
    function = kernel((Path(__file__).with_name("kernels") / f"{name}.cu").read_text(), b"--std=c++17")
    return np.reshape(run(function, threads, threads * columns, dtype), (threads, columns)).tolist()


def test_warps_have_32_lanes():
    def row(thread):
        lane = thread % 32
        warp = range(thread - lane, thread - lane + 32)

        def mask(holds):
            return sum(1 << each % 32 for each in warp if holds(each))

        return [
            *(32, warp[3], thread - 2 * (lane >= 2), thread + 5 * (lane < 27), thread ^ 16, thread // 8 * 8 + 1),
            *(mask(lambda each: each % 3 == 0), (40 in warp) + 2 * (70 not in warp)),
            *(mask(lambda each: each % 5 == thread % 5), sum(warp), 2**32 - 1, warp[3] * (lane < 4)),
            *(warp[31] * (thread // 32 % 2), (2**32 - 1) * (warp[0] // 48 == warp[31] // 48)),
        ]

    assert results("warps", 128, 14, "u4") == [row(thread) for thread in range(128)]


def test_cooperative_groups():
    def row(thread):
        warp, eight = thread // 32 * 32, thread // 8 * 8
        before = sum(range(eight, thread))
        return [
            sum(range(warp, warp + 32)),
            eight + 7,
            before + thread,
            before,
            thread // 32,
            min(thread + 1, warp + 31),
        ]

    assert results("groups", 64, 6, "i4") == [row(thread) for thread in range(64)]


def test_cudas_headers_and_names():
    assert results("names", 1, 8, "f4") == [[3.5, 1, 10, np.float32(np.pi), 2, 0, 7, 0]]
