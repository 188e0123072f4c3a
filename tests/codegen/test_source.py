"""Which headers a build reads, in which layouts, and what it says."""

import sys

import pytest

from codegen.build import source
from codegen.description import catalogue
from codegen.errors import GenerationError
from codegen.extract import headers
from codegen.files import ROOT
from tests.support.processes import run

HIP = {
    "hip/hip_runtime.h": "#pragma once\n#include <hip/hip_runtime_api.h>",
    "hip/hip_runtime_api.h": """#define HIP_VERSION_MAJOR 5
        #define HIP_VERSION_MINOR 4
        #define HIP_VERSION_PATCH 1
        typedef struct stream *hipStream_t;
        /** Starts it. */ extern "C" int hipInit(unsigned flags);""",
}
SOLVER = '#include <hip/hip_runtime.h>\nextern "C" int hipsolverSetStream(hipStream_t stream);'


@pytest.fixture(autouse=True)
def no_rocm(monkeypatch):
    for name in (headers.VARIABLE, "ROCM_PATH", "ROCM_HOME", "HIP_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(headers, "_USUAL_ROOTS", ())


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


@pytest.fixture
def rocm(tmp_path):
    write(tmp_path / "my rocm" / "include", HIP)
    return tmp_path / "my rocm"


@pytest.fixture
def choose(tmp_path):
    def choose(asked=None, names=("hip",)):
        lines = []
        libraries = catalogue.select(catalogue.load(), list(names))
        return source.choose(libraries, asked, tmp_path / "api", lines.append), lines

    return choose


def test_without_rocm_the_committed_descriptions_serve(choose, monkeypatch, tmp_path):
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))  # a runtime without headers
    chosen, lines = choose()
    assert lines == ["Generating from the committed descriptions (HIP 7.15.26333): hip"]
    assert not chosen.documentation


@pytest.mark.parametrize("variable", [headers.VARIABLE, "ROCM_PATH", "HIP_PATH", None])
def test_an_installed_rocm_is_used_unless_refused(choose, rocm, monkeypatch, variable):
    if variable:
        monkeypatch.setenv(variable, f"{rocm}/")
    else:
        monkeypatch.setattr(headers, "_USUAL_ROOTS", (str(rocm / "absent"), str(rocm)))
    chosen, lines = choose()
    assert lines == [f"Generating from the headers in {rocm} (HIP 5.4.1): hip"]
    assert (list(chosen.store["hip"].functions), chosen.documentation) == (
        ["hipInit"],
        {"hip": {"hipInit": "Starts it."}},
    )
    assert "the committed descriptions" in choose("none")[1][0]


@pytest.mark.parametrize(
    ("hip", "solver"),
    [
        ("include", "include/hipsolver/hipsolver.h"),
        ("include", "include/hipsolver.h"),
        ("hip/include", "hipsolver/include/hipsolver.h"),
    ],
)
def test_both_layouts_are_read_and_absent_libraries_get_a_line_each(choose, tmp_path, hip, solver):
    write(tmp_path / "r" / hip, HIP)
    write(tmp_path / "r", {solver: SOLVER})
    chosen, lines = choose(tmp_path / "r", ["hipsolver"])
    assert [line.partition(":")[0] for line in lines[:-1]] == ["Leaving out hipblas", "Leaving out hipsparse"]
    assert {name: each.depends for name, each in chosen.libraries.items()} == {"hip": [], "hipsolver": ["hip"]}
    assert list(chosen.store["hipsolver"].functions) == ["hipsolverSetStream"]


def test_a_library_that_includes_an_absent_header_is_left_out(choose, rocm):
    write(rocm, {"include/hiprand/hiprand.h": "#include <rocrand/absent.h>"})
    chosen, lines = choose(rocm, ["hiprand"])
    assert list(chosen.libraries) == ["hip"]
    assert lines[0] == f"Leaving out hiprand: {rocm}/include/hiprand/hiprand.h:1: 'rocrand/absent.h' file not found"


def test_hipdnn_keeps_its_committed_description(choose, rocm):
    chosen, lines = choose(rocm, ["hipdnn"])
    assert (len(lines), chosen.store["hipdnn"].version) == (1, "unreleased")


def test_headers_are_read_again_only_when_they_change(choose, rocm, tmp_path):
    def read():
        return list(choose(rocm)[0].store["hip"].functions), (tmp_path / "api/hip.json").stat().st_ctime_ns

    first = read()
    assert read() == first
    write(rocm, {"include/hip/hip_ext.h": 'extern "C" int hipExtOne();'})
    assert read()[0] == ["hipInit", "hipExtOne"]
    write(rocm, {"include/hip/hip_ext.h": 'extern "C" int hipExtOther();'})
    assert read()[0] == ["hipInit", "hipExtOther"]


def test_the_include_folder_itself_gets_a_hint(choose, rocm):
    with pytest.raises(GenerationError, match=f"did you mean '{rocm}'"):
        choose(rocm / "include")


@pytest.mark.parametrize("name", ["absent", "", "file", "two\nlines"])
def test_a_wrong_folder_is_a_one_line_error(tmp_path, name):
    (tmp_path / "file").touch()
    done = run([sys.executable, "-m", "codegen", "build", "--rocm", tmp_path / name], cwd=ROOT, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith(f"error: {str(tmp_path / name)!r} is not a ROCm")


def test_pip_is_told_to_fetch_libclang_only_for_headers(rocm, tmp_path):
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE", "NOTICE", "codegen", "hip"):
        (tmp_path / name).symlink_to(ROOT / name)
    program = "from setuptools import build_meta; print(build_meta.get_requires_for_build_wheel())"
    needs = [
        run([sys.executable, "-c", program], cwd=tmp_path, HIP_PYTHON_HEADERS=asked).stdout.splitlines()[-1]
        for asked in (rocm, "none")
    ]
    assert ["libclang" in each for each in needs] == [True, False]
