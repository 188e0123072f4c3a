"""HIP C++ to code objects, by the host's C++ compiler.

`compilation` preprocesses the source with the built-in headers, has `rewriter` and `attributes` turn what is left of
HIP into plain C++, and has `toolchain` compile that unless `cache` holds the result. `divergence` and `lockstep` add
what warps need. `rocm_hiprtc`, or without ROCm `portability`, says whether the source would compile for a GPU.
`tokens` and `options` read the source and hiprtc's options, and `debug_info` finds the line of a fault.
"""
