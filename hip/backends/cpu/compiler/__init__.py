"""HIP C++ to code objects, by the host's C++ compiler.

`toolchain` preprocesses the source with the built-in headers, has `rewriter` turn what is left of HIP into plain C++,
and compiles that unless `cache` holds the result. `divergence` and `lockstep` add what warps need.
`tokens` and `options` read the source and hiprtc's options.
"""
