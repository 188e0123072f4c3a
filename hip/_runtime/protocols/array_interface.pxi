# Importing another library's array through `__cuda_array_interface__`.

cdef NDBuffer foreign_array(uintptr_t address, geometry, bint read_only, owner):
    cdef NDBuffer array = NDBuffer.__new__(NDBuffer)
    array._ptr, array._size, array._read_only, array._owner = <void *>address, geometry.nbytes, read_only, owner
    array._geometry, array._strided = geometry, not geometry.contiguous
    return array


cdef NDBuffer import_interface(source, interface):
    geometry = import_late("hip._runtime.geometry").of_interface(interface)
    address, read_only = interface["data"]
    cdef NDBuffer array = foreign_array(integer_bits(address or 0, &ADDRESS), geometry, read_only, source)
    array._stream = interface.get("stream")
    return array
