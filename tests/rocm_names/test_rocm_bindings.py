"""`rocm.bindings`, with AMD's own wheels as the judge of its names and forms."""

import ctypes
import errno
import importlib
import inspect
import json
import sys

import pytest
from rocm import version
from rocm.bindings import hip as hip10
from rocm.bindings import hiprtc, hipsparse, rccl
from rocm.bindings.util import types

import hip
from codegen.description import catalogue
from codegen.files import ROOT
from tests.support.processes import python, run
from tests.support.stand_ins import library, runtime
from tools import pypi

LIBRARIES = [name for name in catalogue.load() if name != "hipdnn"]  # AMD ships that one unbuilt.
AMDS_FUNCTIONS = """
    import importlib, inspect, json, sys
    sys.path.insert(0, sys.argv[1])
    print(json.dumps({
        library: {
            name: list(inspect.signature(each).parameters)
            for name, each in vars(importlib.import_module(f"rocm.bindings.{library}")).items()
            if inspect.isroutine(each) and not name.startswith("_")
        }
        for library in sys.argv[2:]
    }))
"""
# AMD takes a parameter here that the C function only writes, in the place of one that it reads.
BROKEN_IN_AMDS = {"hipMipmappedArrayGetLevel", "ncclParamGetParameter", "ncclParamGetAllParameterKeys"}


def test_every_function_of_amds_is_there_with_its_keywords():
    alone = (sys.executable, "-I", "-S")
    amds = json.loads(python(AMDS_FUNCTIONS, pypi.amd_bindings(), *LIBRARIES, command=alone)[0])
    lacking = set()
    for name, functions in amds.items():
        module = importlib.import_module(f"rocm.bindings.{name}")
        for function, keywords in functions.items():
            ours = {each.rstrip("_") for each in inspect.signature(getattr(module, function)).parameters}
            if not {each.rstrip("_") for each in keywords} <= ours:
                lacking.add(function)
    assert sum(map(len, amds.values())) > 3300
    assert lacking == BROKEN_IN_AMDS


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_objects_are_hips(name):
    ours, theirs = getattr(hip, name), importlib.import_module(f"rocm.bindings.{name}")
    wrapped = {each for each in ours.__all__ if getattr(theirs, each) is not getattr(ours, each)}
    assert all(getattr(theirs, each).__wrapped__ is getattr(ours, each) for each in wrapped)
    assert len(wrapped) < 20
    assert set(theirs.__all__) == {*ours.__all__, "has_symbol"} <= set(dir(theirs))
    assert importlib.import_module(f"rocm.bindings.cy{name}") is getattr(hip, f"c{name}")


def test_a_function_with_no_status_gains_one_here_and_not_in_hip():
    failure = hiprtc.hiprtcResult.HIPRTC_ERROR_COMPILATION
    (words,) = hip.hiprtc.hiprtcGetErrorString(failure)
    assert hiprtc.hiprtcGetErrorString(result=failure) == (hiprtc.hiprtcResult.HIPRTC_SUCCESS, words)
    status, _ = hipsparse.hipsparseGetErrorName(0)
    assert status is hipsparse.hipsparseStatus_t.HIPSPARSE_STATUS_SUCCESS


def test_gather_takes_its_count_under_either_name(tmp_path):
    source = "int ncclGather(void *a, void *b, long count) { return count; }\n"
    source += "".join(
        f"int {name}(void *c, int *n) {{ return *n = 0; }}" for name in ("ncclCommCount", "ncclCommUserRank")
    )
    library(tmp_path / "lib/librccl.so.1", source)
    program = """
        from rocm.bindings import rccl
        rest = dict(sendbuff=bytes(4), recvbuff=bytearray(4), datatype=0, root=0, comm=8, stream=None)
        print(int(rccl.ncclGather(count=3, **rest)[0]), int(rccl.ncclGather(sendcount=4, **rest)[0]))
    """
    assert python(program, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="rocm") == ["3 4"]
    with pytest.raises(TypeError, match="got both 'count' and its older name, 'sendcount'"):
        rccl.ncclGather(count=1, sendcount=2)


