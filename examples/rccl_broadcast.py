"""Send an array from the first device to all of this process's devices with RCCL.

On the CPU back end, HIP_PYTHON_CPU_DEVICES=4 gives it four.
"""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip, rccl

devices = list(range(check(hip.hipGetDeviceCount())))
communicators = check(rccl.ncclCommInitAll(len(devices), devices))

message = np.arange(1000, dtype=np.float32)
check(hip.hipSetDevice(0))
original, copies = to_device(message), []
for device in devices:
    check(hip.hipSetDevice(device))
    copies.append(to_device(np.zeros_like(message)))

# One thread speaks for all the ranks, so its calls form a group: alone, the first could wait for ever for the others.
check(rccl.ncclGroupStart())
for device, communicator in zip(devices, communicators, strict=True):
    source = original if device == 0 else None
    check(rccl.ncclBroadcast(source, copies[device], len(message), rccl.ncclFloat32, 0, communicator, None))
check(rccl.ncclGroupEnd())

for device in devices:
    check(hip.hipSetDevice(device))
    np.testing.assert_array_equal(to_host(copies[device], message), message)
    print(f"Device {device} has the array.")

for communicator in communicators:
    check(rccl.ncclCommDestroy(communicator))
free(original, *copies)
