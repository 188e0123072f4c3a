"""What a library written in Python needs to stand behind ROCm's C ABI. Both back ends use it.

`library` exports the functions, `abi` decodes their arguments, and `handles` and `contexts` name their objects. A
function fails by raising one of the exceptions in `errors`.
"""
