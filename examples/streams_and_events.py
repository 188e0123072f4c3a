"""One stream uploads, another downloads, and an event makes the second wait for the first."""

import numpy as np

from hip import check, hip

SIZE = 1 << 22
Kind = hip.hipMemcpyKind

# Only a copy from or to pinned memory is sure to leave the host free meanwhile.
pinned = [check(hip.hipHostMalloc(SIZE, 0)) for _ in range(2)]
source, target = (np.asarray(each).view(np.uint8) for each in pinned)
source[:], target[:] = np.random.default_rng(0).integers(256, size=SIZE), 0

on_device = check(hip.hipMalloc(SIZE))
up, down = (check(hip.hipStreamCreate()) for _ in range(2))
started, uploaded, finished = (check(hip.hipEventCreate()) for _ in range(3))

check(hip.hipEventRecord(started, up))
check(hip.hipMemcpyAsync(on_device, source, SIZE, Kind.hipMemcpyHostToDevice, up))
check(hip.hipEventRecord(uploaded, up))

check(hip.hipStreamWaitEvent(down, uploaded, 0))
check(hip.hipMemcpyAsync(target, on_device, SIZE, Kind.hipMemcpyDeviceToHost, down))
check(hip.hipEventRecord(finished, down))

check(hip.hipEventSynchronize(finished))
np.testing.assert_array_equal(target, source)
print(f"{SIZE >> 20} MiB went to the device and back in {check(hip.hipEventElapsedTime(started, finished)):.2f} ms.")

for event in (started, uploaded, finished):
    check(hip.hipEventDestroy(event))
for stream in (up, down):
    check(hip.hipStreamDestroy(stream))
for memory in pinned:
    check(hip.hipHostFree(memory))
check(hip.hipFree(on_device))
