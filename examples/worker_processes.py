"""Spreads work over processes with joblib. Each worker takes one of the devices, and has a runtime of its own.

joblib, Dask and Ray send a function with cloudpickle, which sends the modules that it uses by name. Handles and device
arrays belong to one process, so only NumPy arrays and numbers cross between the processes.
"""

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from hip import check, hip, hipblas


def length_of(vector: NDArray[np.float32], worker: int) -> float:
    check(hip.hipSetDevice(worker % check(hip.hipGetDeviceCount())))
    handle, memory = check(hipblas.hipblasCreate()), check(hip.hipMalloc(vector.nbytes))
    check(hip.hipMemcpyHtoD(memory, vector, vector.nbytes))
    length = np.zeros(1, np.float32)
    check(hipblas.hipblasSnrm2(handle, vector.size, memory, 1, length))
    check(hip.hipFree(memory))
    check(hipblas.hipblasDestroy(handle))
    return float(length[0])


vectors = np.random.default_rng(0).random((4, 1000), dtype=np.float32)
lengths = Parallel(n_jobs=2)(delayed(length_of)(vector, index) for index, vector in enumerate(vectors))
np.testing.assert_allclose(lengths, np.linalg.norm(vectors, axis=1), rtol=1e-5)
print(f"Two processes measured {len(lengths)} vectors.")
