# What a library's module needs in order to be filled late.

cdef extern from *:
    """
    /* CPython gives up its fast look-up for a module that has __getattr__. This gets most of it back. */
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
    object lazy_module_class "hipb_lazy_module_class"()
    PyObject *class_dict "hipb_class_dict"(type kind)
    void PyType_Modified(type kind)

LazyModule = lazy_module_class()


def complete_class(type kind, dict attributes):
    """Adds to a compiled class, which `setattr` refuses to change."""
    (<dict>class_dict(kind)).update(attributes)
    PyType_Modified(kind)
