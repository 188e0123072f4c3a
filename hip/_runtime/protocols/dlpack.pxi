# Importing and exporting DLPack capsules, both the legacy and the versioned form. The names are those of dlpack.h.

cdef enum:
    kDLCPU = 1
    DLPACK_FLAG_BITMASK_READ_ONLY = 1

cdef struct DLPackVersion:
    uint32_t major
    uint32_t minor

cdef struct DLDevice:
    int32_t device_type
    int32_t device_id

cdef struct DLDataType:
    uint8_t code
    uint8_t bits
    uint16_t lanes

cdef struct DLTensor:
    void *data
    DLDevice device
    int32_t ndim
    DLDataType dtype
    int64_t *shape
    int64_t *strides  # in elements
    uint64_t byte_offset

ctypedef void (*DLDeleter)(void *managed) noexcept nogil

cdef struct DLManagedTensor:
    DLTensor dl_tensor
    void *manager_ctx
    DLDeleter deleter

cdef struct DLManagedTensorVersioned:
    DLPackVersion version
    void *manager_ctx
    DLDeleter deleter
    uint64_t flags
    DLTensor dl_tensor

cdef struct DLPackExchangeAPI:
    DLPackVersion version
    void *prev_api
    void *managed_tensor_allocator
    void *managed_tensor_from_py_object_no_sync
    void *managed_tensor_to_py_object_no_sync
    int (*dltensor_from_py_object_no_sync)(PyObject *tensor, DLTensor *out) except -1

# Through this type, the producer's exception is left pending instead of being raised.
ctypedef int (*UncheckedExchange)(PyObject *tensor, DLTensor *out) noexcept

cdef union AnyManagedTensor:
    DLManagedTensor legacy
    DLManagedTensorVersioned versioned

cdef struct ExportedTensor:
    # The shape and the strides follow in the same allocation.
    AnyManagedTensor managed
    PyObject *array


cdef void delete_exported(void *managed) noexcept nogil:
    if enter_python():
        with gil:
            Py_XDECREF((<ExportedTensor *>managed).array)
        leave_python()
    c_free(managed)


cdef extern from *:
    """
    /* A capsule may be destroyed while an exception is pending. This is C because Cython's code would disturb it. */
    static void hipb_delete_unconsumed(PyObject *capsule) {
        const char *name = PyCapsule_GetName(capsule);
        if (name && strncmp(name, "dltensor", 8) == 0)
            ((void (*)(void *))PyCapsule_GetContext(capsule))(PyCapsule_GetPointer(capsule, name));
    }
    """
    void delete_unconsumed "hipb_delete_unconsumed"(object capsule) noexcept


cdef object export_tensor(NDBuffer array, geometry, tuple device, bint versioned):
    if array._read_only and not versioned:
        raise BufferError("a read-only array needs DLPack 1.0 or later: pass max_version")
    code, bits = geometry.element.dlpack_type()
    numbers = geometry.shape + geometry.element_strides()
    cdef int index, ndim = len(geometry.shape)
    cdef ExportedTensor *exported = <ExportedTensor *>calloc(1, sizeof(ExportedTensor) + 2 * ndim * sizeof(int64_t))
    if exported == NULL:
        raise MemoryError()
    cdef int64_t *shape = <int64_t *>(exported + 1)
    for index in range(2 * ndim):
        shape[index] = numbers[index]
    cdef DLTensor tensor = DLTensor(
        array._ptr, DLDevice(device[0], device[1]), ndim, DLDataType(code, bits, 1), shape, shape + ndim, 0
    )
    cdef uint64_t flags = DLPACK_FLAG_BITMASK_READ_ONLY if array._read_only else 0
    Py_INCREF(array)
    exported.array = <PyObject *>array
    if versioned:
        exported.managed.versioned = DLManagedTensorVersioned(DLPackVersion(1, 1), NULL, delete_exported, flags, tensor)
        capsule = PyCapsule_New(exported, b"dltensor_versioned", delete_unconsumed)
    else:
        exported.managed.legacy = DLManagedTensor(tensor, NULL, delete_exported)
        capsule = PyCapsule_New(exported, b"dltensor", delete_unconsumed)
    PyCapsule_SetContext(capsule, <void *>delete_exported)
    return capsule


@cython.final
@cython.internal
cdef class ImportedTensor:
    """Calls the producer's deleter when the last view of the tensor is gone."""
    cdef void *managed
    cdef DLDeleter deleter

    def __dealloc__(self):
        if self.deleter != NULL:
            self.deleter(self.managed)


cdef enum:
    MAX_EXCHANGE_APIS = 1024  # a producer's table is static, so a process has about one for each framework
    NO_EXCHANGE_API = 1
    HAS_EXCHANGE_API

cdef DLPackExchangeAPI *exchange_apis[MAX_EXCHANGE_APIS]
cdef uint64_t exchange_api_count = 0
cdef ClassCache tensor_classes  # the size is an index into `exchange_apis`


