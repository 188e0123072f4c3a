"""A user's Cython module, alone and beside the real headers."""

import json
import sys
import sysconfig
from pathlib import Path

import pytest

import hip
from codegen.description import catalogue, ctype, model, storage
from codegen.emit.c_layer import BUILT_INTO_CYTHON
from codegen.emit.c_text import declare
from codegen.extract import headers
from codegen.names import cython_name
from tests.support.hsa import launcher
from tests.support.processes import python, run
from tests.support.real_headers import include

USER_MODULE = Path(__file__).with_name("user_module.pyx").read_text()
BESIDE = """
cdef extern from "hip/hip_runtime_api.h":
    ctypedef struct real_properties "hipDeviceProp_t":
        pass
    ctypedef struct real_stream "struct ihipStream_t"
    real_stream *real_per_thread "hipStreamPerThread"
    int hipErrorNotReady

cdef extern from *:
    "static int takes_real(hipStream_t stream) { return stream == hipStreamPerThread; }"
    bint takes_real(chip.hipStream_t stream)

def agrees():
    same_size = sizeof(real_properties) == sizeof(chip.hipDeviceProp_t)
    return same_size and hipErrorNotReady == chip.hipErrorNotReady and takes_real(chip.hipStreamPerThread)
"""
SETUP = """
    import sys
    from Cython.Build import cythonize
    from setuptools import Extension, setup
    extension = Extension("user", ["user.pyx"], language=sys.argv[1], extra_compile_args=sys.argv[2:])
    setup(ext_modules=cythonize([extension], language_level=3), script_args=["build_ext", "--inplace"])
"""


def real_flags():
    return [f"-isystem{include()}", "-D__HIP_PLATFORM_AMD__"]


def build(folder, source, language, flags):
    (folder / "user.pyx").write_text(source)
    python(SETUP, language, *flags, cwd=folder, CFLAGS="-O0", CXXFLAGS="-O0")
    return folder


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return build(tmp_path_factory.mktemp("user"), USER_MODULE, "c", [])


def test_it_builds_with_no_headers_and_no_flags_and_runs(user):
    program = "import user; print(user.round_trip(b'abc'))"
    assert python(program, cwd=user, HIP_PYTHON_BACKEND="cpu") == ["(0, b'abc')"]


def test_its_declarations_need_no_library(user):
    found = json.loads(python("import json, user; print(json.dumps(user.declarations()))", cwd=user)[0])
    assert found == {
        "size": 1472, "bits": 1 << 7, "anonymous": 3, "stream": 2, "flag": 2**31, "extent": 3, "others": [112, 6],
    }  # fmt: skip


def test_a_missing_library_raises_in_the_caller_whatever_the_result_type(user):
    program = """
        import user
        from hip import chip, croctx
        chip.DLL = croctx.DLL = b"libabsent.so"
        for call in (user.status_call, user.void_call, user.pointer_call, user.record_call):
            try:
                call()
            except RuntimeError as error:
                print(str(error).partition(".")[0])
    """
    functions = ["hipDeviceSynchronize", "roctxMarkA", "hipGetErrorName", "hipCreateChannelDesc"]
    assert python(program, cwd=user) == [f"{function}: cannot load libabsent" for function in functions]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_it_builds_beside_the_real_headers(tmp_path, language):
    build(tmp_path, USER_MODULE + BESIDE, language, real_flags())
    program = "import user; print(user.agrees(), user.round_trip(b'abc'))"
    assert python(program, cwd=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["True (0, b'abc')"]


def test_the_forms_of_hip_python_compile_and_run(tmp_path):
    build(
        tmp_path, Path(__file__).with_name("older_forms.pyx").read_text(), "c", ["-Werror=incompatible-pointer-types"]
    )
    program = "import user; print(user.sizes(), user.wrappers(64))"
    assert python(program, cwd=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["(True, 4294967295) (64, 64, 64)"]


def uses_of(scope):
    """A statement for each declaration. `p` is a `void *`, from which a value of any type is read."""
    module = f"c{scope.library}"

    def spell(name):
        if name in BUILT_INTO_CYTHON:
            return name
        return f"{module}.{name}" if name in scope.types else "hipb_bool" if name == "bool" else name

    def value(type_):
        return f"(<{declare(ctype.Pointer(type_), '', spell)}>p)[0]"

    for each in scope.declarations:
        name = f"{module}.{cython_name(each.name)}"
        target = scope.functions.get(each.target, each) if isinstance(each, model.Alias) else each
        if isinstance(target, model.Function | model.Constructor):
            yield f"{name}({', '.join(value(param.type) for param in target.params)})"
        elif isinstance(each, model.Constant | model.Initializer):
            yield f"{value(each.type)} = {name}"
        elif isinstance(each, model.Enum):
            yield from (f"n += {module}.{cython_name(member)}" for member in each.members)
        elif isinstance(each, model.Alias) and each.target in scope.members:
            yield f"n += {name}"
        elif not isinstance(each, model.Skipped) and each.name not in BUILT_INTO_CYTHON:
            yield f"p = <void *><{name} *>p"
        if isinstance(each, model.Record):
            for field in scope.flat_fields(each):
                member = f"(<{name} *>p).{cython_name(field.name)}"
                yield f"n += {member}" if field.bits else f"p = <void *>&{member}"


def test_every_declaration_is_usable_without_the_gil(tmp_path):
    libraries, store = catalogue.load(), storage.Store()
    lines = ["from libc.stdint cimport *", "from hip._loader.first_call cimport hipb_bool"]
    for name in libraries:
        lines += [f"from hip cimport c{name}", f"cdef void use_{name}(void *p, long n) except * nogil:"]
        lines += [f"    {use}" for use in uses_of(store[name])]
    (tmp_path / "uses.pyx").write_text("\n".join(lines))
    run([sys.executable, "-m", "cython", "-3", "-I", Path(hip.__file__).parents[1], "uses.pyx"], cwd=tmp_path)
    check = ["-fsyntax-only", "-Werror", "-isystem", sysconfig.get_path("include"), "uses.c"]
    run(["cc", *check], cwd=tmp_path)
    packaged = [each for each in libraries.values() if headers.has_header(each.headers[0], [include()])]
    flags = dict.fromkeys(flag for each in packaged for flag in each.flags)
    real = [f"-include{header}" for each in packaged for header in headers.of_library(each, [include()])]
    run(["c++", "-xc++", "-std=c++20", *real_flags(), *flags, *real, *check], cwd=tmp_path)
    generated = (tmp_path / "uses.c").read_text()
    assert all(f"hipb_{function}(" in generated for name in libraries for function in store[name].functions)


@pytest.mark.parametrize("holder", ["owner", "user.owner"])
def test_a_first_call_works_while_python_exits(user, holder):
    """A compiled module's variables go last, after the globals of every module that was imported after it."""
    program = f"""
        import os, user
        from hip import hip
        hip.hipInit(0)
        class Owner:
            def __del__(self, round_trip=user.round_trip, write=os.write):
                write(1, repr(round_trip(b"abc")).encode())
        {holder} = Owner()
    """
    assert python(program, cwd=user, HIP_PYTHON_BACKEND="cpu") == ["(0, b'abc')"]
    assert launcher.python(program, cwd=user) == ["(0, b'abc')"]
