"""What a module that was compiled against NVIDIA's `cuda.bindings` relies on: capsules' names, and layouts."""

import json
import re
import sys

from codegen.cuda.cuda_on_hip import c_functions, surface
from codegen.cuda.cuda_on_hip.routes import Routes
from codegen.description import ctype, generations, model
from tests.cuda.support import installed, nvidias_bindings, python, run
from tests.support import processes

# The release of cuda.core that the layer knows was compiled against a CUDA between the layer's own and this one.
NEWEST_HEADERS = "13.5.76"
RESERVED = re.compile(r"reserved\d*|pad|_internal_padding")
GRAPHICS = re.compile(r"EGL|Egl|VDPAU|cuGLGet|cudaGLGet|cudaGraphicsGL")
LIST_CAPSULES = """
import ctypes, json
from cuda.bindings import cydriver, cynvjitlink, cynvrtc, cynvvm, cyruntime
name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
modules = (cydriver, cynvjitlink, cynvrtc, cynvvm, cyruntime)
print(json.dumps({key: name(each).decode() for module in modules for key, each in module.__pyx_capi__.items()}))
"""


def test_capsules_have_nvidias_names():
    listed = run("-c", LIST_CAPSULES, command=[sys.executable, "-S"], PYTHONPATH=nvidias_bindings("13.0.3"))
    theirs, ours = json.loads(listed.stdout), json.loads(*python(LIST_CAPSULES))
    expected = {name: each for name, each in theirs.items() if not GRAPHICS.search(name)}
    assert len(expected) > 790
    assert {name: ours.get(name) for name in expected} == expected


def test_a_capsule_holds_the_function():
    program = """
        import ctypes
        from cuda.bindings import cydriver, cynvvm, cyruntime, driver
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))

        def function(module, wanted, result=ctypes.c_int, *params):
            capsule = module.__pyx_capi__[wanted]
            address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name(capsule))
            return ctypes.PYFUNCTYPE(result, *params)(address)

        count, Position = ctypes.c_int(), type("", (ctypes.Structure,), {"_fields_": [("all", ctypes.c_size_t * 3)]})
        print(function(cydriver, "cuDeviceGetCount")(ctypes.byref(count)), count.value == driver.cuDeviceGetCount()[1])
        print(function(cydriver, "cuGraphNodeGetParams")(None, None))
        print(list(function(cyruntime, "make_cudaPos", Position, *[ctypes.c_size_t] * 3)(1, 2, 3).all))
        try:
            function(cynvvm, "nvvmVersion")(None, None)
        except RuntimeError as error:
            print(error)
    """
    found = python(program)
    assert found[:3] == ["0 True", "801", "[1, 2, 3]"] and "NVVM" in found[3]


def assertions(type_, scope, seen):
    """C assertions that the type, and all that it refers to, are as the description says."""
    declaration = scope.declaration(ctype.base(scope.resolve(type_)))
    if declaration is None or declaration.name in seen:
        return
    seen.add(declaration.name)
    if isinstance(declaration, model.Enum):
        ends = re.compile(r"_MAX$|_NUM_\w+$")
        yield from (f"{name} == {value}" for name, value in declaration.members.items() if not ends.search(name))
    elif isinstance(declaration, model.Record) and not declaration.opaque and not declaration.unnamed:
        yield f"sizeof({declaration.name}) == {declaration.size}"
        yield from field_assertions(declaration.name, declaration, "", 0, scope, seen)


def field_assertions(outermost, record, path, start, scope, seen):
    for field in scope.flat_fields(record):
        inner, offset = scope.declaration(field.type), start + field.offset
        if RESERVED.fullmatch(field.name) or field.bits:
            continue
        yield f"offsetof({outermost}, {path}{field.name}) == {offset}"
        # A nested struct may grow within its union, since the offsets and the outer size still hold.
        if isinstance(inner, model.Record):
            yield from field_assertions(outermost, inner, f"{path}{field.name}.", offset, scope, seen)
        else:
            yield from assertions(field.type, scope, seen)


def test_structs_that_cross_have_the_newest_layouts():
    scope, seen = surface.descriptions()["driver"], set()
    served = c_functions.Definitions(Routes(generations.shipped()["hiprtc"], surface.descriptions()["runtime"])).texts
    params = [param for name, each in scope.functions.items() if name in served for param in each.params]
    facts = [fact for param in params for fact in assertions(param.type, scope, seen)]
    assert {"CUlaunchConfig_st", "CUmemPoolProps_st", "CUgraphNodeParams_st", "CUlaunchAttribute_st"} <= seen
    source = ["#include <stddef.h>", "#include <cuda.h>", *(f'static_assert({fact}, "{fact}");' for fact in facts)]
    headers = (
        installed(f"cuda-runtime-{NEWEST_HEADERS}", f"nvidia-cuda-runtime=={NEWEST_HEADERS}") / "nvidia/cu13/include"
    )
    compiled = processes.run(
        ["c++", "-fsyntax-only", "-w", "-I", headers, "-xc++", "-"], input="\n".join(source), check=False
    )
    assert re.findall("error: .*", compiled.stderr) == [] and compiled.returncode == 0
