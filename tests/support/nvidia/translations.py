"""What the generator makes of each library, worked out once a process."""

from functools import cache

from codegen import catalogue, cuda, storage
from codegen.backends import nvidia
from codegen.backends.nvidia import routes

HIP, CUDA = storage.Store(), storage.Store(cuda.DESCRIPTIONS)
CUDA_LIBRARIES = catalogue.load(cuda.CATALOGUE)
LIBRARIES = list(routes.load())
STATUSES = {name: library.status for name, library in CUDA_LIBRARIES.items()}


@cache
def translation(library):
    return nvidia.translate(catalogue.load()[library], HIP[library], CUDA)
