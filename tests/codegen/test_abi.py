"""What counts as a changed ABI, and `python -m codegen diff`."""

import re
import sys

import pytest

from codegen.description import abi, catalogue, generations, model, storage
from codegen.files import ROOT
from tests.support.processes import run
from tests.support.small_headers import describe

TAKES_S, TAKES_E = " int f(s *p);", " int f(e k);"
CHANGED = [
    ("int f(int a);", "int f(int a, int b);", "1 parameters against 2"),
    ("int f(int a);", "int f(long a);", "a: int has 4 bytes against 8"),
    ("int f(int *a);", "int f(float *a);", "a: int against float"),
    ("int f(int *a);", "int f(int **a);", "a: int against int *"),
    ("int f(int m, int n);", "int f(int n, int m);", "m is parameter 1 against 2"),
    ("int f();", "void f();", "the result: int has 4 bytes against 0"),
    ("union s { char a[32]; };" + TAKES_S, "union s { char a[64]; };" + TAKES_S, "p: s has 32 bytes against 64"),
    ("struct s { int a, b; };" + TAKES_S, "struct s { int b, a; };" + TAKES_S, "p: s.a is at byte 0 against byte 4"),
    ("struct s { int a; };" + TAKES_S, "struct s { float b; };" + TAKES_S, "p: s.a: int against float"),
    ("struct s { int a : 1; };" + TAKES_S, "struct s { int a : 2; };" + TAKES_S, "p: s.a is at bits 0 to 0 against"),
    ("enum e { a, b };" + TAKES_E, "enum e { b, a };" + TAKES_E, "k: a is 0 against 1"),
    ("enum e { a, b };" + TAKES_E, "enum e { a, c };" + TAKES_E, "k: 1 is b against c"),
    ("enum e { a = 150 };" + TAKES_E, "enum e { z = 2 };" + TAKES_E, "k: e against e, which has other members"),
    ("enum e { a = 150 };" + TAKES_E, "enum e { z = 2 };\n#define a z\n" + TAKES_E, "k: a is 150 against 2"),
    (
        "enum e { a }; struct s { s *next; e *kinds[2]; };" + TAKES_S,
        "enum e { a = 1 }; struct s { s *next; e *kinds[2]; };" + TAKES_S,
        "p: s.kinds: a is 0 against 1",
    ),
    ("struct s { long size, magic, a; };" + TAKES_S, "struct s { long size, magic, b, a; };" + TAKES_S, "p: s.a is at"),
    ("int f(void (*done)(int));", "int f(void (*done)(int, int));", "done: 1 parameters against 2"),
]
UNCHANGED = [
    ("int f(int *a);", "int f(const unsigned *renamed);"),
    ("int f(void *h);", "typedef struct hidden *handle; int f(handle h);"),
    ("struct s;" + TAKES_S, "struct s { int a; };" + TAKES_S),
    ("struct c { float x, y; }; int f(c *z);", "typedef struct { float x, y; } float2; int f(float2 *z);"),
    ("struct s { int old; };" + TAKES_S, "struct s { int now; };" + TAKES_S),
    ("struct s { char reserved[16]; };" + TAKES_S, "struct s { long n; char reserved[8]; };" + TAKES_S),
    ("enum e { a, eCount };" + TAKES_E, "enum e { a, b, eCount };" + TAKES_E),
    ("enum e { a, eNumKinds, z = 9 };" + TAKES_E, "enum e { a, b, eNumKinds, z = 9 };" + TAKES_E),
    ("enum e { a, eTbd };" + TAKES_E, "enum e { a, b, eTbd };" + TAKES_E),
    ("struct s { long size, magic; };" + TAKES_S, "struct s { long size, magic, more; };" + TAKES_S),
    ("enum e { a, name };" + TAKES_E, "enum e { a, eUnused1 };" + TAKES_E),
    ("enum old { a = 7 }; int f(old k);", "enum e { z = 7 };\n#define a z\n" + TAKES_E),
]


def both_ways(tmp_path, one, other):
    one, other = describe(tmp_path / "one", one), describe(tmp_path / "other", other)
    return abi.compare(one, other).changed, abi.compare(other, one).changed


