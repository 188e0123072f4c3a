# DLPack's capsules, in their first form and in the versioned one.

cdef struct Tensor:
    void *data
    int32_t device_type
    int32_t device_id
    int32_t rank
    uint8_t code
    uint8_t bits
    uint16_t lanes
    int64_t *shape
    int64_t *strides  # in elements
    uint64_t byte_offset

ctypedef void (*Deleter)(void *managed) noexcept nogil

cdef struct FirstManaged:
    Tensor tensor
    void *context
    Deleter deleter

cdef struct VersionedManaged:
    uint32_t major
    uint32_t minor
    void *context
    Deleter deleter
    uint64_t flags
    Tensor tensor

cdef struct Exported:
    # Either form starts at this address; the shape and the strides follow.
    VersionedManaged room
    PyObject *array

cdef enum:
    TENSOR_READ_ONLY = 1
    CPU_DEVICE = 1
    MAX_TENSOR_RANK = 64


cdef void delete_exported(void *managed) noexcept nogil:
    if enter_python():
        with gil:
            Py_XDECREF((<Exported *>managed).array)
        leave_python()
    c_free(managed)


cdef extern from *:
    """
    /* A capsule may die while an exception is on its way, which only C leaves alone. */
    static void hipb_delete_unconsumed(PyObject *capsule) {
        const char *name = PyCapsule_GetName(capsule);
        if (name && strncmp(name, "dltensor", 8) == 0)
            ((void (*)(void *))PyCapsule_GetContext(capsule))(PyCapsule_GetPointer(capsule, name));
    }
    """
    void delete_unconsumed "hipb_delete_unconsumed"(object capsule) noexcept
    int PyCapsule_SetContext(object capsule, void *context) except -1


cdef object export_tensor(NDBuffer array, tuple device, bint versioned):
    layout = geometry_of(array)
    if array._read_only and not versioned:
        raise BufferError("a read-only array needs DLPack 1.0 or later: pass max_version")
    cdef Tensor tensor = Tensor(array._ptr, device[0], device[1], len(layout.shape), 0, 0, 1, NULL, NULL, 0)
    tensor.code, tensor.bits = layout.element.dlpack_type()
    numbers = layout.shape + layout.element_strides()
    cdef Exported *exported = <Exported *>calloc(1, sizeof(Exported) + 2 * tensor.rank * sizeof(int64_t))
    if exported == NULL:
        raise MemoryError()
    tensor.shape = <int64_t *>(exported + 1)
    tensor.strides = tensor.shape + tensor.rank
    cdef int index
    for index in range(2 * tensor.rank):
        tensor.shape[index] = numbers[index]
    Py_INCREF(array)
    exported.array = <PyObject *>array
    if versioned:
        exported.room = VersionedManaged(1, 1, NULL, delete_exported, TENSOR_READ_ONLY * array._read_only, tensor)
        capsule = PyCapsule_New(exported, b"dltensor_versioned", delete_unconsumed)
    else:
        (<FirstManaged *>exported)[0] = FirstManaged(tensor, NULL, delete_exported)
        capsule = PyCapsule_New(exported, b"dltensor", delete_unconsumed)
    PyCapsule_SetContext(capsule, <void *>delete_exported)
    return capsule


@cython.final
@cython.internal
cdef class Imported:
    """Gives a tensor back to its producer when the last view of it goes."""
    cdef void *managed
    cdef Deleter deleter

    def __dealloc__(self):
        if self.deleter != NULL:
            self.deleter(self.managed)


cdef NDBuffer import_tensor(source, stream):
    from hip._runtime import geometry
    try:
        capsule = source.__dlpack__(stream=stream, max_version=(1, 1))
    except TypeError:
        capsule = source.__dlpack__(stream=stream)  # a producer from before DLPack 1.0
    cdef Imported imported = Imported()
    cdef VersionedManaged *versioned = NULL
    cdef Tensor *tensor
    if PyCapsule_IsValid(capsule, b"dltensor_versioned"):
        imported.managed = versioned = <VersionedManaged *>PyCapsule_GetPointer(capsule, b"dltensor_versioned")
        PyCapsule_SetName(capsule, b"used_dltensor_versioned")
        imported.deleter, tensor = versioned.deleter, &versioned.tensor
        if versioned.major != 1:
            raise BufferError(f"the tensor is of DLPack {versioned.major}, and these bindings read DLPack 1")
    elif PyCapsule_IsValid(capsule, b"dltensor"):
        imported.managed = PyCapsule_GetPointer(capsule, b"dltensor")
        PyCapsule_SetName(capsule, b"used_dltensor")
        imported.deleter, tensor = (<FirstManaged *>imported.managed).deleter, <Tensor *>imported.managed
    else:
        raise TypeError(f"__dlpack__ of {type_name(source)} gave no unused DLPack capsule")
    if not 0 <= tensor.rank <= MAX_TENSOR_RANK:
        raise ValueError(f"the tensor has {tensor.rank} axes, and the limit is {MAX_TENSOR_RANK}")
    layout = geometry.of_tensor(
        [tensor.shape[axis] for axis in range(tensor.rank)],
        [tensor.strides[axis] for axis in range(tensor.rank)] if tensor.strides else None,
        tensor.code, tensor.bits, tensor.lanes,
    )
    cdef bint read_only = versioned != NULL and versioned.flags & TENSOR_READ_ONLY
    cdef NDBuffer array = foreign_array(<uintptr_t>tensor.data + tensor.byte_offset, layout, read_only, imported)
    if tensor.device_type == CPU_DEVICE:
        array._space = HOST_SPACE
    return array
