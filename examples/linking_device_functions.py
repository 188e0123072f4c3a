"""Compile a kernel once, and link it with whichever device function it is to call."""

import numpy as np
from common import compile_source, free, to_device, to_host

from hip import check, hip, hiprtc

KERNEL = """
__device__ float transform(float x);

extern "C" __global__ void apply(float* values) { values[threadIdx.x] = transform(values[threadIdx.x]); }
"""
values = np.arange(64, dtype=np.float32)
TRANSFORMS = {
    "__device__ float transform(float x) { return x * x; }": values**2,
    "__device__ float transform(float x) { return 10 - x; }": 10 - values,
}
BITCODE = hiprtc.HIPRTC_JIT_INPUT_LLVM_BITCODE

kernel_part = compile_source(KERNEL, for_linking=True)
for source, expected in TRANSFORMS.items():
    linker = check(hiprtc.hiprtcLinkCreate(0, None, None))
    for name, part in (("kernel", kernel_part), ("transform", compile_source(source, for_linking=True))):
        check(hiprtc.hiprtcLinkAddData(linker, BITCODE, part, len(part), name, 0, None, None))
    code, _ = check(hiprtc.hiprtcLinkComplete(linker))
    module = check(hip.hipModuleLoadData(code))
    check(hiprtc.hiprtcLinkDestroy(linker))  # which owns the code, so not before it is loaded

    on_device = to_device(values)
    kernel = check(hip.hipModuleGetFunction(module, "apply"))
    check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, len(values), 1, 1, 0, None, None, (on_device,)))
    result = to_host(on_device, values)
    np.testing.assert_array_equal(result, expected)
    print(f"{source}  gives  {result[:4]} ...")

    check(hip.hipModuleUnload(module))
    free(on_device)
