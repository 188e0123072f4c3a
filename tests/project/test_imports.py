"""Imports run one way and have no cycle, and the package needs nothing but the standard library.

To allow a new import, add its part to the importer's line of MAY_IMPORT. A new folder needs a line of its own.
"""

import graphlib
import shutil
import sys

import pytest

from codegen.description import catalogue
from codegen.files import ROOT
from tests.project import import_graph
from tests.project.import_graph import COMPUTED, Import
from tests.support.processes import python, run

PYTHON_LAYER, C_LAYER = "hip.<library>", "hip.c<library>"

# Each part of the project, with the parts and the outside packages that it may import, besides the standard library.
# A module belongs to the longest name that it starts with.
MAY_IMPORT = {
    # The generator
    "codegen": "",
    "codegen.description": "codegen tomli",
    "codegen.targets": "codegen codegen.description",
    "codegen.cuda": "",
    "codegen.extract": "codegen codegen.description codegen.cuda clang",
    "codegen.plan": "codegen codegen.description",
    "codegen.emit": "codegen codegen.description codegen.plan",
    "codegen.cpu": "codegen codegen.description codegen.emit codegen.targets",
    "codegen.cuda.mapping": "codegen.cuda codegen.description codegen.emit",
    "codegen.cuda.hip_on_cuda": """
        codegen codegen.description codegen.emit codegen.targets codegen.cuda codegen.cuda.mapping""",
    "codegen.cuda.cuda_on_hip": """
        codegen codegen.description codegen.plan codegen.emit codegen.targets codegen.cuda codegen.cuda.mapping""",
    "codegen.build": """
        codegen codegen.description codegen.extract codegen.plan codegen.emit codegen.targets codegen.cpu
        codegen.cuda.hip_on_cuda codegen.cuda.cuda_on_hip""",
    "codegen.__main__": "codegen codegen.description codegen.extract codegen.plan codegen.cuda codegen.build",
    # The bindings, from the bottom up. `import hip` itself gives `check`, `Error` and the like when they are asked for.
    "hip._version": "",
    "hip._imports": "",
    "hip._errors": "",
    "hip._portability": "",
    "hip": "hip._version hip._imports",
    "hip._loader": "hip._version hip._imports",
    C_LAYER: "hip._loader",
    "hip._services": f"hip._version hip._errors hip._loader {C_LAYER}",
    "hip._runtime": "hip._imports hip._errors hip._loader hip._services numpy ml_dtypes",
    PYTHON_LAYER: f"hip._imports hip._loader {C_LAYER} hip._runtime",
    "hip._adapters": f"hip._imports hip._loader {C_LAYER} hip._services hip._runtime {PYTHON_LAYER}",
    "hip.types": "hip._runtime",
    "hip._util": "hip._runtime hip.types",
    "hip.hiprtc_pyext": f"hip._runtime hip.types {PYTHON_LAYER}",
    "hip.hipdnn_backend": PYTHON_LAYER,
    "hip.monitoring": f"hip hip._runtime {C_LAYER} {PYTHON_LAYER}",
    "hip._rocm_names": f"hip._loader hip._runtime hip.types {PYTHON_LAYER}",
    "hip.__main__": f"hip hip._loader hip._runtime {PYTHON_LAYER}",
    "hip._dnn_model": "",
    "hip._dnn": "",
    "hip.dnn": f"hip hip._loader {C_LAYER} {PYTHON_LAYER} hip._dnn_model",
    # The back ends. Neither may import the other.
    "hip.backends": "",
    "hip.backends._bridge": "numpy ml_dtypes",
    "hip.backends._hipdnn": "hip hip._loader hip._dnn_model hip.backends._bridge",
    "hip.backends.cpu": """
        hip._portability hip._loader hip._services hip._dnn_model hip.backends._bridge hip.backends._hipdnn
        numpy scipy mpi4py""",
    "hip.backends.nvidia": "hip._loader hip._dnn_model hip.backends._bridge hip.backends._hipdnn",
    # Other projects' names
    "hip_python_as_cuda": f"""
        hip hip._imports hip._loader hip._services hip._runtime hip._adapters {PYTHON_LAYER} hip._dnn_model hip.dnn
        {C_LAYER} hip.monitoring torch cuda""",
    "aliases": "hip hip.dnn",
    "aliases.rocm": f"""
        hip hip._version hip._runtime hip.types hip.hiprtc_pyext hip._rocm_names {C_LAYER} {PYTHON_LAYER}""",
    "tools": "codegen.description hip._loader pytest rattler tomli",
}

