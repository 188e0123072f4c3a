"""RCCL between the devices of one process, and between the processes of an MPI job.

Importing a module registers its functions.
"""

from hip.backends.cpu.rccl import collectives  # noqa: F401
from hip.backends.cpu.rccl.communicators import library

resolve = library.resolve
