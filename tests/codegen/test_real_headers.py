"""The descriptions against the headers of every generation in Debian's archive."""

import json
import subprocess
import warnings
from pathlib import Path

import pytest

from codegen import abi, catalogue, generations, headers, model, storage
from tests.codegen import layout_program
from tests.support import debian
from tests.support.real_headers import GENERATIONS, described, extracted, include

LIBRARIES = catalogue.load()
PACKAGES = json.loads(Path(__file__).with_name("described_packages.json").read_text())
CASES = [(rocm, name) for rocm, store in generations.known().items() for name in LIBRARIES if name in store]
CASES = [(rocm, name) for rocm, name in CASES if not LIBRARIES[name].keep_shipped]


def newer_packages(generation):
    """Those that the archive has moved on since the committed files were made."""
    recorded = PACKAGES[generation]
    return {
        name: version
        for name, version in debian.source_versions(debian.headers(generation)).items()
        if not subprocess.run(["dpkg", "--compare-versions", version, "gt", recorded.get(name, "0")]).returncode
    }


def test_every_generation_in_the_archive_is_known():
    assert set(GENERATIONS) == set(generations.known()) == set(PACKAGES)


@pytest.mark.parametrize(("generation", "name"), CASES)
def test_regenerating_finds_no_difference(generation, name):
    store = generations.known()[generation]
    fresh, committed = store.text_of(described(generation)[name]), store.path(name).read_text()
    if fresh != committed and (newer := newer_packages(generation)):
        warnings.warn(
            f"{name} {generation} differs, but Debian has newer packages than those described: {newer}", stacklevel=1
        )
        assert generations.numbers(described(generation)[name].version) >= generations.numbers(store[name].version)
    else:
        assert fresh.splitlines() == committed.splitlines(), "the packages are the same, so the description is wrong"


@pytest.mark.parametrize(("generation", "name"), CASES)
def test_layouts_values_and_signatures_are_the_compilers(generation, name, tmp_path):
    is_committed = generation == GENERATIONS[0] and not newer_packages(generation)
    description = storage.Store()[name] if is_committed else described(generation)[name]
    includes = headers.of_library(LIBRARIES[name], [include(generation)])
    flags = [f"-I{include(generation)}", *LIBRARIES[name].flags]
    wrong, facts = layout_program.check(description, includes, flags, tmp_path)
    assert not wrong, wrong[:3000]
    assert facts > len(description.functions) > 0


@pytest.mark.parametrize("generation", GENERATIONS[1:])
def test_differences_stand_for_the_whole_description(generation, tmp_path):
    """Whichever ROCm a build is from, the guard finds in the differences what it would in the headers."""
    older = generations.Older(tmp_path)
    for name, whole in described(generation).items():
        older.path(name).write_text(older.text_of(whole))
        for build in (described(each)[name] for each in GENERATIONS if name in described(each)):
            short, full = abi.compare(build, older[name]), abi.compare(build, whole)
            assert (set(short.changed), short.symbols, short.missing) == (set(full.changed), full.symbols, full.missing)


def test_nothing_is_left_out_but_what_has_no_c_abi():
    harmless = {"C++ namespace", "C++ template", "inline only", "function-like macro", "macro with no value"}
    reasons = {
        each.reason
        for generation in GENERATIONS
        for d in described(generation).values()
        for each in d.all(model.Skipped)
    }
    assert reasons <= harmless | {"not an expression"}


def test_documentation_is_read_but_not_committed():
    for name, function, word in [("hip", "hipMalloc", "memory"), ("hipblas", "hipblasZaxpy", "axpy")]:
        text = extracted("7.2")[name].documentation[function]
        assert word in text.lower()
        assert "@param" not in text
        assert max(text.splitlines(), key=len).strip() not in storage.Store().path(name).read_text()
