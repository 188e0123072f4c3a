"""Link a kernel with a function written in LLVM IR, as a compiler for another language would emit it. AMD GPUs only."""

import ctypes
import sys

import numpy as np
from common import architecture, compile_source, free, to_device, to_host

from hip import check, hip, hiprtc

KERNEL = """
extern "C" __device__ int triangular(int n);

extern "C" __global__ void tabulate(int* values) { values[threadIdx.x] = triangular(values[threadIdx.x]); }
"""
FUNCTION = """
target triple = "amdgcn-amd-amdhsa"

define i32 @triangular(i32 %n) {
  %next = add i32 %n, 1
  %twice = mul i32 %n, %next
  %sum = lshr i32 %twice, 1
  ret i32 %sum
}
"""


def link(target: str, function: str = FUNCTION) -> bytes:
    linker = check(hiprtc.hiprtcLinkCreate(0, None, None))
    try:
        # The linker takes IR as text wherever it takes bitcode.
        parts = {"kernel": compile_source(KERNEL, for_linking=True, target=target), "function": function.encode()}
        kind = hiprtc.HIPRTC_JIT_INPUT_LLVM_BITCODE
        for name, part in parts.items():
            check(hiprtc.hiprtcLinkAddData(linker, kind, part, len(part), name, 0, None, None))
        code, size = check(hiprtc.hiprtcLinkComplete(linker))
        return ctypes.string_at(int(code), size)
    finally:
        check(hiprtc.hiprtcLinkDestroy(linker))


def main() -> None:
    if not (target := architecture()).startswith("gfx"):
        sys.exit(f"This example needs an AMD GPU: its LLVM IR cannot run on {target}.")
    module = check(hip.hipModuleLoadData(link(target)))
    kernel = check(hip.hipModuleGetFunction(module, "tabulate"))
    values = np.arange(64, dtype=np.int32)
    on_device = to_device(values)
    check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, len(values), 1, 1, 0, None, None, (on_device,)))

    result = to_host(on_device, values)
    np.testing.assert_array_equal(result, np.cumsum(values))
    print(f"The triangular numbers: {result[:8]} ...")
    check(hip.hipModuleUnload(module))
    free(on_device)


if __name__ == "__main__":
    main()
