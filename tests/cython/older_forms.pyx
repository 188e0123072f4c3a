# What modules written for hip-python 7.2 rely on.

from hip cimport chip, hip
from hip._util.types cimport ListOfInt


def sizes():
    cdef unsigned long free = 0, total = 0
    chip.hipMemGetInfo(&free, &total)
    return 0 < free <= total, chip.UINT32_MAX


def wrappers(size_t address):
    cdef ListOfInt numbers = ListOfInt.fromPtr(<void *>address)
    cdef hip.hipDeviceptr_t memory = hip.hipDeviceptr_t.fromPyobj(address)
    cdef chip.hipHostFn_t function = hip.hipHostFn_t.fromPyobj(address).getElementPtr()
    return int(numbers), <size_t>memory.getPtr(), <size_t><void *>function
