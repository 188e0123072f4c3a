"""Sum an array over processes that each have a device of their own: mpiexec -n 2 python mpi_all_reduce.py"""

import numpy as np
from common import free, to_device, to_host
from mpi4py import MPI

from hip import check, hip, rccl

world = MPI.COMM_WORLD
on_this_machine = world.Split_type(MPI.COMM_TYPE_SHARED)
check(hip.hipSetDevice(on_this_machine.rank % check(hip.hipGetDeviceCount())))

# MPI only carries the id by which the ranks find each other. RCCL moves the data.
identifier = world.bcast(check(rccl.ncclGetUniqueId()) if world.rank == 0 else None)
communicator = check(rccl.ncclCommInitRank(world.size, identifier, world.rank))

pattern = np.arange(100_000, dtype=np.float64)
values, stream = to_device(pattern * (world.rank + 1)), check(hip.hipStreamCreate())
check(rccl.ncclAllReduce(values, values, len(pattern), rccl.ncclFloat64, rccl.ncclSum, communicator, stream))
check(hip.hipStreamSynchronize(stream))

np.testing.assert_array_equal(to_host(values, pattern), pattern * sum(range(1, world.size + 1)))
print(f"Rank {world.rank} of {world.size} has the sum.")

check(rccl.ncclCommDestroy(communicator))
check(hip.hipStreamDestroy(stream))
free(values)
