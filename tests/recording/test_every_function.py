"""Every generated function, through Python and through the C layer, against a library made from the real headers."""

import dataclasses
import json
import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hip
from codegen.description import catalogue, ctype, model
from codegen.description.storage import Store
from codegen.emit import c_layer, plan_file
from codegen.emit.c_text import declare
from codegen.files import ROOT
from codegen.names import cython_name
from codegen.plan import schema
from codegen.plan.library import plan_library
from hip._runtime import core
from tests.recording import calls, recorder
from tests.support.processes import python, run

LIBRARIES, STORE = catalogue.load(), Store()
TOTAL = sum(len(STORE[name].functions) for name in LIBRARIES)


def caller(module, functions):
    """Cython that calls function `number` of `module` with the arguments at `places`."""

    def at(index, type_):
        pointer = declare(ctype.Pointer(type_), "", lambda name: {"bool": "hipb_bool"}.get(name, name))
        return f"(<{pointer}>a[{index}])[0]"

    lines = [
        f"from {module} cimport *",
        "def call(int number, bytes places):",
        "    cdef void **a = <void **><char *>places",
    ]
    for number, each in enumerate(functions):
        call = f"{cython_name(each.name)}({', '.join(at(i, param.type) for i, param in enumerate(each.params))})"
        lines.append(f"    {'el' * bool(number)}if number == {number}:")
        lines.append(
            f"        {call}" if each.result == ctype.VOID else f"        {at(len(each.params), each.result)} = {call}"
        )
    return "\n".join(lines) + "\n"


def compiled(source, text):
    source.write_text(text)
    run([sys.executable, "-m", "cython", "-3", "-I", Path(hip.__file__).parents[1], source])
    include = sysconfig.get_path("include")
    run(["cc", "-w", "-shared", "-fPIC", f"-I{include}", source.with_suffix(".c"), "-o", source.with_suffix(".so")])


def report(program, library, folder):
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(ROOT), str(folder)])
    return python(f"import sys\nfrom tests.recording import calls\n{program}", library, PYTHONPATH=path, cwd=folder)


def test_through_python(library, tmp_path):
    assert report("print(*calls.through_python(sys.argv[1]), sep='\\n')", library, tmp_path) == [str(TOTAL)]


def test_through_the_c_layer(library, tmp_path):
    def build(name):
        compiled(tmp_path / f"calls_{name}.pyx", caller(f"hip.c{name}", STORE[name].functions.values()))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, LIBRARIES))
    assert report("print(*calls.through_c_layer(sys.argv[1]), sep='\\n')", library, tmp_path) == [str(TOTAL)]


def mutated(name, change):
    """HIP's description with one function's parameters changed, and no other function."""
    function = STORE["hip"].functions[name]
    wrong = dataclasses.replace(function, params=tuple(change(*function.params)))
    types = [each for each in STORE["hip"].declarations if isinstance(each, model.TypeDeclaration)]
    return dataclasses.replace(STORE["hip"], declarations=(*types, wrong))


def retyped(param, name):
    return dataclasses.replace(param, type=ctype.Named(name))


@pytest.mark.parametrize(
    ("name", "change", "problem"),
    [
        ("hipMemcpy", lambda dst, src, size, kind: [dst, src, size, kind], None),
        ("hipMemcpy", lambda dst, src, size, kind: [src, dst, size, kind], "dst did not arrive"),
        ("hipMemcpy", lambda dst, src, size, kind: [dst, src, retyped(size, "unsigned int"), kind], "OverflowError"),
        ("hipMemGetInfo", lambda free, total: [free, dataclasses.replace(total, type=ctype.parse("int *"))], "total"),
    ],
)
def test_a_wrong_description_is_caught_through_python(library, name, change, problem):
    scope, listener = mutated(name, change), recorder.Recorder(library)
    plan = plan_library(LIBRARIES["hip"], scope, strict=False).functions[name]
    entry = json.loads(schema.dumps(plan_file.function_entry(plan, scope)))
    thunk = hip.hip._thunk(hip.hip._namespace.plan(name)["signature"])
    address = calls.ctypes.cast(listener.library[name], calls.ctypes.c_void_p).value
    function = core.builtin(core.Function(name, entry, thunk, lambda _: address), "mutant")
    found = list(calls.PythonCall(listener, function, plan).problems())
    assert any(each.startswith(problem) for each in found) if problem else not found


@pytest.mark.parametrize(
    ("change", "wrong"),
    [
        (lambda dst, value, size: [dst, size, value], "['sizeBytes']"),
        (lambda dst, value, size: [dst, value, retyped(size, "unsigned int")], "['sizeBytes']"),
    ],
)
def test_a_wrong_description_is_caught_through_the_c_layer(library, tmp_path, change, wrong):
    scope = mutated("hipMemset", change)
    (tmp_path / "mutant.pxd").write_text(c_layer.pxd(scope, LIBRARIES["hip"]))
    compiled(tmp_path / "wrong.pyx", caller("mutant", scope.functions.values()))
    program = "import wrong\nlistener = calls.connect(sys.argv[1])\n"
    program += "print(calls.c_layer_problems(listener, lambda places: wrong.call(0, places), 'hipMemset'))"
    assert report(program, library, tmp_path) == [wrong]
