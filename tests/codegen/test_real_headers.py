"""The descriptions against the headers of every generation in Debian's archive."""

import dataclasses
import json
import re
import subprocess
import warnings
from functools import cache
from pathlib import Path

import pytest

from codegen.build import parts
from codegen.description import abi, catalogue, generations, model, storage
from codegen.emit import c_header
from codegen.extract import headers
from codegen.plan import foreign
from codegen.plan.library import plan_library
from codegen.targets import Build
from tests.codegen import layout_program
from tests.support.real_headers import GENERATIONS, described, extracted, include, newest
from tools import debian

LIBRARIES = catalogue.load()
PACKAGES = json.loads(Path(__file__).with_name("described_packages.json").read_text())
CASES = [(rocm, name) for rocm in GENERATIONS for name in LIBRARIES if name in generations.known()[rocm]]
CASES = [(rocm, name) for rocm, name in CASES if name != "amdsmi"]  # Debian has only its newest version.


def newer_packages(generation):
    """Those that the archive has moved on since the committed files were made."""
    recorded = PACKAGES[generation]
    return {
        name: version
        for name, version in debian.source_versions(debian.headers(generation)).items()
        if not subprocess.run(["dpkg", "--compare-versions", version, "gt", recorded.get(name, "0")]).returncode
    }


def test_every_generation_in_the_archive_is_known():
    """The archive has none as new as the committed one, which test_amd_wheels.py checks."""
    with_hip = [name for name, store in generations.known().items() if "hip" in store]
    assert GENERATIONS[::-1] == with_hip[:-1] == list(PACKAGES)[::-1]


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
    description = described(generation)[name]
    includes = headers.of_library(LIBRARIES[name], [include(generation)])
    flags = [f"-I{include(generation)}", *LIBRARIES[name].flags]
    wrong, facts = layout_program.check(description, includes, flags, tmp_path)
    assert not wrong, wrong[:3000]
    assert facts > len(description.functions) > 0


def test_amd_smi_is_described_as_its_header_and_the_compiler_have_it(tmp_path):
    (folder, fresh), committed, library = newest("amdsmi"), generations.shipped()["amdsmi"], LIBRARIES["amdsmi"]
    if fresh.version == committed.version:
        assert storage.dumps(fresh).splitlines() == storage.dumps(committed).splitlines()
    else:
        warnings.warn(f"Debian has AMD SMI {fresh.version}, and {committed.version} is described", stacklevel=1)
    wrong, facts = layout_program.check(fresh, library.headers, [f"-I{folder}", *library.flags], tmp_path)
    assert not wrong, wrong[:3000]
    assert facts > len(fresh.functions) > 0


@pytest.mark.parametrize("generation", GENERATIONS)
def test_differences_stand_for_the_whole_description(generation, tmp_path):
    """Whichever ROCm a build is from, the guard finds in the differences what it would in the headers."""
    older = generations.Older(tmp_path)
    for name, whole in described(generation).items():
        older.path(name).write_text(older.text_of(whole))
        builds = [described(each)[name] for each in GENERATIONS if name in described(each)]
        for build in (generations.shipped()[name], *builds):
            short, full = abi.compare(build, older[name]), abi.compare(build, whole)
            assert (set(short.changed), short.symbols, short.missing) == (set(full.changed), full.symbols, full.missing)


@pytest.mark.parametrize("name", [name for generation, name in CASES if generation == "7.2"])
def test_programs_written_for_7_2_find_every_name_and_call_every_function(name):
    old, new = described("7.2")[name], generations.shipped()[name]

    def names(scope):
        declared = {each.name for each in scope.declarations if not isinstance(each, model.Skipped)}
        keywords = {(each.name, param.name) for each in scope.functions.values() for param in each.params}
        return declared | keywords | set(scope.members)

    assert names(old) - names(new) == set()
    assert abi.compare(new, old).changed == {}


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_emitted_c_has_the_committed_layouts_and_values(name, tmp_path):
    description = generations.shipped()[name]
    for each in description.closure:
        (tmp_path / "plain").mkdir(exist_ok=True)
        (tmp_path / f"plain/{each.library}.h").write_text(c_header.abi_header(each))
    renames = [f"-D{each.name}={each.symbol}" for each in description.functions.values() if each.renamed]
    wrong, facts = layout_program.check(description, [f"plain/{name}.h"], [f"-I{tmp_path}", *renames], tmp_path)
    assert not wrong, wrong[:3000]
    assert facts > len(description.functions) > 0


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


