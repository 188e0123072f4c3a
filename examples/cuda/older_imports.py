"""A CUDA Python program as CUDA 12 has it, with the runtime for memory and streams and the driver for the kernel."""

import numpy as np
from cuda import cuda, cudart, nvrtc

from hip import check

SOURCE = b'extern "C" __global__ void squares(float *x) { x[threadIdx.x] = threadIdx.x * threadIdx.x; }'

check(cuda.cuInit(0))
context = check(cuda.cuCtxCreate(0, check(cuda.cuDeviceGet(0))))
program = check(nvrtc.nvrtcCreateProgram(SOURCE, b"squares.cu", 0, [], []))
check(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_75"]))
ptx = b" " * check(nvrtc.nvrtcGetPTXSize(program))
check(nvrtc.nvrtcGetPTX(program, ptx))
kernel = check(cuda.cuModuleGetFunction(check(cuda.cuModuleLoadData(ptx)), b"squares"))

result = np.zeros(6, dtype=np.float32)
address, stream = check(cudart.cudaMalloc(result.nbytes)), check(cudart.cudaStreamCreate())
argument = np.array([address], dtype=np.uint64)
arguments = np.array([argument.ctypes.data], dtype=np.uint64)
check(cuda.cuLaunchKernel(kernel, 1, 1, 1, result.size, 1, 1, 0, stream, arguments.ctypes.data, 0))
check(cudart.cudaMemcpyAsync(result, address, result.nbytes, cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost, stream))
check(cudart.cudaStreamSynchronize(stream))

assert result.tolist() == [0, 1, 4, 9, 16, 25]
print("Squares:", result)

check(cudart.cudaStreamDestroy(stream))
check(cudart.cudaFree(address))
check(cuda.cuCtxDestroy(context))
