"""Find the steady heat of a plate from that of its edges, by Jacobi's method: a stencil kernel with shared memory."""

import numpy as np
from common import compile_source, free, to_device, to_host

from hip import check, hip

SIDE, TILE, SWEEPS_PER_LOOK, TOLERANCE = 32, 16, 100, 1e-8
SOURCE = (
    f"constexpr int SIDE = {SIDE}, TILE = {TILE};"
    + """
// Each inner point becomes the mean of its neighbours. If `change` is given, the squared changes are added to it.
extern "C" __global__ void sweep(const double* before, double* after, double* change) {
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y, at = y * SIDE + x;
    double step = 0;
    if (x > 0 && x < SIDE - 1 && y > 0 && y < SIDE - 1) {
        after[at] = (before[at - 1] + before[at + 1] + before[at - SIDE] + before[at + SIDE]) / 4;
        step = after[at] - before[at];
    }
    if (!change) return;

    __shared__ double sums[TILE * TILE];
    int own = threadIdx.y * TILE + threadIdx.x;
    sums[own] = step * step;
    for (int width = TILE * TILE / 2; width; width /= 2) {
        __syncthreads();
        if (own < width) sums[own] += sums[own + width];
    }
    if (own == 0) atomicAdd(change, sums[0]);
}
"""
)

# x^2 - y^2 is the mean of its neighbours everywhere, so it is the answer for its own edges.
y, x = np.indices((SIDE, SIDE)) / SIDE
exact = x**2 - y**2
start = exact.copy()
start[1:-1, 1:-1] = 0

module = check(hip.hipModuleLoadData(compile_source(SOURCE)))
kernel = check(hip.hipModuleGetFunction(module, "sweep"))
grid, block = (SIDE // TILE, SIDE // TILE, 1), (TILE, TILE, 1)
squares = np.ones(1)
before, after, change = to_device(start), to_device(start), to_device(squares)

sweeps = 0
while np.sqrt(squares[0]) > TOLERANCE and sweeps < 10_000:
    check(hip.hipMemset(change, 0, squares.nbytes))
    for left in reversed(range(SWEEPS_PER_LOOK)):
        check(
            hip.hipModuleLaunchKernel(kernel, *grid, *block, 0, None, None, (before, after, None if left else change))
        )
        before, after = after, before
    sweeps += SWEEPS_PER_LOOK
    squares = to_host(change, squares)

error = abs(to_host(before, exact) - exact).max()
assert error < 1e-6
print(f"After {sweeps} sweeps the plate is within {error:.1e} of the exact answer.")

check(hip.hipModuleUnload(module))
free(before, after, change)
