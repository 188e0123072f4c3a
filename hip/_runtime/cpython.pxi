# All use of CPython's and ctypes' internals. A new Python version should need changes in this file alone.

cdef extern from "Python.h":
    bint PyLong_CheckExact(object value)
    bint PyIndex_Check(object value)
    object PyNumber_Index(object value)
    int64_t PyLong_AsLongLongAndOverflow(object value, int *overflow) except? -1
    uint64_t PyLong_AsUnsignedLongLongMask(object value) except? -1
    void *PyMem_Calloc(size_t count, size_t size)
    void PyMem_Free(void *memory)
    PyThreadState *PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState *state)
    PyObject *PyErr_Occurred()
    void PyErr_WriteUnraisable(PyObject *source)
    int PyCapsule_SetContext(object capsule, void *context) except -1
    Py_ssize_t PyDict_GET_SIZE(PyObject *dictionary)
    void PyType_Modified(type kind)
    Py_ssize_t reference_count "Py_REFCNT"(PyObject *value)

    ctypedef struct PyMethodDef:
        const char *ml_name
        void *ml_meth
        int ml_flags
        const char *ml_doc

    int METH_FASTCALL, METH_KEYWORDS
    object PyCFunction_NewEx(PyMethodDef *definition, object self, object module)

cdef extern from *:
    """
    /* Reads an int that has a single digit, as nearly all arguments do, without a function call. */
    static inline int hipb_small_int(PyObject *number, int64_t *value) {
    #if PY_VERSION_HEX >= 0x030C0000
        if (!PyUnstable_Long_IsCompact((PyLongObject *)number)) return 0;
        *value = PyUnstable_Long_CompactValue((PyLongObject *)number);
    #else
        Py_ssize_t sign = Py_SIZE(number);
        if (sign < -1 || sign > 1) return 0;
        *value = sign ? sign * (int64_t)((PyLongObject *)number)->ob_digit[0] : 0;
    #endif
        return 1;
    }

    /* Clears the pending exception and returns it, with its traceback attached. */
    static PyObject *hipb_take_error(void) {
        PyObject *kind, *error, *traceback;
        PyErr_Fetch(&kind, &error, &traceback);
        PyErr_NormalizeException(&kind, &error, &traceback);
        if (traceback) PyException_SetTraceback(error, traceback);
        Py_XDECREF(kind);
        Py_XDECREF(traceback);
        return error;
    }

    /* Makes an exception pending again, and leaves its context as it is. */
    static void hipb_restore_error(PyObject *error) {
        PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(error)), Py_NewRef(error), PyException_GetTraceback(error));
    }

    /* A built-in whose `self` is a module looks like a plain function to help(), pickle and inspect. Each of ours
       therefore has an empty module as its `self`, whose state is one pointer. */
    static PyModuleDef hipb_carrier = {PyModuleDef_HEAD_INIT, "hip._runtime.function", NULL, sizeof(void *)};
    #define hipb_carried(carrier) (*(PyObject **)PyModule_GetState(carrier))
    static PyObject *hipb_new_carrier(PyObject *carried) {
        PyObject *carrier = PyModule_Create(&hipb_carrier);
        if (carrier) hipb_carried(carrier) = Py_NewRef(carried);
        return carrier;
    }

    /* CPython does not specialize attribute look-ups on a module that has __getattr__. This regains most of the
       speed. */
    static PyObject *hipb_module_attribute(PyObject *module, PyObject *name) {
        PyObject *found = PyDict_GetItemWithError(*(PyObject **)((char *)module + PyModule_Type.tp_dictoffset), name);
        if (found) return Py_NewRef(found);
        return PyErr_Occurred() ? NULL : PyModule_Type.tp_getattro(module, name);
    }

    static PyObject *hipb_lazy_module_class(void) {
        static PyTypeObject kind = {PyVarObject_HEAD_INIT(NULL, 0) "hip._runtime.core.LazyModule"};
        kind.tp_flags = Py_TPFLAGS_DEFAULT;
        kind.tp_base = &PyModule_Type;
        kind.tp_getattro = hipb_module_attribute;
        return PyType_Ready(&kind) ? NULL : Py_NewRef((PyObject *)&kind);
    }

    #define hipb_class_dict(kind) (((PyTypeObject *)(kind))->tp_dict)
    """
    bint small_int "hipb_small_int"(object number, int64_t *value)
    object take_error "hipb_take_error"()
    void restore_error "hipb_restore_error"(object error)
    object new_carrier "hipb_new_carrier"(object carried)
    PyObject *carried_by "hipb_carried"(PyObject *carrier)
    object lazy_module_class "hipb_lazy_module_class"()
    PyObject *class_dict "hipb_class_dict"(type kind)

LazyModule = lazy_module_class()


def complete_class(type kind, dict attributes):
    """Adds attributes to a class, even to a compiled one, which `setattr` refuses to change."""
    (<dict>class_dict(kind)).update(attributes)
    PyType_Modified(kind)


class _ScannerSettings:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def parse_json(bytes text):
    """`json.loads` by its C scanner alone. Importing the package would take longer than the rest of a first call."""
    return import_late("_json").make_scanner(_ScannerSettings)(text.decode(), 0)[0]


cdef tuple NO_ARGUMENTS = ()


cdef inline object new_instance(type kind):
    """A faster `kind.__new__(kind)`, which does not look the method up."""
    return (<PyTypeObject *>kind).tp_new(kind, <PyObject *>NO_ARGUMENTS, NULL)


cdef struct CDataObject:
    # The first fields of a ctypes object. The layout is private, so `has_cdata_layout` verifies it for each class.
    Py_ssize_t ob_refcnt
    void *ob_type
    void *b_ptr
    int b_needsfree
    PyObject *b_base
    Py_ssize_t b_size


cdef bint has_cdata_layout(value) except -1:
    cdef CDataObject *fields = <CDataObject *><void *>value
    exported = memoryview(value)
    if type(value).__basicsize__ < sizeof(CDataObject):
        return False
    return fields.b_ptr == PyMemoryView_GET_BUFFER(exported).buf and fields.b_size == exported.nbytes


cdef inline void ctypes_scalar_view(value, View *view) noexcept:
    cdef CDataObject *fields = <CDataObject *><void *>value
    view.address, view.size, view.itemsize = fields.b_ptr, fields.b_size, fields.b_size


cdef bint is_ctypes_reference(value) except -1:
    """Whether `value` came from `ctypes.byref`, whose class has no public name."""
    return type(value).__name__ == "CArgObject"


cdef list ctypes_targets(pointer):
    """The objects with memory of their own that `ctypes.byref`, `pointer` or `cast` made `pointer` from."""
    if is_ctypes_reference(pointer):
        targets = [pointer._obj]
    elif isinstance(pointer, sys.modules["ctypes"]._Pointer) and isinstance(pointer._objects, dict):
        targets = list(pointer._objects.values())
    else:
        return []
    return [target for target in targets if getattr(target, "_b_needsfree_", False)]


cdef bint points_into_bytes(pointer) except -1:
    return isinstance(pointer, sys.modules["ctypes"].c_char_p) and isinstance(pointer._objects, bytes)
