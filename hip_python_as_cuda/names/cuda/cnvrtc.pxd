from hip_python_as_cuda.cnvrtc cimport *
