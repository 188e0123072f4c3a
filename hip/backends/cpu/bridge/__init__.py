"""What a library written in Python needs to stand behind ROCm's C ABI.

`library` exports the functions, `abi` decodes their arguments, `handles` and `contexts` name their objects, `memory`
gives checked NumPy views of what pointers point to, and `streams` queues the work. A function fails by raising one of
`errors`.
"""