def generated(folder, descriptions, documentation):
    """What a build from `descriptions` says, having written its files."""
    libraries, lines = {name: LIBRARIES[name] for name in descriptions}, []
    build = Build(libraries, descriptions, folder, folder / "work", foreign=True, documentation=documentation)
    targets = parts.generate_bindings(build, lines.append)
    assert {f"hip.{name}" for name in libraries} <= {each.name for each in targets}
    return lines


def plan_of(folder, library, function):
    """A plan's file has an index, and then a line for each name."""
    index, _, entries = (folder / f"hip/_plans/{library}.jsonl").read_text().partition("\n")
    return json.loads(entries[json.loads(index)["own"][function] :].partition("\n")[0])


@pytest.mark.parametrize("generation", GENERATIONS[:-1])
def test_the_generations_that_no_test_compiles_are_emitted(generation, tmp_path):
    documentation = {name: each.documentation for name, each in extracted(generation).items()}
    generated(tmp_path, described(generation), documentation)
    for name, description in described(generation).items():
        declared = set(re.findall(r'"hipb_(\w+)"\(', (tmp_path / f"hip/c{name}.pxd").read_text()))
        assert declared >= set(description.functions)
    assert documentation["hip"]["hipMalloc"] in plan_of(tmp_path, "hip", "hipMalloc")["doc"]


def test_a_function_newer_than_the_annotations_is_listed_and_takes_all_its_pointers(tmp_path):
    """Even one that the rule for a family matches."""
    hip, sparse = storage.Store()["hip"], storage.Store()["hipsparse"]
    newer = dataclasses.replace(sparse.functions["hipsparseSpMV_bufferSize"], name="hipsparseSpNew_bufferSize")
    sparse = dataclasses.replace(sparse, declarations=(*sparse.declarations, newer))
    lines = generated(tmp_path, {"hip": hip, "hipsparse": sparse}, {})
    assert lines == [f"Functions with no annotations, whose pointers all stay arguments (1): {newer.name}"]
    known, new = (plan_of(tmp_path, "hipsparse", name)["doc"] for name in ("hipsparseSpMV_bufferSize", newer.name))
    assert (", optional\n" in known, ", optional\n" in new) == (True, False)


@cache
def committed_plan(name):
    return plan_library(LIBRARIES[name], generations.shipped()[name])


def form(function):
    """Of each parameter: its name, whether it is a result, whether it is written, and whether its size is checked."""
    checked = {check.slot for check in function.checks}
    return [(p.name, p.is_output and p.need, p.written, p.slot in checked) for p in function.params]


@pytest.mark.parametrize(("generation", "name"), CASES)
def test_an_unchanged_function_has_the_same_python_form_in_every_build(generation, name):
    ours, theirs = committed_plan(name), described(generation)[name]
    found = plan_library(LIBRARIES[name], foreign.fitted(theirs, ours.scope), strict=False).functions
    kinds_of_handle = {}
    for each in set(found) & set(ours.functions) - set(abi.compare(theirs, ours.scope).changed):
        assert form(found[each]) == form(ours.functions[each]), each
        for one, other in zip(ours.functions[each].params, found[each].params, strict=True):
            if one.value.kind == "handle":
                kinds_of_handle.setdefault(one.value.name, set()).add((other.value.kind, other.value.name))
    assert not {kind: split for kind, split in kinds_of_handle.items() if len(split) > 1}