def test_hipfile_reports_its_failures(tmp_path):
    runtime(tmp_path, source="int hipPeekAtLastError(void) { return 2; }")
    source = f"""
        #include <errno.h>
        long hipFileRead(void *file, void *buffer, long size) {{ errno = {errno.EIO}; return size > 4 ? -1 : size; }}
        struct status {{ int err, hip; }};
        struct status hipFileDriverOpen(void) {{ return (struct status){{5001, 0}}; }}
        struct status hipFileGetVersion(int *a, int *b, int *c) {{ *b = 4, *c = 1; return (struct status){{0}}; }}
    """
    library(tmp_path / "lib/libhipfile.so.0", source)
    program = """
        from hip import Error, check
        from rocm.bindings import hipfile
        print(hipfile.hipFileRead(8, bytearray(8), 4, 0, 0), hipfile.hipFileRead(8, bytearray(8), 8, 0, 0))
        print(check(hipfile.hipFileGetVersion()))
        for call in (lambda: hipfile.hipFileRead(8, bytearray(8), 8, 0, 1), lambda: check(hipfile.hipFileDriverOpen())):
            try:
                call()
            except (ValueError, Error) as error:
                print(getattr(error, "name", error))
    """
    assert python(program, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="rocm") == [
        f"(4, 0, 0) (-1, {errno.EIO}, 2)",
        "(0, 4, 1)",
        "hipFileRead() argument 'buffer_base': the call needs 9 bytes of it, and it has 8",
        "hipFileDriverNotInitialized",
    ]


def test_has_symbol_asks_the_library_or_the_back_end(tmp_path):
    program = """
        from rocm.bindings import amdsmi, hip
        names = "hipGetDeviceCount", b"hipMalloc", "hipTexRefSetArray", "absent", "hipGetDeviceCount\\0", ""
        print(*(int(hip.has_symbol(name)) for name in names), int(amdsmi.has_symbol("absent")))
    """
    runtime(tmp_path)
    assert python(program, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="rocm") == ["1 0 0 0 0 0 0"]
    assert python(program, HIP_PYTHON_BACKEND="cpu") == ["1 1 0 0 0 0 0"]
    with pytest.raises(TypeError, match=r"has_symbol\(\) argument 'name'"):
        rccl.has_symbol(None)


def test_the_versions_are_amds():
    program = "import sys; sys.path.insert(0, sys.argv[1]); import rocm.version as v\n"
    program += "print(repr({name: getattr(v, name) for name in dir(v) if name.upper().startswith(('HIP_', 'ROCM_'))}))"
    (amds,) = python(program, pypi.amd_bindings(), command=(sys.executable, "-I", "-S"))
    assert (
        repr({name: getattr(version, name) for name in dir(version) if name.upper().startswith(("HIP_", "ROCM_"))})
        == amds
    )


@pytest.mark.parametrize(
    ("kind", "element"),
    [("Int", ctypes.c_int), ("Unsigned", ctypes.c_uint), ("Long", ctypes.c_long), ("UnsignedLong", ctypes.c_ulong),
     ("Int64", ctypes.c_int64), ("UInt64", ctypes.c_uint64)],
)  # fmt: skip
def test_lists_and_pointers_hold_c_numbers(kind, element):
    listed, single = getattr(types, f"ListOf{kind}"), getattr(types, f"PointerTo{kind}")
    extreme = element(2 ** (8 * ctypes.sizeof(element) - 1)).value
    made = listed([1, extreme, 3])
    assert (
        list((element * 3).from_address(int(made))) == made.to_list() == [made[0], made[1], made[-1]] == [1, extreme, 3]
    )
    assert listed.allocate(2).to_tuple() == (0, 0)
    with pytest.raises(IndexError):
        made[3]
    with pytest.raises(TypeError, match="length is not known"):
        len(listed(int(made)))
    pointer = single.allocate()
    pointer.value = extreme
    assert element.from_address(int(pointer)).value == single(int(pointer)).value == extreme
    with pytest.raises(OverflowError):
        pointer.value = 2**64
    with pytest.raises(ValueError, match="one element"):
        single([1, 2])


def test_a_call_fills_what_was_allocated():
    handle = hip.check(hipsparse.hipsparseCreate())
    found = types.PointerToInt.allocate()
    hip.check(hipsparse.hipsparseGetVersion(handle, found))
    assert found.value == hip.check(hipsparse.hipsparseGetVersion(handle)) > 0
    hip.check(hipsparse.hipsparseDestroy(handle))
    assert [int(each) for each in types.ListOfPointer([8, None])] == [8, 0]
    assert types.ListOfBytes([b"one", "two"]).to_list() == [b"one", b"two"]

    pairs = hip.hip.int2.allocate(3)
    pairs.set_y(2, 7)
    assert list((ctypes.c_int * 6).from_address(int(pairs))) == [0, 0, 0, 0, 0, 7]
    with pytest.raises(IndexError):
        pairs.get_y(3)


