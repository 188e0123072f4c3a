"""From an sdist to a wheel, and then as a user has it: in another environment, outside the checkout."""

import os
import shutil
import sys
import tarfile
import zipfile

import pytest

from codegen.description import catalogue
from codegen.files import ROOT
from tests.support.processes import run

ALONE = {"PYTHONPATH": ""}
FIRST_CALLS = """
import hip
from hip import hip as runtime, hipblas, dnn
print(runtime.dim3(2), hipblas.hipblasSgemm.__name__, "site-packages" in hip.__file__)
try:
    runtime.hipInit(0)
except RuntimeError as error:
    print(str(error).splitlines()[0])
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run([sys.executable, "-m", "build", "--outdir", folder, ROOT], HIP_PYTHON_HEADERS="none", **ALONE)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # for patchelf
    run([sys.executable, "-m", "auditwheel", "repair", "-w", folder / "audited", *folder.glob("*.whl")], PATH=path)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    (found,) = dist.glob("audited/*manylinux*.whl")
    return found


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    run([sys.executable, "-m", "venv", folder])
    run([folder / "bin/python", "-m", "pip", "install", "--no-index", wheel], PATH="", **ALONE)
    return folder / "bin/python"


def test_the_sdist_has_nothing_generated(dist):
    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        names = {each.name.partition("/")[2] for each in archive if each.isfile()}
    sources = "\n".join(name for name in names if ".egg-info" not in name)
    assert {"codegen/api/hip.json", "LICENSE", "NOTICE"} <= names
    assert run(["git", "check-ignore", "--stdin"], cwd=ROOT, input=sources, check=False).stdout == ""


def test_what_the_wheel_carries(wheel):
    sizes = {each.filename: each.file_size for each in zipfile.ZipFile(wheel).infolist()}
    wanted = {f"hip/{c}{name}.{end}" for name in catalogue.load() for c in ("", "c") for end in ("pxd", "pyi")}
    assert wanted | {"hip/py.typed", "hip/_runtime/core.pxd", "hip/_util/types.pxd"} <= sizes.keys()
    assert {"rocm/version.py", "rocm/bindings/cyhip.pxd", "rocm/bindings/util/types.pxd"} <= sizes.keys()
    assert {"LICENSE", "NOTICE"} <= {name.partition(".dist-info/licenses/")[2] for name in sizes}
    assert not [name for name in sizes if name.startswith("rocm/") and "__init__.py" in name]
    assert sum(size for name, size in sizes.items() if name.startswith("hip/") and name.endswith(".so")) <= 15e6
    assert not [name for name in sizes if name.split("/")[0] in ("codegen", "cuda", "tests") or ".libs/" in name]


def is_read_only_by_the_build(name):
    in_native_folder = "native" in name.split("/")
    return in_native_folder or name.endswith((".pyx", ".pxi", ".c", ".cpp", ".clang-format", "pyproject.toml"))


def test_the_wheel_has_every_file_that_is_read_at_run_time_and_no_source_of_a_binary(wheel):
    carried = set(zipfile.ZipFile(wheel).namelist())
    tracked = run(["git", "ls-files", "hip", "hip_python_as_cuda"], cwd=ROOT).stdout.splitlines()
    assert {name for name in tracked if not is_read_only_by_the_build(name)} - carried == set()
    assert {name for name in tracked if is_read_only_by_the_build(name)} & carried == set()


def test_it_needs_no_compiler_no_rocm_and_no_other_package(installed, tmp_path):
    variables = {"PATH": "", "HIP_PYTHON_BACKEND": "rocm", **ALONE}
    lines = run([installed, "-c", FIRST_CALLS], cwd=tmp_path, **variables).stdout.splitlines()
    assert lines[0] == "dim3(x=2, y=1, z=1) hipblasSgemm True"
    assert all(line.startswith("hipInit: cannot load libamdhip64") for line in lines[1:])


def test_the_examples_run_from_it(installed, wheel, tmp_path):
    run([installed, "-m", "pip", "install", f"{wheel}[cpu]", "Cython", "setuptools", "joblib"], **ALONE)
    examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    apart = {"common.py", "__init__.py", "linking_llvm_ir.py", "mpi_all_reduce.py"}  # no programs, or need more
    shutil.rmtree(examples / "system")  # These need AMD SMI or comgr.
    programs = [path for path in sorted(examples.rglob("*.py")) if path.name not in apart]
    assert examples / "cython_module" / "run.py" in programs
    for program in programs:
        runner = ["-m", "hip_python_as_cuda"] if "cuda" in program.relative_to(examples).parts else []
        run([installed, *runner, program], cwd=tmp_path, HIP_PYTHON_BACKEND="cpu", HIP_PYTHON_CPU_DEVICES=2, **ALONE)
