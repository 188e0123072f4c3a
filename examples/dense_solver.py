"""Solve A x = b with hipSOLVER: factorise A into L U, then substitute."""

import numpy as np
from common import free, to_device, to_host

from hip import check, hip, hipsolver

n = 50
rng = np.random.default_rng(0)
a, b, status = rng.standard_normal((n, n)), rng.standard_normal(n), np.zeros(1, np.int32)
factors, x = to_device(a, order="F"), to_device(b)
pivots, info = to_device(np.zeros(n, np.int32)), to_device(status)

handle = check(hipsolver.hipsolverDnCreate())
length = check(hipsolver.hipsolverDnDgetrf_bufferSize(handle, n, n, factors, n))
workspace = check(hip.hipMalloc(length * a.itemsize))
check(hipsolver.hipsolverDnDgetrf(handle, n, n, factors, n, workspace, pivots, info))
# The call's status only says that the work was queued. What came of it is on the device.
if zero_pivot := to_host(info, status)[0]:
    raise ArithmeticError(f"A is singular: pivot {zero_pivot} is zero")
check(hipsolver.hipsolverDnDgetrs(handle, hipsolver.HIPSOLVER_OP_N, n, 1, factors, n, pivots, x, n, info))

residual = np.linalg.norm(a @ to_host(x, b) - b)
assert residual < 1e-10
print(f"Solved {n} equations; |A x - b| is {residual:.1e}.")

check(hipsolver.hipsolverDnDestroy(handle))
free(factors, x, pivots, info, workspace)
