// The interpreter's functions, found by name so that one build of this library serves every Python.
#pragma once

#include <dlfcn.h>

namespace cpu::python {

template <class Function>
Function* find(const char* name, const char* older_name = nullptr) {
  void* found = dlsym(RTLD_DEFAULT, name);
  return reinterpret_cast<Function*>(found || !older_name ? found : dlsym(RTLD_DEFAULT, older_name));
}

inline const auto is_finalizing = find<int()>("Py_IsFinalizing", "_Py_IsFinalizing");
inline const auto holds_gil = find<int()>("PyGILState_Check");
inline const auto drop_gil = find<void*()>("PyEval_SaveThread");
inline const auto take_gil = find<void(void*)>("PyEval_RestoreThread");
inline const auto ensure_gil = find<int()>("PyGILState_Ensure");
inline const auto release_gil = find<void(int)>("PyGILState_Release");
inline const auto pending_exception = find<void*()>("PyErr_Occurred");
inline const auto call_function = find<void*(void*, const char*, ...)>("PyObject_CallFunction");
inline const auto drop_reference = find<void(void*)>("Py_DecRef");

// Returns false if an exception is left pending on this thread. `format` is Py_BuildValue's.
template <class... Arguments>
bool call(void* function, const char* format, Arguments... arguments) {
  int state = ensure_gil();
  void* result = pending_exception() ? nullptr : call_function(function, format, arguments...);
  drop_reference(result);
  release_gil(state);
  return result;
}

}  // namespace cpu::python
