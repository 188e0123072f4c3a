"""Address ranges and physical memory that are made separately, and then mapped."""

import os
import subprocess
import sys

import numpy as np
import pytest

from hip import check, hip
from tests.support.kernels import DEFAULT, Status, attribute, kernel, launch, on_host, same

GRAIN = 2 << 20
DEVICE = hip.hipMemLocation(type=hip.hipMemLocationTypeDevice, id=0)
DESCRIPTOR = hip.hipMemHandleTypePosixFileDescriptor
INVALID = Status.hipErrorInvalidValue
COUNT_UP = 'extern "C" __global__ void k(int *out) { out[threadIdx.x] = threadIdx.x; }'


def properties(**more):
    return hip.hipMemAllocationProp(type=hip.hipMemAllocationTypePinned, location=DEVICE, **more)


def reserve(grains):
    return int(check(hip.hipMemAddressReserve(grains * GRAIN, GRAIN, None, 0)))


def allow(address, flags=hip.hipMemAccessFlagsProtReadWrite):
    check(hip.hipMemSetAccess(address, GRAIN, [hip.hipMemAccessDesc(location=DEVICE, flags=flags)], 1))


def back(address, handle=None):
    handle = handle or check(hip.hipMemCreate(GRAIN, properties(), 0))
    check(hip.hipMemMap(address, GRAIN, 0, handle, 0))
    allow(address)
    return handle


def test_a_pool_grows_in_place_and_work_crosses_its_mappings():
    assert attribute("VirtualMemoryManagementSupported")
    assert GRAIN % check(hip.hipMemGetAllocationGranularity(properties(), hip.hipMemAllocationGranularityMinimum)) == 0
    base = reserve(3)
    seam = base + GRAIN - 16
    assert base % GRAIN == 0
    back(base)
    check(hip.hipMemset(base, 7, 16))
    assert hip.hipMemset(seam, 0, 32)[0] == INVALID
    back(base + GRAIN)
    launch(kernel(COUNT_UP), 8, seam)
    same(on_host(seam, 8, "i4"), range(8))
    same(on_host(base, 16, "u1"), 7)
    assert check(hip.hipPointerGetAttributes(seam)).type == hip.hipMemoryTypeDevice
    assert check(hip.hipPointerGetAttributes(base + 2 * GRAIN)).type == hip.hipMemoryTypeUnregistered


def test_memory_lives_until_it_is_both_released_and_unmapped():
    base, free = reserve(2), check(hip.hipMemGetInfo())[0]
    handle = back(base)
    back(base + GRAIN, handle)
    check(hip.hipMemRelease(handle))
    check(hip.hipMemset(base, 5, 4))
    same(on_host(base + GRAIN, 4, "u1"), 5)
    retained = check(hip.hipMemRetainAllocationHandle(base + 9))
    assert check(hip.hipMemGetAllocationPropertiesFromHandle(retained)).location.type == DEVICE.type
    check(hip.hipMemUnmap(base, 2 * GRAIN))
    assert check(hip.hipMemGetInfo())[0] == free - GRAIN
    check(hip.hipMemRelease(retained))
    assert check(hip.hipMemGetInfo())[0] == free
    check(hip.hipMemAddressFree(base, 2 * GRAIN))


@pytest.mark.parametrize("flags", [hip.hipMemAccessFlagsProtNone, hip.hipMemAccessFlagsProtRead])
def test_access_is_enforced(flags):
    base = reserve(1)
    back(base)
    allow(base, flags)
    assert check(hip.hipMemGetAccess(DEVICE, base)) == flags
    assert hip.hipMemset(base, 0, 4)[0] == INVALID
    assert hip.hipMemcpy(np.zeros(4, "u1"), base, 4, DEFAULT)[0] == (Status.hipSuccess if flags else INVALID)
    launch(kernel(COUNT_UP), 1, base)
    assert hip.hipDeviceSynchronize()[0] == Status.hipErrorIllegalAddress


def test_a_graph_follows_its_address_to_new_memory():
    base, graph = reserve(1), check(hip.hipGraphCreate(0))
    back(base)
    check(hip.hipGraphAddMemsetNode(graph, None, 0, hip.hipMemsetParams(base, 1, 1, 0, 7, 8)))
    executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
    check(hip.hipMemUnmap(base, GRAIN))
    assert hip.hipGraphLaunch(executable, None)[0] == INVALID
    back(base)
    check(hip.hipGraphLaunch(executable, None))
    same(on_host(base, 8, "u1"), 7)


def test_misuse_is_refused(tmp_path):
    base = reserve(2)
    handle = back(base)
    with open(tmp_path / "plain", "w+b") as file:
        file.truncate(GRAIN)
        results = [
            hip.hipMemCreate(100, properties(), 0),
            hip.hipMemAddressReserve(GRAIN, 3, None, 0),
            hip.hipMemMap(base + GRAIN // 2, GRAIN, 0, handle, 0),
            hip.hipMemMap(base + 3 * GRAIN // 2, GRAIN, 0, handle, 0),
            hip.hipMemMap(base + GRAIN, GRAIN // 2, GRAIN // 2, handle, 0),
            hip.hipMemUnmap(base, GRAIN // 2),
            hip.hipMemUnmap(base, 2 * GRAIN),
            hip.hipMemAddressFree(base, 2 * GRAIN),
            hip.hipFree(base),
            hip.hipMemExportToShareableHandle(np.zeros(1, "i4"), handle, DESCRIPTOR, 0),
            hip.hipMemImportFromShareableHandle(file.fileno(), DESCRIPTOR),
        ]
    assert [each[0] for each in results] == [INVALID] * len(results)
    assert hip.hipMemCreate(2**50, properties(), 0)[0] == Status.hipErrorOutOfMemory


def test_another_process_maps_exported_memory():
    base = reserve(1)
    handle = back(base, check(hip.hipMemCreate(GRAIN, properties(requestedHandleType=DESCRIPTOR), 0)))
    check(hip.hipMemExportToShareableHandle(exported := np.zeros(1, "i4"), handle, DESCRIPTOR, 0))
    descriptor = int(exported[0])
    check(hip.hipMemset(base, 3, 4))
    importer = f"""
from tests.backends.cpu.test_virtual_memory import *
back(base := reserve(1), check(hip.hipMemImportFromShareableHandle({descriptor}, DESCRIPTOR)))
check(hip.hipMemcpyDtoD(base + 4, base, 4))
"""
    subprocess.run([sys.executable, "-c", importer], pass_fds=[descriptor], check=True)
    os.close(descriptor)
    same(on_host(base, 9, "u1"), [3] * 8 + [0])
