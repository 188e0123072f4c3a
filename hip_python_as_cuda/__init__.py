"""CUDA Python's and cuDNN's names over HIP. `python -m hip_python_as_cuda program.py` runs a program with them."""
