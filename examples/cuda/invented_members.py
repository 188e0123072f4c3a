"""A program that names a status which this CUDA lacks can still start, if the enum is allowed to invent members."""

import os

from cuda import cudart

os.environ["HIP_PYTHON_cudaError_t_HALLUCINATE"] = "1"  # noqa: SIM112

retried = {name: getattr(cudart.cudaError_t, name) for name in ("cudaErrorNotReady", "cudaErrorOfAnotherRelease")}

invented = retried["cudaErrorOfAnotherRelease"]
assert isinstance(invented, cudart.cudaError_t)
assert invented not in list(cudart.cudaError_t)
print(f"{invented.name} has the value {invented.value}, which no call returns")
