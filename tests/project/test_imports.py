"""Imports run one way, and the package needs nothing but the standard library."""

import ast
import shutil
import sys

import pytest

from codegen.files import ROOT
from tests.support.processes import python, run

# What the modules under each name may not import.
FORBIDDEN = {
    "codegen": ["hip", "hip_python_as_cuda"],
    "codegen.description.model": ["codegen.plan", "codegen.emit", "codegen.extract", "codegen.build"],
    "codegen.extract": ["codegen.plan", "codegen.emit", "codegen.build"],
    "codegen.plan": ["codegen.emit", "codegen.extract", "codegen.build"],
    "codegen.emit": ["codegen.extract", "codegen.build"],
    "hip": ["codegen", "hip_python_as_cuda", "tests"],
    "hip.backends": ["hip._adapters"],
    "hip.dnn": ["hip.backends"],
    "hip_python_as_cuda": ["codegen", "hip.backends", "tests"],
}


def within(name, package):
    return f"{name}.".startswith(f"{package}.")


def imports():
    for package in ("codegen", "hip", "hip_python_as_cuda"):
        for path in (ROOT / package).rglob("*.py"):
            module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    yield from ((module, prefix + alias.name) for alias in node.names)


IMPORTS = list(imports())


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_direction(layer):
    own = [pair for pair in IMPORTS if within(pair[0], layer)]
    assert own
    assert [pair for pair in own if any(within(pair[1], each) for each in FORBIDDEN[layer])] == []


def test_the_runtime_imports_nothing_generated():
    found = {name for module, name in IMPORTS if within(module, "hip._runtime") and within(name, "hip")}
    assert found and all(name.split(".")[1] in ("_runtime", "_loader", "_services", "_errors") for name in found)


def test_only_the_extractor_imports_clang():
    assert {module.split(".")[1] for module, name in IMPORTS if within(name, "clang")} == {"extract"}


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