def test_paths(tmp_path):
    for name in (
        "lib/libodd[1].so.3",
        "lib/llvm/lib/libclang.so.22",
        "lib/llvm/lib/clang/9/x",
        "lib/llvm/lib/clang/22/x",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    program = """
        from rocm.bindings.util import paths
        print(*(paths.get_library_path(name).decode() for name in ("odd[1]", "clang", "absent")), sep="\\n")
        print(paths.get_clang_resource_dir())
    """
    assert python(program, ROCM_PATH=tmp_path) == [
        f"{tmp_path}/lib/libodd[1].so.3",
        f"{tmp_path}/lib/llvm/lib/libclang.so.22",
        "libabsent.so",
        f"{tmp_path}/lib/llvm/lib/clang/22",
    ]


def test_a_library_that_another_distribution_bundles_comes_first(tmp_path):
    for name in ("lib/libLLVM.so", "rocm/bindings/llvm/libLLVM.so"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    program = "from rocm.bindings.util import paths; print(paths.get_library_path('LLVM').decode())"
    assert python(program, cwd=tmp_path, ROCM_PATH=tmp_path) == [f"{tmp_path}/rocm/bindings/llvm/libLLVM.so"]


def test_other_distributions_can_add_to_the_namespace(tmp_path):
    (tmp_path / "rocm/bindings").mkdir(parents=True)
    (tmp_path / "rocm/bindings/extra.py").write_text("print('extra')")
    assert python("from rocm.bindings import extra, hip; print(hip.dim3(2).x)", cwd=tmp_path) == ["extra", "2"]


def test_a_module_cimports_amds_names(tmp_path):
    (tmp_path / "user.pyx").write_text(
        "cimport rocm.bindings.cyhip as cyhip\n"
        "from rocm.bindings.cyrccl cimport ncclConfig_t\n"
        "from rocm.bindings.hip cimport ihipStream_t\n"
        "from rocm.bindings.util.types cimport Pointer\n"
        "cdef cyhip.hipStream_t stream\n"
        "cdef cyhip.hipError_t status = cyhip.hipStreamCreate(&stream)\n"
        "cdef Pointer made = ihipStream_t.fromPtr(stream)\n"
        "print(status == cyhip.hipSuccess, type(made).__name__, sizeof(ncclConfig_t))\n"
    )
    run([sys.executable, "-m", "Cython.Build.Cythonize", "-3", "-i", "user.pyx"], cwd=tmp_path, CFLAGS="-O0")
    assert python("import user", cwd=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["True ihipStream_t 96"]


def test_the_stubs_have_amds_forms(tmp_path):
    (tmp_path / "program.py").write_text(
        "from rocm.bindings import hip, hipfile, hiprtc, rccl\n"
        "status, words = hiprtc.hiprtcGetErrorString(0)\n"
        "count, errno, error = hipfile.hipFileRead(8, 8, 1, 0, 0)\n"
        "rccl.ncclGather(8, 8, count=1, datatype=0, root=0, comm=8, stream=None)\n"
        "found: bool = hip.has_symbol('hipMalloc')\n"
        "hip.hipMalloc('4')\n"
    )
    printed = run([sys.executable, "-m", "mypy", tmp_path / "program.py"], cwd=ROOT, check=False).stdout
    assert [line.partition(": error")[0][-12:] for line in printed.splitlines() if ": error" in line] == [
        "program.py:6"
    ]


def test_graph_calls_take_the_forms_of_both_releases():
    graph = hip.check(hip10.hipGraphCreate(0))
    hip.check(hip10.hipGraphAddEmptyNode(graph, None, 0))
    older, _ = hip.check(hip10.hipGraphInstantiate(graph, None, 0))
    newer, _, log = hip.check(hip10.hipGraphInstantiate(graph, 16))
    assert str(log) == ""
    assert hip.check(hip10.hipGraphExecUpdate(older, graph)) == (None, hip10.hipGraphExecUpdateSuccess)
    assert (
        hip.check(hip10.hipGraphExecUpdate(newer, graph, ctypes.byref(ctypes.c_void_p())))
        == hip10.hipGraphExecUpdateSuccess
    )
    for executable in (older, newer):
        hip.check(hip10.hipGraphExecDestroy(executable))
    hip.check(hip10.hipGraphDestroy(graph))
