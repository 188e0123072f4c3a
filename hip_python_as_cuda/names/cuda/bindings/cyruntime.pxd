from hip_python_as_cuda.bindings.cyruntime cimport *
