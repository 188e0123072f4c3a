"""NVRTC over hiprtc."""
