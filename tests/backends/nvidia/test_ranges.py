"""The quick check that hipDNN makes before each execution, over a recording stand-in for CUDA."""

from ctypes import c_int, c_size_t

import pytest

from tests.support.nvidia.recorder import store


@pytest.mark.parametrize(
    ("device", "ranges", "usable"),
    [(1, [1000, 8, 1090, 10], 1), (0, [1000, 8], 0), (1, [1000, 8, 1090, 11], 0), (1, [2000, 1], 0), (1, [0, 4], 0)],
)
def test_every_range_must_lie_in_an_allocation_of_the_current_device(cuda, device, ranges, usable):
    def describe(numAttributes, attributes, data, ptr):
        assert list((c_int * 2).from_address(attributes)) == [11, 12]
        if 1000 <= ptr < 1100:
            for result, value in zip((c_size_t * 2).from_address(data), (1000, 100), strict=True):
                store(result, c_size_t(value))

    cuda.answers |= {"cuPointerGetAttributes": describe, "cuCtxGetDevice": lambda device: store(device, c_int(1))}
    table = (c_size_t * len(ranges))(*ranges)
    assert cuda.hip.hip_nvidia_ranges_are_usable(device, table, len(ranges) // 2) == usable
