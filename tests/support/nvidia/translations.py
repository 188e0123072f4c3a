"""What the generator makes of each library, worked out once a process."""

from functools import cache

from codegen import cuda
from codegen.cuda import hip_on_cuda
from codegen.cuda.hip_on_cuda import routes
from codegen.description import catalogue, storage

HIP, CUDA = storage.Store(), storage.Store(cuda.DESCRIPTIONS)
CUDA_LIBRARIES = catalogue.load(cuda.CATALOGUE)
LIBRARIES = list(routes.load())
STATUSES = {name: library.status for name, library in CUDA_LIBRARIES.items()}


@cache
def translation(library):
    return hip_on_cuda.translate(catalogue.load()[library], HIP[library], CUDA)