# The modules that import a name which is computed at run time, and what they import so. These are the plug-in points:
# the test cannot follow them, so a new one needs a reason.
PLUG_IN_POINTS = {
    "hip": "the library or the convenience that is asked for",
    "hip.__main__": "every library that is built",
    "hip._imports": "what its caller names",
    "hip._loader.selection": "the chosen back end",
    "hip._runtime.core": "the module that a plan names for a type or a version",
    "hip._runtime.namespace": "the module that a plan names for an alias or an adapter",
    "hip._rocm_names.modules": "the library behind a module of rocm.bindings",
    "hip._dnn": "the modules that released pickles name",
    "hip.backends.cpu": "its module for a library",
    "hip.backends.nvidia": "its module for hipDNN",
    "hip_python_as_cuda._native": "the C layer of a HIP library",
    "hip_python_as_cuda._aliases": "the module behind one of NVIDIA's names",
    "hip_python_as_cuda.cudnn": "its operators for PyTorch",
}

PACKAGES = ["codegen", "hip", "hip_python_as_cuda", "aliases", "tools"]
STANDARD = {*sys.stdlib_module_names, "tomllib", "cython", "cpython", "libc", "posix"}
GENERATED = {f"hip.{name}": PYTHON_LAYER for name in catalogue.load()}
GENERATED |= {f"hip.c{name}": C_LAYER for name in catalogue.load()}


@pytest.fixture(scope="module")
def imports():
    return {each for each in import_graph.imports(ROOT, PACKAGES) if each.imported not in STANDARD}


def part_of(module):
    """A module that lies directly in `hip` must have a line of its own."""
    if module in GENERATED:
        return GENERATED[module]
    parts = [part for part in MAY_IMPORT if f"{module}.".startswith(f"{part}.") and (part != "hip" or module == "hip")]
    return max(parts, key=len, default=".".join(module.split(".")[:2]))


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


def test_every_import_is_allowed(imports):
    refused = set()
    for each in imports:
        importer, imported = part_of(each.importer), part_of(each.imported)
        if imported not in (COMPUTED, importer, *MAY_IMPORT.get(importer, "").split()):
            refused.add(f"{each.importer} imports {each.imported}: MAY_IMPORT[{importer!r}] lacks {imported}")
    assert not refused, "\n".join(sorted(refused))


def test_the_parts_form_layers():
    assert cycle_in({part: allowed.split() for part, allowed in MAY_IMPORT.items()}) is None


def test_no_modules_import_each_other_in_a_cycle(imports):
    graph = {}
    for each in imports:
        graph.setdefault(each.importer, set()).add(each.imported)
    assert cycle_in(graph) is None


def test_only_the_plug_in_points_compute_what_they_import(imports):
    assert {each.importer for each in imports if each.imported == COMPUTED} == set(PLUG_IN_POINTS)


def test_the_reader_sees_every_way_to_import(tmp_path):
    files = {
        "a.py": "from . import b\ndef f():\n    importlib.import_module('toy.c')\n    __import__(name)",
        "b.py": "if TYPE_CHECKING:\n    import toy.a\nelse:\n    from toy.c import thing",
        "c.pyx": 'from toy.d cimport (\n    x,\n)\ninclude "part.pxi"',
        "part.pxi": 'def f():\n    from toy import a as z\n    return import_late("toy.b").g(__import__(name))',
        "d.pxd": "cimport numpy.random",
    }
    (tmp_path / "toy").mkdir()
    for name, text in files.items():
        (tmp_path / "toy" / name).write_text(text)
    pairs = "a>b a>c b>c c>d c>a c>b"
    expected = {Import(*(f"toy.{name}" for name in pair.split(">"))) for pair in pairs.split()}
    expected |= {Import("toy.a", COMPUTED), Import("toy.c", COMPUTED), Import("toy.d", "numpy")}
    assert import_graph.imports(tmp_path, ["toy"]) == expected


def test_a_library_is_loaded_only_when_asked_for_and_needs_no_other_package():
    program = """
        import sys
        before = set(sys.modules)
        import hip
        print(sorted(name for name in sys.modules if name.startswith("hip")))
        hip.hip.dim3(), hip.hipblas.hipblasSgemm, hip.check, hip.DeviceArray(8).shape
        new = {name.partition(".")[0] for name in set(sys.modules) - before if "cython" not in name}
        print("hip.rccl" in sys.modules, new - sys.stdlib_module_names - {"hip"})
    """
    assert python(program) == ["['hip', 'hip._version']", "False set()"]


def test_an_unbuilt_checkout_says_what_to_run(tmp_path):
    generated = shutil.ignore_patterns("*.so", "_version.py", "_plans", "backends")
    shutil.copytree(ROOT / "hip", tmp_path / "hip", ignore=generated)
    for arguments in (["-c", "from hip import hip"], ["-c", "import hip.hip"], ["-m", "hip"]):
        done = run([sys.executable, "-S", *arguments], cwd=tmp_path, check=False, PYTHONPATH="")
        assert "run ./build.sh" in done.stderr
