# The C behind every cimported function: it asks the loader for its address at its first call, and caches it.

cdef extern from * nogil:
    r"""
    #include <stdbool.h>

    /* Returns a new reference to the `_library` of a module such as "hip.chip", or NULL with an exception set.
       It is cached in the interpreter's own dictionary, because nothing can be imported while Python exits. */
    static __attribute__((cold, unused))
    PyObject *hipb_library(const char *module_name) {
        PyObject *cache = PyInterpreterState_GetDict(PyInterpreterState_Get());
        PyObject *library = cache ? PyDict_GetItemString(cache, module_name) : NULL;
        if (library) {
            Py_INCREF(library);
            return library;
        }
        PyObject *module = PyImport_ImportModule(module_name);
        if (!module) return NULL;
        library = PyObject_GetAttrString(module, "_library");
        Py_DECREF(module);
        if (library && cache && PyDict_SetItemString(cache, module_name, library) < 0) Py_CLEAR(library);
        return library;
    }

    /* Returns NULL with a Python exception set if the symbol cannot be resolved. */
    static __attribute__((cold, noinline, unused))
    void *hipb_resolve(void **slot, const char *module_name, const char *name) {
        PyGILState_STATE gil = PyGILState_Ensure();
        PyObject *library = hipb_library(module_name);
        PyObject *found = library ? PyObject_CallMethod(library, "address", "s", name) : NULL;
        void *address = found ? PyLong_AsVoidPtr(found) : NULL;
        Py_XDECREF(found);
        Py_XDECREF(library);
        __atomic_store_n(slot, address, __ATOMIC_RELEASE);
        PyGILState_Release(gil);
        return address;
    }

    #define HIPB_ADDRESS(module, name) \
        static void *slot; \
        void *address = __atomic_load_n(&slot, __ATOMIC_ACQUIRE); \
        if (__builtin_expect(!address, 0)) address = hipb_resolve(&slot, module, name);

    #define HIPB_FUNCTION(module, name, c_name, params, args, result, failure) \
        static inline result c_name params { \
            HIPB_ADDRESS(module, name) \
            return address ? ((result (*) params)address) args : failure; \
        }

    /* A void function returns 0 or -1 here, so that its caller need not take the GIL to look for an exception. */
    #define HIPB_PROCEDURE(module, name, c_name, params, args) \
        static inline int c_name params { \
            HIPB_ADDRESS(module, name) \
            if (address) ((void (*) params)address) args; \
            return address ? 0 : -1; \
        }

    #define HIPB_ZERO(type) __extension__({ type zero; memset(&zero, 0, sizeof zero); zero; })
    """
    ctypedef bint hipb_bool "bool"

cdef extern from *:
    object hipb_library(const char *module_name)
