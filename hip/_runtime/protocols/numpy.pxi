# NumPy arrays. Reading their fields directly is several times faster than the buffer protocol.

cdef struct PyArrayObject:
    # The first fields of an array, which have not changed since NumPy 1.0.
    Py_ssize_t ob_refcnt
    void *ob_type
    void *data
    int nd
    Py_ssize_t *dimensions
    Py_ssize_t *strides
    PyObject *base
    PyObject *descr
    int flags

cdef enum:
    NPY_ARRAY_C_CONTIGUOUS = 0x1
    NPY_ARRAY_F_CONTIGUOUS = 0x2
    NPY_ARRAY_WRITEABLE = 0x400
    DTYPE_CACHE_SIZE = 16

cdef PyTypeObject *ndarray = NULL  # set when the first array is seen, since we never import NumPy
cdef PyObject *cached_dtypes[DTYPE_CACHE_SIZE]
cdef Py_ssize_t cached_itemsizes[DTYPE_CACHE_SIZE]


cdef int notice_ndarray(kind) except -1:
    global ndarray
    if kind.__name__ == "ndarray" and kind.__module__ == "numpy" and object.__basicsize__ == 2 * sizeof(void *):
        Py_INCREF(kind)
        ndarray = <PyTypeObject *>kind
    return 0


cdef inline PyObject *dtype_of(array) noexcept:
    return (<PyArrayObject *><void *>array).descr


cdef int cache_dtype(array, size_t entry) except -1:
    dtype = array.dtype
    if dtype.hasobject:
        raise TypeError("an array of Python objects holds no data that C can use")
    cdef Py_ssize_t itemsize = dtype.itemsize
    cdef PyObject *replaced = cached_dtypes[entry]
    Py_INCREF(dtype)
    cached_dtypes[entry], cached_itemsizes[entry] = <PyObject *>dtype, itemsize
    Py_XDECREF(replaced)
    return 0


cdef inline int ndarray_view(array, View *view) except -1:
    cdef PyArrayObject *fields = <PyArrayObject *><void *>array
    cdef size_t entry = (<size_t>fields.descr >> 5) % DTYPE_CACHE_SIZE
    cdef int axis
    if cached_dtypes[entry] != fields.descr:
        cache_dtype(array, entry)
    if not fields.flags & (NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS):
        raise ValueError("the array is not contiguous")
    view.address = fields.data
    view.size = view.itemsize = cached_itemsizes[entry]
    for axis in range(fields.nd):
        view.size *= fields.dimensions[axis]
    view.read_only = not fields.flags & NPY_ARRAY_WRITEABLE
    return 0


cdef Py_ssize_t ndarray_offset(array) except -2:
    """How many bytes of its allocation lie before the array; -1 if NumPy did not allocate it."""
    owner = array if array.base is None else array.base
    if Py_TYPE(owner) != ndarray or not owner.flags.owndata:
        return -1
    return <char *>(<PyArrayObject *><void *>array).data - <char *>(<PyArrayObject *><void *>owner).data
