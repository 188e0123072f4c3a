"""Capture a stream's work in a graph, then launch all of it again and again with one call each time."""

import numpy as np
from common import compile_source, free, to_device, to_host

from hip import check, hip

STEPS, TIME_STEP = 100, 0.01
SOURCE = """
extern "C" __global__ void advance(double* value, const double* rate, double dt) {
    value[threadIdx.x] += dt * rate[threadIdx.x];
}
"""

amplitudes = np.linspace(1, 2, 64)
position, velocity = to_device(amplitudes), to_device(np.zeros_like(amplitudes))
module = check(hip.hipModuleLoadData(compile_source(SOURCE)))
kernel = check(hip.hipModuleGetFunction(module, "advance"))
stream = check(hip.hipStreamCreate())

# One leapfrog step of 64 springs. Nothing runs yet.
check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureMode.hipStreamCaptureModeGlobal))
half_kick = velocity, position, -TIME_STEP / 2
for arguments in (half_kick, (position, velocity, TIME_STEP), half_kick):
    check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, len(amplitudes), 1, 1, 0, stream, None, arguments))
graph = check(hip.hipStreamEndCapture(stream))
node_count = check(hip.hipGraphGetNodes(graph))[1]

step = check(hip.hipGraphInstantiateWithFlags(graph, 0))
for _ in range(STEPS):
    check(hip.hipGraphLaunch(step, stream))
check(hip.hipStreamSynchronize(stream))

np.testing.assert_allclose(to_host(position, amplitudes), amplitudes * np.cos(STEPS * TIME_STEP), rtol=1e-4)
print(f"After {STEPS} launches of a graph of {node_count} kernels, the springs are where the cosine says.")

check(hip.hipGraphExecDestroy(step))
check(hip.hipGraphDestroy(graph))
check(hip.hipStreamDestroy(stream))
check(hip.hipModuleUnload(module))
free(position, velocity)
