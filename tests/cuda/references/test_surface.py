"""The layer's names against those of NVIDIA's package, which imports without a GPU."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.cuda.support import nvidias_bindings, run

RELEASES = {
    "13.0.3": [f"cuda.bindings.{name}" for name in ("driver", "runtime", "nvrtc")],
    "12.9.4": ["cuda.cuda", "cuda.cudart", "cuda.nvrtc"],
}
DESCRIBE = Path(__file__).with_name("describe.py")
# The enums and constants of graphics APIs, the parts of structs that have no name in C, and what a module only imports.
LEFT_OUT = re.compile(
    r"(CU|cuda)([eE]gl(ColorFormat|FrameType|ResourceLocationFlags)|GL.*)|(CU|CUDA)_E?GL_.*|MAX_PLANES"
    r"|anon_.*|cudaBindings.*|IntEnum"
)

# NVIDIA's docstrings leave out the results of these, or list a status that the `make_*` functions do not return.
UNDOCUMENTED = re.compile(r"GetExportTable|GetMappedPointer|MemPoolGetAccess|cudaGetDeviceProperties|make_cuda")


def surfaces(release):
    theirs = run(DESCRIBE, *RELEASES[release], command=[sys.executable, "-S"], PYTHONPATH=nvidias_bindings(release))
    sides = (json.loads(each.stdout) for each in (theirs, run(DESCRIBE, *RELEASES[release])))
    return [{(module, name): entry for module in side for name, entry in side[module].items()} for side in sides]


@pytest.fixture(scope="module")
def newer():
    return surfaces("13.0.3")


def having(key, surface):
    return {name: entry[key] for name, entry in surface.items() if key in entry and not LEFT_OUT.fullmatch(name[1])}


@pytest.mark.parametrize("release", RELEASES)
def test_every_function_has_nvidias_parameters_and_results(release, newer):
    theirs, ours = newer if release == "13.0.3" else surfaces(release)
    functions = {name: entry for name, entry in theirs.items() if "parameters" in entry}
    assert len(functions) > 780
    assert [name for name in functions if name not in ours] == []
    assert [name for name, entry in functions.items() if entry["parameters"] != ours[name]["parameters"]] == []
    counted = [name for name, entry in functions.items() if entry["results"] and ours[name]["results"]]
    counted = [name for name in counted if not UNDOCUMENTED.search(name[1])]
    assert len(counted) > 700
    assert [name for name in counted if functions[name]["results"] != ours[name]["results"]] == []


def test_enums_have_nvidias_members(newer):
    theirs, ours = (having("members", each) for each in newer)
    assert len(theirs) > 170
    assert [name for name, each in theirs.items() if name not in ours or each.items() - ours[name].items()] == []


def test_constants_have_nvidias_values(newer):
    theirs, ours = (having("value", each) for each in newer)
    assert len(theirs) > 100
    assert {name: each for name, each in theirs.items() if ours.get(name) != each} == {}


def test_structs_have_nvidias_sizes_and_fields(newer):
    theirs, ours = newer
    assert [
        name for name, size in having("size", theirs).items() if size and ours.get(name, {}).get("size") != size
    ] == []
    fields = having("fields", theirs)
    assert [name for name, each in fields.items() if set(each) - set(ours.get(name, {}).get("fields", ()))] == []


def test_new_objects_are_shown_and_listed_as_nvidias_are(newer):
    theirs, ours = newer
    listed = having("listed", theirs)
    assert len(listed) > 380
    assert [name for name, each in listed.items() if set(each) - set(ours.get(name, {}).get("listed", ()))] == []
    # Ours may have more names only where the C struct has more fields.
    extra = {each for name in listed for each in set(ours[name]["listed"]) - set(listed[name])}
    assert {each for each in extra if not re.search("reserved|pad", each, re.I)} == set()
    shown = [(theirs[name]["shown"], ours[name]["shown"]) for name in listed if listed[name] == ours[name]["listed"]]
    # NVIDIA's has several ways to show a zero that is no number, and a class of its own for a type's second name.
    zero = re.compile(r"None|<\w+ 0(x0)?>|0x0|\[\]")
    shown = [pair for pair in shown if pair[0] and "planeDesc" not in pair[0]]
    assert len(shown) > 350 and sum(first == second for first, second in shown) > 250
    assert [first for first, second in shown if zero.sub("0", first) != zero.sub("0", second)] == []


def test_the_utilities_have_nvidias_names():
    program = (
        "from cuda.bindings import utils; print(*(k for k, v in vars(utils).items() if k.islower() and callable(v)))"
    )
    theirs = run("-c", program, command=[sys.executable, "-S"], PYTHONPATH=nvidias_bindings("13.5.1")).stdout.split()
    public = {name for name in theirs if not name.startswith("_")}
    assert len(public) > 5 and public <= set(run("-c", program).stdout.split())
