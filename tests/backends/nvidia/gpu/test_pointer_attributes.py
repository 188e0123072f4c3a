"""The back end asks the driver about device memory. CUDA's runtime is the judge of its answers."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest

from hip import check, hip
from hip.backends.nvidia import libraries

pytestmark = pytest.mark.gpu
KINDS = {
    "device": (hip.hipMalloc, hip.hipFree),
    "pooled": (lambda size: hip.hipMallocAsync(size, None), hip.hipFree),
    "pinned": (lambda size: hip.hipHostMalloc(size, 0), hip.hipHostFree),
    "managed": (lambda size: hip.hipMallocManaged(size, hip.hipMemAttachGlobal), hip.hipFree),
}


def ours(address):
    found = check(hip.hipPointerGetAttributes(address))
    return int(found.type), found.device, int(found.devicePointer or 0), int(found.hostPointer or 0)


def runtimes(address):
    found = ctypes.create_string_buffer(256)
    assert libraries.load("runtime").cudaPointerGetAttributes(found, ctypes.c_void_p(address)) == 0
    return struct.unpack_from("2i2P", found)


@pytest.mark.parametrize("kind", KINDS)
def test_an_address_is_described_as_by_the_runtime(kind):
    allocate, free = KINDS[kind]
    memory = check(allocate(1000))
    inside = int(memory) + 100
    with ThreadPoolExecutor(1) as without_context:
        assert ours(inside) == without_context.submit(ours, inside).result() == runtimes(inside)
    check(free(memory))
    check(hip.hipDeviceSynchronize())
    assert ours(inside) == runtimes(inside)