cdef Facts find_exchange_api(value) except *:
    """Looks for a table of DLPack's C exchange API that we can use."""
    capsule = class_attribute(Py_TYPE(value), "__dlpack_c_exchange_api__")
    if not PyCapsule_IsValid(capsule, b"dlpack_exchange_api"):
        return Facts(NO_EXCHANGE_API, 0, 0)
    cdef DLPackExchangeAPI *api = <DLPackExchangeAPI *>PyCapsule_GetPointer(capsule, b"dlpack_exchange_api")
    cdef uint64_t index
    if api.version.major != 1 or api.dltensor_from_py_object_no_sync == NULL:
        return Facts(NO_EXCHANGE_API, 0, 0)
    for index in range(MAX_EXCHANGE_APIS):
        if exchange_apis[index] == api:
            return Facts(HAS_EXCHANGE_API, 0, index)
    index = atomic_increment(&exchange_api_count) - 1
    if index >= MAX_EXCHANGE_APIS:
        return Facts(NO_EXCHANGE_API, 0, 0)
    exchange_apis[index] = api
    return Facts(HAS_EXCHANGE_API, 0, index)


cdef inline bint is_dense(const DLTensor *tensor, bint row_major) noexcept:
    cdef int64_t expected = 1
    cdef int index, axis
    for index in range(tensor.ndim):
        axis = tensor.ndim - 1 - index if row_major else index
        if tensor.shape[axis] != 1 and tensor.strides[axis] != expected:
            return False
        expected *= tensor.shape[axis]
    return True


cdef inline bint is_contiguous_tensor(const DLTensor *tensor) noexcept:
    return tensor.dtype.bits % 8 == 0 and (tensor.strides == NULL or is_dense(tensor, True) or is_dense(tensor, False))


cdef inline bint cached_tensor_address(PyObject *value, void **address) noexcept:
    """The fast path for a contiguous tensor of a class that has been seen. `exchange_view` reports any error."""
    cdef Facts facts = cached_facts(&tensor_classes, Py_TYPE(<object>value))
    cdef DLTensor tensor
    if facts.category != HAS_EXCHANGE_API:
        return False
    if (<UncheckedExchange>exchange_apis[facts.size].dltensor_from_py_object_no_sync)(value, &tensor) != 0:
        PyErr_Clear()
        return False
    address[0] = <char *>tensor.data + tensor.byte_offset
    return is_contiguous_tensor(&tensor)


cdef bint exchange_view(value, View *view) except -1:
    """Views a contiguous tensor through the C exchange API, which allocates nothing. Returns False for any other."""
    cdef Facts facts = cached_facts(&tensor_classes, Py_TYPE(value))
    cdef DLTensor tensor
    cdef int axis
    if facts.category == NOT_CACHED:
        facts = cache_facts(&tensor_classes, type(value), find_exchange_api(value))
    if facts.category == NO_EXCHANGE_API:
        return False
    exchange_apis[facts.size].dltensor_from_py_object_no_sync(<PyObject *>value, &tensor)
    if not is_contiguous_tensor(&tensor):
        return False
    view.address, view.size = <char *>tensor.data + tensor.byte_offset, tensor.dtype.bits // 8 * tensor.dtype.lanes
    for axis in range(tensor.ndim):
        view.size *= tensor.shape[axis]
    return True


cdef NDBuffer import_tensor(source, stream):
    """`stream` is the address of the consumer's stream, or None if no ordering is wanted."""
    geometries = import_late("hip._runtime.geometry")
    stream = import_late("hip._services.devices").consumer_stream(source, stream)
    try:
        capsule = source.__dlpack__(stream=stream, max_version=(1, 1))
    except TypeError:
        capsule = source.__dlpack__(stream=stream)  # a producer from before DLPack 1.0
    cdef ImportedTensor imported = ImportedTensor()
    cdef DLManagedTensorVersioned *versioned
    cdef DLManagedTensor *legacy
    cdef DLTensor *tensor
    cdef bint read_only = False
    if PyCapsule_IsValid(capsule, b"dltensor_versioned"):
        imported.managed = versioned = <DLManagedTensorVersioned *>PyCapsule_GetPointer(capsule, b"dltensor_versioned")
        PyCapsule_SetName(capsule, b"used_dltensor_versioned")
        imported.deleter, tensor = versioned.deleter, &versioned.dl_tensor
        if versioned.version.major != 1:
            raise BufferError(f"the tensor is of DLPack {versioned.version.major}, and these bindings read DLPack 1")
        read_only = versioned.flags & DLPACK_FLAG_BITMASK_READ_ONLY
    elif PyCapsule_IsValid(capsule, b"dltensor"):
        imported.managed = legacy = <DLManagedTensor *>PyCapsule_GetPointer(capsule, b"dltensor")
        PyCapsule_SetName(capsule, b"used_dltensor")
        imported.deleter, tensor = legacy.deleter, &legacy.dl_tensor
    else:
        raise TypeError(f"__dlpack__ of {type_name(source)} gave no unused DLPack capsule")
    if not 0 <= tensor.ndim <= geometries.MAX_NDIM:
        raise ValueError(f"the tensor has {tensor.ndim} axes, and the limit is {geometries.MAX_NDIM}")
    geometry = geometries.of_tensor(
        [tensor.shape[axis] for axis in range(tensor.ndim)],
        [tensor.strides[axis] for axis in range(tensor.ndim)] if tensor.strides else None,
        tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes,
    )
    cdef NDBuffer array = foreign_array(<uintptr_t>tensor.data + tensor.byte_offset, geometry, read_only, imported)
    if tensor.device.device_type == kDLCPU:
        array._space = HOST_SPACE
    return array
