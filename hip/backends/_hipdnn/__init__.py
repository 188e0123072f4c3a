"""hipDNN's C ABI, for any back end that supplies engines.

`api` exports the functions and `descriptors` holds their objects. `support` says which graphs can run. `formulas`,
`sliding` and `attention` state each operation once over an `algebra`, which NumPy evaluates on the CPU and `symbolic`
turns into HIP kernels. A `program` is a sequence of such kernels and of another library's calls.
"""
