"""The steps from a program's source to its code object."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import os
import re
from pathlib import Path, PurePosixPath

from hip.backends._bridge import abi
from hip.backends.cpu import settings
from hip.backends.cpu.compiler import attributes, cache, portability, rewriter, rocm_hiprtc
from hip.backends.cpu.compiler.cache import Compiled
from hip.backends.cpu.compiler.options import Options, Source
from hip.backends.cpu.compiler.tokens import Tokens
from hip.backends.cpu.compiler.toolchain import LINK, CompileError, Run, scratch_folder

_INCLUDE = Path(__file__).resolve().parents[1] / "include"
BUILT_IN = "__hip_built_in"  # a link to that folder, so that neither a log nor the cache's key holds a path
# Programs include these for what is built in here, as it is in ROCm's hiprtc.
_EMPTY_HEADERS = [
    *("hip_fp16", "hip_bfloat16", "hip_complex", "hip_cooperative_groups", "hip_vector_types", "hip_common"),
    *("hip_runtime_api", "hip_version", "math_functions", "device_functions"),
]
_FLAGS = [
    *("-std=gnu++17", "-O2", "-fPIC", "-fvisibility=hidden", "-ftls-model=local-dynamic", "-fsigned-char"),
    *("-fno-exceptions", "-fno-rtti", "-fno-strict-aliasing", "-fno-math-errno", "-fstack-clash-protection"),
    *("-fno-builtin-printf", "-fno-builtin-abort", "-fdiagnostics-color=never"),
]
# The rewriter's output and GPUs' attributes would draw these.
_QUIET = ["-Wno-attributes", "-Wno-unused-parameter", "-Wno-unknown-pragmas", "-Wno-psabi"]
# These make the compiler call the functions of include/hip_cpu/checking.h. Unoptimised code would also ask about the
# compiler's own guard variables, which may lie just where an overrun of a __shared__ variable would.
_CHECKING = ["-fsanitize=kernel-address,bounds", "-g", "-O2"]
_CLANG_CHECKING = ["-asan-instrumentation-with-call-threshold=0", "-asan-stack=0", "-asan-globals=0"]
_RULES = hashlib.sha256(Path(portability.__file__).read_bytes()).hexdigest()
_PRELUDE = f"{BUILT_IN}/hip_cpu/prelude.h"
_MAX_LEVELS_UP = 16  # of ".." in a header's name


def _write(path: Path, text: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.removeprefix(codecs.BOM_UTF8))


def _lay_out(source: Source, root: Path) -> Path:
    """Writes the headers, and returns the folder to compile in: deep enough that no name can climb out of `root`."""
    levels = max((PurePosixPath(name).parts.count("..") for name in source.headers), default=0)
    if levels > _MAX_LEVELS_UP or any(name.startswith("/") or BUILT_IN in name for name in source.headers):
        raise CompileError(f"a header's name must be relative, with at most {_MAX_LEVELS_UP} levels of '..'")
    folder = root.joinpath(*["in"] * levels)
    for name in _EMPTY_HEADERS:
        _write(folder / "hip" / f"{name}.h", b"")
    (folder / BUILT_IN).symlink_to(_INCLUDE)
    for name, text in source.headers.items():
        _write(folder / name, text)
    return folder


def _unit(source: Source) -> bytes:
    name = "".join("\\" + each if each in '\\"' else each if each.isprintable() else "_" for each in source.name)
    lines = [b'#line 1 "%s"' % name.encode(), source.text.removeprefix(codecs.BOM_UTF8), b""]
    for number, expression in enumerate(source.expressions):
        lines.append(b'#line 1 "name expression %d"' % number)
        lines.append(
            b'extern "C" constexpr auto __hip_name_%d __attribute__((used)) = (%s);' % (number, os.fsencode(expression))
        )
    return b"\n".join([*lines, b""])


def _unescape_name(marker: re.Match[bytes]) -> bytes:
    """Clang writes a file name's non-ASCII bytes in octal, and refuses to read that back."""
    return re.sub(rb"\\(?:([23][0-7]{2})|.)", lambda each: bytes([int(each[1], 8)]) if each[1] else each[0], marker[0])


def _lowered_names(assembly: bytes, expressions: list[str]) -> list[str]:
    symbols = dict(
        re.findall(rb"^__hip_name_(\d+):\s+\.(?:quad|xword|dword)\s+\"?([^\s\d\"+][^\s\"+]*)", assembly, re.M)
    )
    for number, expression in enumerate(expressions):
        if b"%d" % number not in symbols:
            raise CompileError(f"error: the name expression {expression!r} is not a kernel or a variable's address")
    return [os.fsdecode(symbols[b"%d" % number]) for number in range(len(expressions))]


def _macros(options: Options) -> list[str]:
    constants = abi.load("hip").constants
    macros = {
        name: constants[name] for name in ("HIP_VERSION", "HIP_VERSION_MAJOR", "HIP_VERSION_MINOR", "HIP_VERSION_PATCH")
    }
    macros["__HIP_WARP_SIZE__"] = settings.WARP_SIZE
    if options.relocatable:
        macros["__HIP_RELOCATABLE__"] = 1
    if options.checked:
        macros["__HIP_CHECKED__"] = 1
    return [f"-D{name}={value}" for name, value in macros.items()]


