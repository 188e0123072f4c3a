"""An array is exported by DLPack whichever device is current."""

import time

import numpy as np
import pytest

from hip import check, hip


@pytest.fixture
def last_device():
    last = check(hip.hipGetDeviceCount()) - 1
    check(hip.hipSetDevice(last))
    yield last
    check(hip.hipSetDevice(0))


@pytest.mark.parametrize("consumer_is_null", [False, True])
def test_the_consumer_waits_for_a_producer_on_another_device(last_device, consumer_is_null):
    producer, other = (check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking)) for _ in range(2))
    consumer = None if consumer_is_null else other
    array, seen = check(hip.hipMalloc(4)).configure(stream=producer), np.zeros(4, "u1")
    check(hip.hipLaunchHostFunc(producer, time.sleep, 0.1))
    check(hip.hipMemsetAsync(array, 7, 4, producer))

    check(hip.hipSetDevice(0))
    array.__dlpack__(stream=0 if consumer_is_null else int(other))
    assert check(hip.hipGetDevice()) == 0

    check(hip.hipSetDevice(last_device))
    check(hip.hipMemcpyDtoHAsync(seen, int(array), 4, consumer))
    check(hip.hipStreamSynchronize(consumer))
    assert seen.tolist() == [7] * 4
    for each in (producer, other):
        check(hip.hipStreamDestroy(each))
    check(hip.hipFree(array))
