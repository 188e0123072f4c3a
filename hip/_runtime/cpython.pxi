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
    void PyErr_Clear()
    list PySequence_List(object values)
    void PyErr_WriteUnraisable(PyObject *source)
    int PyCapsule_SetContext(object capsule, void *context) except -1
    Py_ssize_t PyDict_GET_SIZE(PyObject *dictionary)
    # Unlike `dict.copy` and `list(dict.items())`, it does not suspend a critical section on the dictionary. It reads
    # the entries after its last allocation, so they are still current when it returns.
    list PyDict_Items(dict dictionary)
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
    #define hipb_likely(condition) __builtin_expect(!!(condition), 1)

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

    /* Reads any int that fits in 64 bits with a sign, such as an address. */
    static inline int hipb_signed_int(PyObject *number, int64_t *value) {
        if (hipb_likely(hipb_small_int(number, value))) return 1;
        int overflow;
        *value = PyLong_AsLongLongAndOverflow(number, &overflow);
        return !overflow;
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
       therefore has an empty module as its `self`, with one more pointer at its end. */
    static Py_ssize_t hipb_carried_offset;
    #define hipb_carried(carrier) (*(PyObject **)((char *)(carrier) + hipb_carried_offset))

    static PyObject *hipb_carrier_class(void) {
        static PyTypeObject kind = {PyVarObject_HEAD_INIT(NULL, 0) "hip._runtime.core.Carrier"};
        hipb_carried_offset = PyModule_Type.tp_basicsize;
        kind.tp_basicsize = hipb_carried_offset + sizeof(PyObject *);
        kind.tp_flags = Py_TPFLAGS_DEFAULT;
        kind.tp_base = &PyModule_Type;
        return PyType_Ready(&kind) ? NULL : Py_NewRef((PyObject *)&kind);
    }
    #define hipb_carry(carrier, carried) (hipb_carried(carrier) = Py_NewRef(carried))

    #define hipb_module_dict(module) (*(PyObject **)((char *)(module) + PyModule_Type.tp_dictoffset))

    /* CPython does not specialize attribute look-ups on a module that has __getattr__. This regains most of the
       speed. Before 3.14, a dictionary has a version that changes with its contents, so a look-up can be cached. */
    #if PY_VERSION_HEX < 0x030E0000 && !defined(Py_GIL_DISABLED)
    #pragma GCC diagnostic push
    #pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    static struct hipb_attribute { PyObject *name, *value; uint64_t version; } hipb_attributes[128];
    #define hipb_dict_version(module) (((PyDictObject *)hipb_module_dict(module))->ma_version_tag)

    static __attribute__((noinline))
    PyObject *hipb_cache_attribute(PyObject *module, PyObject *name, struct hipb_attribute *cached) {
        PyObject *found = PyUnicode_CheckExact(name) ? PyDict_GetItem(hipb_module_dict(module), name) : NULL;
        if (!found) return PyModule_Type.tp_getattro(module, name);
        Py_XSETREF(cached->name, Py_NewRef(name));
        cached->value = found;
        cached->version = hipb_dict_version(module);
        return Py_NewRef(found);
    }

    static PyObject *hipb_module_attribute(PyObject *module, PyObject *name) {
        struct hipb_attribute *cached = &hipb_attributes[((uintptr_t)name >> 4) % 128];
        if (cached->name == name && cached->version == hipb_dict_version(module)) return Py_NewRef(cached->value);
        return hipb_cache_attribute(module, name, cached);
    }
    #pragma GCC diagnostic pop
    #else
    static PyObject *hipb_module_attribute(PyObject *module, PyObject *name) {
        PyObject *found;
        if (PyDict_GetItemRef(hipb_module_dict(module), name, &found)) return found;
        return PyModule_Type.tp_getattro(module, name);
    }
    #endif

    static PyObject *hipb_lazy_module_class(void) {
        static PyTypeObject kind = {PyVarObject_HEAD_INIT(NULL, 0) "hip._runtime.core.LazyModule"};
        kind.tp_flags = Py_TPFLAGS_DEFAULT;
        kind.tp_base = &PyModule_Type;
        kind.tp_getattro = hipb_module_attribute;
        return PyType_Ready(&kind) ? NULL : Py_NewRef((PyObject *)&kind);
    }

    #define hipb_class_dict(kind) (((PyTypeObject *)(kind))->tp_dict)

    static inline PyTypeObject *hipb_compiled_base(PyTypeObject *kind) {
        while (!(kind->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)) kind = kind->tp_base;
        return kind;
    }

    /* A class's version tag is unique, and changes when the class does. It is 0 until a name has been looked up in the
       class. Python 3.10 reuses tags after sys._clear_type_cache(), so there the address is mixed in. */
    static inline uint32_t hipb_class_key(PyTypeObject *kind) {
        uint32_t tag = __atomic_load_n(&kind->tp_version_tag, __ATOMIC_RELAXED);
    #if PY_VERSION_HEX < 0x030B0000
        if (tag) tag ^= (uint32_t)((uintptr_t)kind >> 4) * 0x9E3779B1U;
    #endif
        return tag;
    }

    #if PY_VERSION_HEX < 0x030D0000
    #define _PyType_LookupRef(kind, name) Py_XNewRef(_PyType_Lookup(kind, name))
    #endif
    static inline PyObject *hipb_class_attribute(PyTypeObject *kind, PyObject *name) {
        PyObject *found = _PyType_LookupRef(kind, name);
        return found ? found : Py_NewRef(Py_None);
    }

    /* Without the GIL, threads that share an object contend for its reference count, unless it is immortal. */
    #ifdef Py_GIL_DISABLED
    #define HIPB_HAS_GIL 0
    static void hipb_make_immortal(PyObject *value) {
        if (_Py_IsOwnedByCurrentThread(value)) Py_SET_REFCNT(value, (Py_ssize_t)UINT32_MAX + 1);
    }
    #else
    #define HIPB_HAS_GIL 1
    #define hipb_make_immortal(value) ((void)(value))
    #endif
    """
    bint likely "hipb_likely"(bint condition)
    bint small_int "hipb_small_int"(object number, int64_t *value)
    bint signed_int "hipb_signed_int"(object number, int64_t *value)
    object take_error "hipb_take_error"()
    void restore_error "hipb_restore_error"(object error)
    object carrier_class "hipb_carrier_class"()
    void carry "hipb_carry"(object carrier, object carried)
    PyObject *carried_by "hipb_carried"(PyObject *carrier)
    object lazy_module_class "hipb_lazy_module_class"()
    PyObject *class_dict "hipb_class_dict"(type kind)
    PyTypeObject *compiled_base "hipb_compiled_base"(PyTypeObject *kind)
    uint32_t class_key "hipb_class_key"(PyTypeObject *kind)
    object class_attribute "hipb_class_attribute"(PyTypeObject *kind, str name)
    const bint HAS_GIL "HIPB_HAS_GIL"
    void make_immortal "hipb_make_immortal"(object value)

LazyModule = lazy_module_class()
cdef object Carrier = carrier_class()


cdef uint32_t assign_class_key(kind) except? 0:
    """The result is 0 for the rare class that can have no key, such as one whose metaclass overrides `mro`."""
    class_attribute(<PyTypeObject *>kind, "__class__")
    return class_key(<PyTypeObject *>kind)


cpdef object immortal(value):
    """Marks a new object that all threads will share until the process ends, and returns it."""
    make_immortal(value)
    return value


# If threads race to complete a class, CPython's method cache may still point to the attributes of the first.
cdef list class_attributes = []


def complete_class(type kind, dict attributes):
    """Adds attributes to a class, even to a compiled one, which `setattr` refuses to change."""
    class_attributes.append((kind.__dict__.copy(), attributes))
    (<dict>class_dict(kind)).update(attributes)
    PyType_Modified(kind)


class _ScannerSettings:
    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def parse_json(bytes text):
    """`json.loads` by its C scanner alone. Importing the package would take longer than the rest of a first call."""
    return import_late("_json").make_scanner(_ScannerSettings)(text.decode(), 0)[0]


cdef inline list copy_of_list(values):
    """Before Python 3.12, `tuple(list)` and `list.copy()` can start a collection between reading the length and reading
    the items. A finalizer or another thread may empty the list then. `extend` has no such gap."""
    return PySequence_List(values)


cdef inline tuple frozen(values):
    """A tuple of the items that a list or a tuple had at one moment."""
    return values if type(values) is tuple else tuple(copy_of_list(values))


cdef tuple NO_ARGUMENTS = ()


cdef inline object new_instance(type kind):
    """A fast `kind.__new__(kind)`. It skips any `__new__` that is written in Python, as it skips `__init__`."""
    return compiled_base(<PyTypeObject *>kind).tp_new(kind, <PyObject *>NO_ARGUMENTS, NULL)


cdef struct CDataObject:
    # The first fields of a ctypes object. The layout is private, so `has_cdata_layout` verifies it for each class.
    PyObject ob_base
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


cdef inline void ctypes_scalar_view(PyObject *value, View *view) noexcept:
    cdef CDataObject *fields = <CDataObject *>value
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