def _write_macro_guards(folder: Path, options: Options) -> None:
    """The built-in headers put the program's macros out of the way with these, as one such as T would break them."""
    names = [name for name in dict.fromkeys(options.macros) if name != "NDEBUG" and not name.startswith("_")]
    hiding = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in names)
    _write(folder / "__hip_hide_macros.h", hiding.encode())
    _write(folder / "__hip_restore_macros.h", "".join(f'#pragma pop_macro("{name}")\n' for name in names).encode())


class _Compilation:
    def __init__(self, folder: Path, source: Source, options: Options) -> None:
        self.run, self.source, self.options = Run(folder), source, options
        self.flags = [*_FLAGS, *options.compile, *_QUIET]
        _write_macro_guards(folder, options)

    def _preprocess(self, *macros: str) -> Tokens:
        search = ["-I.", f"-I{BUILT_IN}", "-include", _PRELUDE, *self.options.preprocess, f"-iquote{os.getcwd()}"]
        arguments = ["-E", *self.flags, "-g0", "-U_FORTIFY_SOURCE", *_macros(self.options), *macros, *search]
        text = self.run([*arguments, "-x", "c++", "-"], _unit(self.source))
        text = re.sub(rb'(?m)^# \d+ ".*\\.*', _unescape_name, text)
        tokens = rewriter.tokenize(text.decode("latin-1"), BUILT_IN)
        if tokens.is_balanced:
            self._settle_attributes(tokens)
        return tokens

    def _unknown_attributes(self, names: list[str]) -> list[str]:
        questions = "".join(f"#if !__has_attribute({name})\n{name}\n#endif\n" for name in names)
        return self.run(["-E", "-P", "-x", "c++", "-"], questions.encode()).decode().split() if names else []

    def _settle_attributes(self, tokens: Tokens) -> None:
        attributes.remove_kernel_hints(tokens)
        doubtful = attributes.doubtful(tokens)
        for name in self._unknown_attributes(list(doubtful)):
            for index in doubtful[name]:
                if name != attributes.VECTOR or not attributes.rewrite_vector(tokens, index):
                    reason = f"{self.run.command[0]} would ignore the attribute {name}, so the CPU back end refuses it"
                    raise CompileError(f"{tokens.place(index)}: error: {reason}")

    def _checking_flags(self) -> list[str]:
        if not self.options.checked:
            return []
        if b"clang" not in self.run(["--version"]):
            return _CHECKING
        return [*_CHECKING, *(part for option in _CLANG_CHECKING for part in ("-mllvm", option))]

    def _diagnose_as_rocm(self, uses_warp_size: bool) -> str:
        flags = [flag for flag in self.flags if not flag.startswith(("-W", "-w"))] + ["-Werror=narrowing"]
        if uses_warp_size:
            flags.append("-Werror=vla")
        self.run.log = ""
        with contextlib.suppress(CompileError):
            tokens = self._preprocess("-D__HIP_AS_ON_ROCM__")
            portability.mark_host_definitions(tokens)
            text = rewriter.rewrite(tokens)
            self.run(["-fsyntax-only", *flags, "-x", "c++-cpp-output", "-"], text.encode("latin-1"))
        return portability.in_diagnostics(self.run.log)

    def _predict_rocm(self, tokens: Tokens, assembly: bytes) -> str:
        found = portability.in_options(self.options) or portability.in_tokens(tokens)
        if found := found or portability.in_assembly(assembly.decode("latin-1")):
            return found
        if portability.is_suspect(tokens) or "-Wnarrowing" in self.run.log:
            return self._diagnose_as_rocm("warpSize" in tokens.words)
        return ""

    def compile(self, for_rocm: bool) -> Compiled:
        source, options, run = self.source, self.options, self.run
        tokens = self._preprocess()
        text = rewriter.rewrite(tokens, options.checked).encode("latin-1")
        flags = [*self.flags, *self._checking_flags()]
        judge = rocm_hiprtc.library() if for_rocm else None
        # Other rules, another ROCm or an option that only ROCm reads, may change what is said of the same code.
        verdict_depends_on = [_RULES, for_rocm, options.given, source.text, judge and rocm_hiprtc.identity(judge)]
        inputs = [run.identity(), flags, LINK, options.relocatable, verdict_depends_on]
        key = hashlib.sha256(repr(inputs).encode() + text).hexdigest()
        if found := cache.load(key):
            return found
        # This copy is for the log to quote. It lasts no longer, because an #include could find it.
        quoted = run.folder / source.name
        is_quoted = re.fullmatch(r"\w[\w.-]{0,99}", source.name, re.A) and not quoted.exists()
        if is_quoted:
            _write(quoted, source.text)
        assembly = run(["-S", *flags, "-x", "c++-cpp-output", "-", "-o", "-"], text)
        if is_quoted:
            quoted.unlink()
        names = _lowered_names(assembly, source.expressions)
        code = run.output(["-x", "assembler", "-", *(["-c"] if options.relocatable else LINK)], assembly)
        log, rocm_error = run.log, ""
        if judge:
            rocm_error = rocm_hiprtc.first_error(judge, source, options.given)
        elif for_rocm:
            rocm_error = self._predict_rocm(tokens, assembly)
        cache.store(key, compiled := Compiled(code, log, names, rocm_error))
        return compiled


def compile_source(source: Source, options: Options, for_rocm: bool = True) -> Compiled:
    """A shared library; or with `options.relocatable` an object file, for `link`.

    With `for_rocm`, it also finds out whether ROCm's hiprtc would refuse the source.
    """
    with scratch_folder() as root:
        return _Compilation(_lay_out(source, root), source, options).compile(for_rocm)
