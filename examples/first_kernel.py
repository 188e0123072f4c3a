"""Compile a kernel, launch it, and check what it computed."""

import numpy as np

from hip import check, hip, hiprtc

SOURCE = """
extern "C" __global__ void squares(int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i * i;
}
"""

# Every call returns (status, results...). `check` raises on a bad status and hands back the results.
properties = check(hip.hipGetDeviceProperties(0))
program = check(hiprtc.hiprtcCreateProgram(SOURCE, "squares.hip", 0, [], []))
check(hiprtc.hiprtcCompileProgram(program, 1, [f"--offload-arch={properties.gcnArchName.decode()}"]))
module = check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(program))))
kernel = check(hip.hipModuleGetFunction(module, "squares"))

result = np.zeros(1000, np.int32)
on_device = check(hip.hipMalloc(result.nbytes))
grid, block = (4, 1, 1), (256, 1, 1)
check(hip.hipModuleLaunchKernel(kernel, *grid, *block, 0, None, None, (on_device, len(result))))
check(hip.hipMemcpy(result, on_device, result.nbytes, hip.hipMemcpyKind.hipMemcpyDeviceToHost))

check(hip.hipFree(on_device))
check(hip.hipModuleUnload(module))
check(hiprtc.hiprtcDestroyProgram(program))

np.testing.assert_array_equal(result, np.arange(1000) ** 2)
print(f"A kernel on {properties.name.decode()} computed {result[:6].tolist()} ... {result[-1]}: all 1000 are right.")
