from hip_python_as_cuda.ccuda cimport *
