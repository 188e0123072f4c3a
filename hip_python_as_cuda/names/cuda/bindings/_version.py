from hip_python_as_cuda.bindings import __version__ as __version__
