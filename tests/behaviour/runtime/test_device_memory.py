"""Virtual memory, memory shared between processes, and streams that wait on memory."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import on_device, on_host, same


def here():
    return hip.hipMemLocation(hip.hipMemLocationTypeDevice, check(hip.hipGetDevice()))


@pytest.mark.gpu
def test_one_allocation_is_seen_at_two_addresses():
    kind = hip.hipMemAllocationProp(type=hip.hipMemAllocationTypePinned, location=here())
    size = check(hip.hipMemGetAllocationGranularity(kind, hip.hipMemAllocationGranularityMinimum))
    memory, start = check(hip.hipMemCreate(size, kind, 0)), int(check(hip.hipMemAddressReserve(2 * size, 0, None, 0)))
    for address in (start, start + size):
        check(hip.hipMemMap(address, size, 0, memory, 0))
    access = hip.hipMemAccessDesc(here(), hip.hipMemAccessFlagsProtReadWrite)
    check(hip.hipMemSetAccess(start, 2 * size, [access], 1))
    assert check(hip.hipMemGetAccess(here(), start)) == hip.hipMemAccessFlagsProtReadWrite
    assert check(hip.hipMemGetAllocationPropertiesFromHandle(memory)).location.type == hip.hipMemLocationTypeDevice
    assert check(hip.hipMemRetainAllocationHandle(start)) == memory
    check(hip.hipMemsetD32(start, 7, 4))
    same(on_host(start + size, (4,), "i4"), [7] * 4)
    check(hip.hipMemUnmap(start, 2 * size))
    for _ in range(2):
        check(hip.hipMemRelease(memory))
    check(hip.hipMemAddressFree(start, 2 * size))


SECOND_PROCESS = """
import pickle, sys
import numpy as np
from hip import check, hip

memory_handle, event_handle = pickle.loads(bytes.fromhex(sys.argv[1]))
memory = check(hip.hipIpcOpenMemHandle(memory_handle, hip.hipIpcMemLazyEnablePeerAccess))
check(hip.hipEventSynchronize(check(hip.hipIpcOpenEventHandle(event_handle))))
values = np.zeros(5, "i4")
check(hip.hipMemcpyDtoH(values, memory, values.nbytes))
check(hip.hipMemcpyHtoD(memory, 10 * values, values.nbytes))
check(hip.hipDeviceSynchronize())
check(hip.hipIpcCloseMemHandle(memory))
"""


@pytest.mark.beyond_stand_in("IPC")
def test_a_pickled_ipc_handle_opens_in_a_second_process():
    array = on_device(np.arange(5, dtype="i4"))
    event = check(hip.hipEventCreateWithFlags(hip.hipEventInterprocess | hip.hipEventDisableTiming))
    check(hip.hipEventRecord(event, None))
    handles = check(hip.hipIpcGetMemHandle(array)), check(hip.hipIpcGetEventHandle(event))
    subprocess.run([sys.executable, "-c", SECOND_PROCESS, pickle.dumps(handles).hex()], check=True, timeout=120)
    same(on_host(array), [0, 10, 20, 30, 40])
    check(hip.hipEventDestroy(event))


@pytest.mark.parametrize(("bits", "dtype"), [(32, "u4"), (64, "u8")])
def test_a_stream_waits_for_a_value_that_another_writes(bits, dtype):
    wait, write = (getattr(hip, f"hipStream{verb}Value{bits}") for verb in ("Wait", "Write"))
    waiting, writing = (check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking)) for _ in range(2))
    signal, out = on_device(np.zeros(1, dtype)), on_device(np.zeros(1, dtype))
    check(wait(waiting, signal, 5, hip.hipStreamWaitValueEq, 2**bits - 1))
    check(write(waiting, out, 2**bits - 2, 0))
    before = hip.hipStreamQuery(waiting)[0]
    check(write(writing, signal, 5, 0))
    same(on_host(out), [2**bits - 2])
    assert before == hip.hipErrorNotReady
    for stream in (waiting, writing):
        check(hip.hipStreamDestroy(stream))


def test_managed_memory_remembers_advice_and_prefetches():
    size, device = 1 << 16, check(hip.hipGetDevice())
    memory = check(hip.hipMallocManaged(size, hip.hipMemAttachGlobal))

    def attribute(name):
        return check(hip.hipMemRangeGetAttribute(4, getattr(hip, f"hipMemRangeAttribute{name}"), memory, size))

    check(hip.hipMemAdvise(memory, size, hip.hipMemAdviseSetPreferredLocation, hip.hipCpuDeviceId))
    assert attribute("PreferredLocation") == hip.hipCpuDeviceId
    check(hip.hipMemAdvise_v2(memory, size, hip.hipMemAdviseSetPreferredLocation, here()))
    assert attribute("PreferredLocation") == device
    check(hip.hipMemPrefetchAsync_v2(memory, size, here(), 0, None))
    assert attribute("LastPrefetchLocation") == device
    check(hip.hipMemPrefetchAsync(memory, size, hip.hipCpuDeviceId, None))
    assert attribute("LastPrefetchLocation") == hip.hipCpuDeviceId
    check(hip.hipDeviceSynchronize())
    check(hip.hipFree(memory))


def test_a_batch_of_copies():
    sources = [on_device(np.full(4, value, "i4")) for value in (1, 2)]
    targets = [on_device(np.zeros(4, "i4")) for _ in sources]
    stream = check(hip.hipStreamCreate())
    order = hip.hipMemcpyAttributes(srcAccessOrder=hip.hipMemcpySrcAccessOrderStream)
    batch = targets, sources, [16, 8], 2
    status = hip.hipMemcpyBatchAsync(*batch, [order], [0], 1, stream)[0]
    if ON_ROCM:  # ROCm copies only a batch without attributes, whereas CUDA needs them.
        assert status == hip.hipErrorNotSupported
        status = hip.hipMemcpyBatchAsync(*batch, None, None, 0, stream)[0]
    assert status == hip.hipSuccess
    same([on_host(each) for each in targets], [[1, 1, 1, 1], [2, 2, 0, 0]])
    check(hip.hipStreamDestroy(stream))
