"""Debian's real HIP runtime with two devices, over a stand-in for the HSA runtime beneath it.

Validation, allocation, copies, streams, events, graphs, compilation and module loading are ROCm's own. No kernel runs,
but the contents of its dispatch packet are kept. `launcher` starts such a process, and `dispatches` looks inside one.
"""
