"""Running the host's C++ compiler."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from hip.backends._bridge import abi
from hip.backends.cpu import settings
from hip.backends.cpu.compiler import cache
from hip.backends.cpu.compiler.cache import Compiled
from hip.backends.cpu.compiler.options import Options
from hip.backends.cpu.compiler.rewriter import rewrite

_INCLUDE = Path(__file__).resolve().parents[1] / "include"
_BUILT_IN = "__hip_built_in"  # a link to that folder, so that neither a log nor the cache's key holds a path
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
_LINK = ["-shared", "-Wl,--no-undefined,-Bsymbolic,--as-needed", "-lm"]
_MAX_LEVELS_UP = 16  # of ".." in a header's name


class CompileError(Exception):
    """Its text is the log."""


class NoCompiler(CompileError):
    pass


@dataclass
class Source:
    text: bytes
    name: str
    headers: dict[str, bytes] = field(default_factory=dict)
    expressions: list[str] = field(default_factory=list)


def _compiler() -> list[str]:
    chosen = os.environ.get("CXX", "").strip()
    with contextlib.suppress(ValueError):
        for command in [shlex.split(chosen)] if chosen else [["c++"], ["g++"], ["clang++"]]:
            if found := shutil.which(command[0]):
                return [os.path.abspath(found), *command[1:]]
    lack = f"CXX names {chosen!r}, which was not found" if chosen else "c++, g++ and clang++ are not on PATH"
    raise NoCompiler(f"the CPU back end compiles kernels with a C++ compiler, and {lack}. Install g++, or set CXX.")


class _Run:
    """The compiler's runs in one folder, and their log."""

    def __init__(self, folder: Path) -> None:
        self.command, self.folder, self.log = _compiler(), folder, ""

    def __call__(self, arguments: list[str], text: bytes = b"") -> bytes:
        environment = {**os.environ, "LC_ALL": "C"}
        command = [*self.command, *arguments]
        done = subprocess.run(command, input=text, cwd=self.folder, env=environment, capture_output=True)
        self.log += done.stderr.decode(errors="replace")
        if done.returncode:
            raise CompileError(self.log or f"{self.command[0]} ended with status {done.returncode}")
        return done.stdout

    def output(self, arguments: list[str], text: bytes = b"") -> bytes:
        self([*arguments, "-o", "__hip_output"], text)
        return (self.folder / "__hip_output").read_bytes()

    def identity(self) -> list[object]:
        programs = [os.stat(path) for path in map(shutil.which, self.command) if path]
        return [platform.machine(), self.command, [(each.st_size, each.st_mtime_ns) for each in programs]]


def _write(path: Path, text: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.removeprefix(codecs.BOM_UTF8))


def _lay_out(source: Source, root: Path) -> Path:
    """Writes the headers, and returns the folder to compile in: deep enough that no name can climb out of `root`."""
    levels = max((PurePosixPath(name).parts.count("..") for name in source.headers), default=0)
    if levels > _MAX_LEVELS_UP or any(name.startswith("/") or _BUILT_IN in name for name in source.headers):
        raise CompileError(f"a header's name must be relative, with at most {_MAX_LEVELS_UP} levels of '..'")
    folder = root.joinpath(*["in"] * levels)
    for name in _EMPTY_HEADERS:
        _write(folder / "hip" / f"{name}.h", b"")
    (folder / _BUILT_IN).symlink_to(_INCLUDE)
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
    return [f"-D{name}={value}" for name, value in macros.items()] + ["-D__HIP_RELOCATABLE__"] * options.relocatable


def _compile_in(run: _Run, source: Source, options: Options) -> Compiled:
    flags = [*_FLAGS, *options.compile, *_QUIET]
    search = [
        "-I.",
        f"-I{_BUILT_IN}",
        "-include",
        f"{_BUILT_IN}/hip_cpu/prelude.h",
        *options.preprocess,
        f"-iquote{os.getcwd()}",
    ]
    text = run(["-E", *flags, "-g0", "-U_FORTIFY_SOURCE", *_macros(options), *search, "-x", "c++", "-"], _unit(source))
    text = re.sub(rb'(?m)^# \d+ ".*\\.*', _unescape_name, text)
    text = rewrite(text.decode("latin-1"), _BUILT_IN).encode("latin-1")
    key = hashlib.sha256(repr([run.identity(), flags, _LINK, options.relocatable]).encode() + text).hexdigest()
    if found := cache.load(key):
        return found
    if re.fullmatch(r"\w[\w.-]{0,99}", source.name, re.A) and not (run.folder / source.name).exists():
        _write(run.folder / source.name, source.text)  # for the log to quote; any earlier, #include could find it
    assembly = run(["-S", *flags, "-x", "c++-cpp-output", "-", "-o", "-"], text)
    names = _lowered_names(assembly, source.expressions)
    code = run.output(["-x", "assembler", "-", *(["-c"] if options.relocatable else _LINK)], assembly)
    cache.store(key, compiled := Compiled(code, run.log, names))
    return compiled


def compile_source(source: Source, options: Options) -> Compiled:
    """A shared library; or with `options.relocatable` an object file, for `link`."""
    try:
        with tempfile.TemporaryDirectory(prefix="hiprtc-") as root:
            return _compile_in(_Run(_lay_out(source, Path(root))), source, options)
    except OSError as error:
        raise CompileError(f"error: {error}") from None


def link(objects: list[bytes]) -> bytes:
    try:
        with tempfile.TemporaryDirectory(prefix="hiprtc-") as root:
            run, names = _Run(Path(root)), [f"input{number}.o" for number in range(len(objects))]
            for name, data in zip(names, objects, strict=True):
                (run.folder / name).write_bytes(data)
            return run.output([*names, *_LINK])
    except OSError as error:
        raise CompileError(f"error: {error}") from None
