"""Running libclang, and asking it for the values of expressions."""

from __future__ import annotations

import ctypes
import os
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, Diagnostic, TranslationUnit

from codegen.errors import GenerationError
from codegen.extract.headers import MissingHeader

MAIN_FILE = "hip_bindings_input.cpp"
_PROBE_PREFIX = "hip_bindings_probe_"
_INTEGER, _FLOAT, _STRING = 1, 2, 4  # CXEvalResultKind


@cache
def _builtin_headers() -> str:
    """PyPI's libclang has no stddef.h of its own, so it borrows the C compiler's."""
    command = ["cc", "-print-file-name=include"]
    try:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError) as error:
        raise GenerationError(f"reading headers needs a C compiler, `cc`: {error}") from None


@cache
def _evaluator() -> ctypes.CDLL:
    """libclang, with the evaluation calls that its Python package leaves out."""
    lib: ctypes.CDLL = cindex.conf.lib
    lib.clang_Cursor_Evaluate.argtypes, lib.clang_Cursor_Evaluate.restype = [Cursor], ctypes.c_void_p
    for name, result in {
        "getKind": ctypes.c_int,
        "isUnsignedInt": ctypes.c_uint,
        "getAsLongLong": ctypes.c_longlong,
        "getAsUnsigned": ctypes.c_ulonglong,
        "getAsDouble": ctypes.c_double,
        "getAsStr": ctypes.c_char_p,
        "dispose": None,
    }.items():
        function = getattr(lib, f"clang_EvalResult_{name}")
        function.argtypes, function.restype = [ctypes.c_void_p], result
    return lib


def evaluate(cursor: Cursor) -> int | float | str | None:
    """The value of an expression, or of a variable's initialiser; None if it has no constant one."""
    lib = _evaluator()
    result = lib.clang_Cursor_Evaluate(cursor)
    if not result:
        return None
    try:
        kind = lib.clang_EvalResult_getKind(result)
        if kind == _INTEGER:
            unsigned = lib.clang_EvalResult_isUnsignedInt(result)
            return int((lib.clang_EvalResult_getAsUnsigned if unsigned else lib.clang_EvalResult_getAsLongLong)(result))
        if kind == _FLOAT:
            return float(lib.clang_EvalResult_getAsDouble(result))
        return str(lib.clang_EvalResult_getAsStr(result).decode(errors="replace")) if kind == _STRING else None
    finally:
        lib.clang_EvalResult_dispose(result)


@dataclass(frozen=True)
class Parser:
    """Parses as C++: some headers are not legal C, and C loses the default arguments."""

    headers: list[str]
    include_dirs: list[Path]
    flags: list[str]

    def _parse(self, tail: str, options: int) -> TranslationUnit:
        source = "".join(f"#include <{header}>\n" for header in self.headers) + tail
        arguments = ["-xc++", "-std=c++17", "-w", "-ferror-limit=0", "-idirafter", _builtin_headers(), *self.flags]
        arguments += [f"-I{os.fspath(folder)}" for folder in self.include_dirs]
        return cindex.Index.create().parse(MAIN_FILE, arguments, [(MAIN_FILE, source)], options)

    def parse(self, tail: str = "") -> TranslationUnit:
        """The headers, then `tail`. libclang goes on past an error with guessed types, so any error is fatal."""
        unit = self._parse(tail, TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        for problem in unit.diagnostics:
            if problem.severity >= Diagnostic.Error:
                where = problem.location
                kind = MissingHeader if problem.spelling.endswith("file not found") else GenerationError
                raise kind(f"{where.file.name if where.file else 'libclang'}:{where.line}: {problem.spelling}")
        return unit

    def probe(self, expressions: list[str], preamble: str = "") -> dict[str, Cursor]:
        """For each of `expressions` that compiles, a variable initialised with it. `preamble` must be one line."""
        first_line = len(self.headers) + 2
        lines = (f"static const auto {_PROBE_PREFIX}{i} = {text};\n" for i, text in enumerate(expressions))
        unit = self._parse(preamble + "\n" + "".join(lines), TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
        failed = {
            problem.location.line - first_line
            for problem in unit.diagnostics
            if problem.severity >= Diagnostic.Error
            and problem.location.file
            and problem.location.file.name == MAIN_FILE
        }
        probes = {
            int(cursor.spelling.removeprefix(_PROBE_PREFIX)): cursor
            for cursor in unit.cursor.get_children()
            if cursor.spelling.startswith(_PROBE_PREFIX)
        }
        return {expressions[i]: cursor for i, cursor in probes.items() if i not in failed}
