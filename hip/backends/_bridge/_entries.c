// The C functions that stand for Python ones. Unlike a ctypes callback, which prints an exception and drops it, these
// leave it pending on the calling thread, so that it reaches the program from the call itself.
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char* symbol;
  void (*address)(void);
  intptr_t failure;  // the result at which a cimported call looks for an exception
  PyObject* function;
} Entry;

static intptr_t enter(size_t index, void* arguments);

// A function for each symbol, which passes its arguments to `enter` as a struct; and the array `entries`.
#include "bridge_entries.h"

static intptr_t enter(size_t index, void* arguments) {
  const Entry* entry = &entries[index];
  PyGILState_STATE state = PyGILState_Ensure();
  PyObject* result = PyErr_Occurred() ? NULL : PyObject_CallFunction(entry->function, "n", (Py_ssize_t)arguments);
  intptr_t value = result ? PyLong_AsSsize_t(result) : entry->failure;
  Py_XDECREF(result);
  PyGILState_Release(state);
  return value;
}

static PyObject* bind(PyObject* module, PyObject* arguments) {
  const char* symbol;
  PyObject* function;
  if (!PyArg_ParseTuple(arguments, "sO", &symbol, &function)) return NULL;
  for (Entry* entry = entries; entry->symbol; ++entry) {
    if (strcmp(entry->symbol, symbol) != 0) continue;
    // The first function stays for good, since another thread may be calling it.
    PyObject* unbound = NULL;
    if (__atomic_compare_exchange_n(&entry->function, &unbound, function, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      Py_INCREF(function);
    return PyLong_FromVoidPtr((void*)entry->address);
  }
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"bind", bind, METH_VARARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "hip.backends._bridge._entries", NULL, -1, methods};

PyMODINIT_FUNC PyInit__entries(void) {
  PyObject* module = PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
  if (module) PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
  return module;
}
