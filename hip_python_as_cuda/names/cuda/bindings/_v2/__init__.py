"""NVIDIA's newer interfaces."""
