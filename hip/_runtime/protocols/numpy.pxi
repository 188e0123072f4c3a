# NumPy arrays. Reading their fields directly is several times faster than the buffer protocol.

cdef struct PyArrayObject:
    # The first fields of an array, which have not changed since NumPy 1.0.
    PyObject ob_base
    void *data
    int nd
    Py_ssize_t *dimensions
    Py_ssize_t *strides
    PyObject *base
    PyObject *descr
    int flags

cdef enum:
    NPY_ARRAY_CONTIGUOUS = 0x3  # in C's order or in Fortran's
    NPY_ARRAY_WRITEABLE = 0x400

cdef enum DtypeCategory:
    REAL_DTYPE = 1
    COMPLEX_DTYPE
    FLEXIBLE_DTYPE  # its class does not determine its size, as for strings and records

cdef PyTypeObject *ndarray = NULL  # set when the first array is seen, since we never import NumPy
cdef ClassCache dtype_classes  # the size is that of one item


cdef int notice_ndarray(kind) except -1:
    global ndarray
    if kind.__name__ == "ndarray" and kind.__module__ == "numpy":
        Py_INCREF(kind)
        ndarray = <PyTypeObject *>kind
    return 0


cdef inline Facts cached_dtype(PyObject *array) noexcept:
    return cached_facts(&dtype_classes, Py_TYPE(<object>(<PyArrayObject *>array).descr))


cdef Py_ssize_t uncached_itemsize(array) except -1:
    dtype = array.dtype
    if dtype.hasobject:
        raise TypeError("an array of Python objects holds no data that C can use")
    cdef Facts facts = Facts(FLEXIBLE_DTYPE, ANY_VALUE, 0)
    if cached_dtype(<PyObject *>array).category == NOT_CACHED:
        # An `isbuiltin` of 2 marks another package's number, such as bfloat16.
        if dtype.char in "?bhilqBHILQefdgFD" and dtype.num >= 0 or dtype.isbuiltin == 2:
            facts.category = COMPLEX_DTYPE if dtype.char in COMPLEX_CODES else REAL_DTYPE
            facts.kind, facts.size = element_of_code(dtype.char, dtype.itemsize)[0], dtype.itemsize
        cache_facts(&dtype_classes, type(dtype), facts)
    return dtype.itemsize


cdef inline Py_ssize_t ndarray_length(PyArrayObject *fields) noexcept:
    cdef Py_ssize_t length = 1
    cdef int axis
    for axis in range(fields.nd):
        length *= fields.dimensions[axis]
    return length


cdef inline int ndarray_view(array, View *view) except -1:
    cdef PyArrayObject *fields = <PyArrayObject *><void *>array
    view.itemsize = cached_dtype(<PyObject *>array).size or uncached_itemsize(array)
    if not fields.flags & NPY_ARRAY_CONTIGUOUS:
        raise ValueError("the array is not contiguous")
    view.address, view.size = fields.data, view.itemsize * ndarray_length(fields)
    view.read_only = not fields.flags & NPY_ARRAY_WRITEABLE
    return 0


cdef Py_ssize_t ndarray_offset(array) except -2:
    """How many bytes of its allocation lie before the array; -1 if NumPy did not allocate it."""
    owner = array if array.base is None else array.base
    if Py_TYPE(owner) != ndarray or not owner.flags.owndata:
        return -1
    return <char *>(<PyArrayObject *><void *>array).data - <char *>(<PyArrayObject *><void *>owner).data