@pytest.mark.parametrize(("one", "other", "reason"), CHANGED)
def test_changed(tmp_path, one, other, reason):
    forward, backward = both_ways(tmp_path, one + " int same(int);", other + " int same(int);")
    assert list(forward) == list(backward) == ["f"]
    assert forward["f"].startswith(reason)


@pytest.mark.parametrize(("one", "other"), UNCHANGED)
def test_unchanged(tmp_path, one, other):
    assert both_ways(tmp_path, one, other) == ({}, {})


def test_a_change_is_found_from_either_of_two_records_that_reach_each_other(tmp_path):
    text = "struct a; struct b { a *up; }; struct a { b *down; %s n; }; int f(a *p); int g(b *p);"
    assert list(both_ways(tmp_path, text % "int", text % "float")[0]) == ["f", "g"]


@pytest.mark.parametrize(
    ("name", "version", "soname"),
    [
        ("hip", "5.2.21153", "libamdhip64.so.5"),
        ("hip", "6.0.32830", "libamdhip64.so.6"),
        ("hip", "7.2.53211", "libamdhip64.so.7"),
        ("hip", "10.0.1", "libamdhip64.so.10"),
        ("hipblas", "0.54.0", "libhipblas.so.0"),
        ("hipblas", "2.4.0", "libhipblas.so.2"),
        ("hipsparse", "3.2.0", "libhipsparse.so.1"),
        ("hipsolver", "2.4.0", "libhipsolver.so.0"),
        ("hipfft", "2.0.0", "libhipfft.so.0"),
        ("hipdnn", "1.0.0", "libhipdnn_backend.so"),
    ],
)
def test_the_soname_follows_the_headers_version(name, version, soname):
    assert generations.soname(catalogue.load()[name], model.Description(name, version, ())) == soname


def test_the_manuals_table_of_generations():
    page = (ROOT / "docs/reference/rocm-versions.md").read_text()
    rows = re.findall(r"^\| [\d.]+ \| (\d+\.\d+) \|[^|]*((?:\| \d+ )+)\|$", page, re.M)
    counted = {}
    for rocm, store in generations.known().items():
        if "hip" not in store:
            continue
        names = [name for name, each in catalogue.load().items() if name in store and not each.keep_shipped]
        ours, theirs = ({f for name in names for f in side[name].functions} for side in (storage.Store(), store))
        refused = {f for name in names for f in abi.compare(storage.Store()[name], store[name]).changed}
        counted[rocm] = [len(theirs), len(ours & theirs) - len(refused), len(refused), len(ours - theirs)]
    assert {rocm: list(map(int, re.findall(r"\d+", figures))) for rocm, figures in rows} == counted


def diff(*arguments):
    return run([sys.executable, "-m", "codegen", "diff", *arguments], cwd=ROOT, check=False)


def test_diff_of_a_known_generation():
    lines = diff("6.4", "--libs", "hip,hipblas").stdout.splitlines()
    assert "  changed hipGraphKernelNodeSetAttribute: value: hipLaunchAttributeValue has 32 bytes against 64" in lines
    assert "  changed hipblasGemmEx: aType: HIPBLAS_R_16F is 150 against 2" in lines
    assert {"  added hipLibraryLoadData", "  removed hipblasGemmEx_v2"} <= set(lines)
    assert not [line for line in lines if "hipblasCgemm:" in line or "hipMalloc:" in line]


def test_diff_of_two_files(tmp_path):
    for side, text in {"a": "int f(int); int gone();\n#define N 1", "b": "int f(long);\n#define N 2"}.items():
        (tmp_path / side).mkdir()
        (tmp_path / side / "demo.json").write_text(storage.dumps(describe(tmp_path / side, text, version=["N"])))
    assert diff(tmp_path / "a/demo.json", tmp_path / "b/demo.json").stdout.splitlines() == [
        "demo 1 against 2: 0 unchanged, 1 changed, 0 added, 1 removed",
        "  changed f: arg0: int has 4 bytes against 8",
        "  constant N: 1 against 2",
        "  removed gone",
    ]


def test_diff_of_nothing_says_what_it_takes():
    done = diff("4.0")
    assert (done.returncode, done.stderr) == (
        1,
        "error: '4.0' is no file or folder, and none of 5.2, 5.7, 6.2, 6.4, 7.2, 7.15\n",
    )
