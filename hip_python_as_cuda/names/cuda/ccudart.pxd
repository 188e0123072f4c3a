from hip_python_as_cuda.ccudart cimport *
