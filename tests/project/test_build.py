"""The build's use of Ninja: the usual variables are honoured, and only what is out of date is rebuilt."""

import ctypes
import shutil
import sys

import pytest

from codegen.build import compiler
from codegen.build.interpreter import Interpreter
from codegen.errors import GenerationError
from codegen.files import ROOT
from codegen.targets import Target
from tests.support.processes import run

SOURCE = """
#include "value.h"
static __attribute__((used)) int hidden(void) { int unused; return 0; }
__attribute__((visibility("default"))) int value = VALUE;
"""


@pytest.fixture
def build(tmp_path, monkeypatch, capfd):
    """Builds a small library in a folder with awkward characters, and returns what Ninja printed."""
    for name in ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "a b$c(d)"
    folder.mkdir()
    (folder / "value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")

    def build(suffix=".c", **variables):
        if not (source := folder / f"toy{suffix}").exists():
            source.write_text(SOURCE)
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            targets = [Target("libtoy.so", [source])]
            compiler.compile_all(targets, tmp_path, tmp_path, tmp_path / "objects", Interpreter.running())
        return capfd.readouterr().out

    build.header, build.library = folder / "value.h", tmp_path / "libtoy.so"
    return build


def value_in(library):
    copy = library.with_name(f"copy{len(list(library.parent.iterdir()))}.so")  # a path is loaded only once
    return ctypes.c_int.in_dll(ctypes.CDLL(str(shutil.copy(library, copy))), "value").value


@pytest.mark.parametrize(
    ("suffix", "variable"), [(".c", "CFLAGS"), (".c", "CPPFLAGS"), (".cpp", "CFLAGS"), (".cpp", "CXXFLAGS")]
)
def test_a_change_of_flags_rebuilds(build, suffix, variable):
    build(suffix)
    assert value_in(build.library) == 1
    build(suffix, **{variable: "'-DVALUE=(2 + 3)'"})
    assert value_in(build.library) == 5


@pytest.mark.parametrize(("suffix", "variable", "program"), [(".c", "CC", "cc"), (".cpp", "CXX", "c++")])
def test_a_change_of_compiler_rebuilds(build, suffix, variable, program):
    build(suffix)
    build(suffix, **{variable: f"env {program} -DVALUE=7"})
    assert value_in(build.library) == 7


def test_only_a_change_rebuilds(build):
    build()
    assert "no work to do" in build()
    build.header.write_text("#define VALUE 9\n")
    build()
    assert value_in(build.library) == 9


def test_symbols_stay_unless_ldflags_strips_them(build):
    build()
    assert "hidden" in run(["nm", build.library]).stdout
    assert "Compiling" not in build(LDFLAGS="-s")
    assert "hidden" not in run(["nm", build.library]).stdout


def test_warnings_and_errors_are_shown(build, capfd):
    assert "unused variable" in build(CFLAGS="-Wall")
    with pytest.raises(GenerationError, match="the build failed"):
        build(CFLAGS="-DVALUE=nonsense")
    assert "nonsense" in capfd.readouterr().out
    with pytest.raises(GenerationError, match='CFLAGS is "\'-g": No closing quotation'):
        build(CFLAGS="'-g")


GENERATE = """
import sys
from pathlib import Path
from codegen.build import compiler, project
compiler.compile_all = lambda targets, *_: print(*sorted(target.name for target in targets))
project.build_project(Path(sys.argv[1], "out"), Path(sys.argv[1], "work"), sys.argv[2:], "none")
"""


def test_libs_builds_only_what_is_needed_and_generates_only_when_something_has_changed(tmp_path):
    def generate(*libraries):
        *lines, targets = run([sys.executable, "-c", GENERATE, tmp_path, *libraries], cwd=ROOT).stdout.splitlines()
        return any("Generating" in line for line in lines[1:]), [name for name in targets.split() if "/" not in name]

    runtime = ["hip._loader.dynamic", "hip._runtime.core", "hip.backends._bridge._entries", "hip.chip", "hip.hip"]
    with_layer = sorted([*runtime, "hip.chiprtc", "hip.hiprtc", "hip_python_as_cuda._native"])
    assert generate("cuda") == (True, with_layer)
    assert generate("hip") == (True, runtime)
    assert not (tmp_path / "out/hip/hiprtc.pyx").exists()
    assert generate("hip") == (False, runtime)
    (tmp_path / "out/hip/chip.pxd").unlink()
    assert generate("hip") == (True, runtime)
    assert (tmp_path / "out/hip/chip.pxd").exists()
