"""C names as Python and Cython can spell them."""

from __future__ import annotations

import keyword

_CYTHON_WORDS = {
    "api", "by", "cdef", "cimport", "complex", "cpdef", "ctypedef", "DEF", "ELIF", "ELSE", "exec", "gil", "IF",
    "include", "new", "nogil", "NULL", "object", "print", "public", "readonly",
}  # fmt: skip


def python_name(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def cython_name(name: str) -> str:
    return name + "_" if name in _CYTHON_WORDS else python_name(name)
