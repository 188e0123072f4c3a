"""Estimate pi from hipRAND's random points: a quarter circle covers pi / 4 of the unit square."""

import math

import numpy as np
from common import compile_source, free, to_device, to_host

from hip import check, hip, hiprand

POINTS = 1_000_000
SOURCE = """
extern "C" __global__ void count_inside(const float2* points, int n, unsigned int* total) {
    unsigned int inside = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        inside += points[i].x * points[i].x + points[i].y * points[i].y <= 1.0f;
    atomicAdd(total, inside);
}
"""

generator = check(hiprand.hiprandCreateGenerator(hiprand.hiprandRngType.HIPRAND_RNG_PSEUDO_PHILOX4_32_10))
check(hiprand.hiprandSetPseudoRandomGeneratorSeed(generator, 314))
points = check(hip.hipMalloc(2 * POINTS * 4))
check(hiprand.hiprandGenerateUniform(generator, points, 2 * POINTS))

zero = np.zeros(1, np.uint32)
total = to_device(zero)
module = check(hip.hipModuleLoadData(compile_source(SOURCE)))
kernel = check(hip.hipModuleGetFunction(module, "count_inside"))
check(hip.hipModuleLaunchKernel(kernel, 32, 1, 1, 128, 1, 1, 0, None, None, (points, POINTS, total)))

estimate = 4 * int(to_host(total, zero)[0]) / POINTS
deviation = math.sqrt(math.pi * (4 - math.pi) / POINTS)
assert abs(estimate - math.pi) < 5 * deviation
print(f"From {POINTS:,} points, pi is {estimate:.4f} +/- {deviation:.4f}.")

check(hip.hipModuleUnload(module))
check(hiprand.hiprandDestroyGenerator(generator))
free(points, total)
