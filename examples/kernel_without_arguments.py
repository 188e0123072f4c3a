"""A kernel with no arguments: it prints, and leaves its result in a variable of its module."""

import numpy as np
from common import compile_source

from hip import check, hip

SOURCE = """
__device__ int threads_seen;

extern "C" __global__ void roll_call() {
    atomicAdd(&threads_seen, 1);
    if (threadIdx.x == 0) printf("Block %d is here.\\n", (int)blockIdx.x);
}
"""

module = check(hip.hipModuleLoadData(compile_source(SOURCE)))
kernel = check(hip.hipModuleGetFunction(module, "roll_call"))
check(hip.hipModuleLaunchKernel(kernel, 3, 1, 1, 64, 1, 1, 0, None, None, None))
check(hip.hipDeviceSynchronize())

variable, size = check(hip.hipModuleGetGlobal(module, "threads_seen"))
seen = np.zeros(1, np.int32)
check(hip.hipMemcpy(seen, variable, size, hip.hipMemcpyKind.hipMemcpyDeviceToHost))
assert seen[0] == 3 * 64
print(f"{seen[0]} threads ran.")
check(hip.hipModuleUnload(module))
