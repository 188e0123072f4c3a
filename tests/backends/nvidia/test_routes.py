"""Which functions are translated, and which are refused."""

import dataclasses
import re

import pytest

from codegen.cuda.hip_on_cuda.calls import reconcile
from codegen.cuda.hip_on_cuda.routes import Rules
from codegen.cuda.mapping.correspondence import Correspondence
from codegen.cuda.mapping.names import corrections
from codegen.cuda.mapping.relations import Irreconcilable
from codegen.description import model
from codegen.description.ctype import parse
from hip.backends import nvidia
from tests.support.nvidia.translations import CUDA, CUDA_LIBRARIES, HIP, LIBRARIES, translation

AT_LEAST = {
    "hip": 450, "hiprtc": 18, "hipblas": 440, "hipblaslt": 22, "hipfft": 49, "hiprand": 25, "hipsparse": 400,
    "hipsolver": 528, "rccl": 78, "roctx": 7,
}  # fmt: skip


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_built_library_has_exactly_the_functions_that_were_not_refused(library):
    present = {name for name, each in HIP[library].functions.items() if hasattr(nvidia.translation(), each.symbol)}
    assert present == set(HIP[library].functions) - set(translation(library).refused)
    assert len(present) >= AT_LEAST[library]


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_rule_is_used(library):
    made = translation(library)
    routes = [made.rules.route(name) for name in [*made.calls, *made.bodies]]
    assert [route.functions for route in made.rules.routes if route not in routes] == []
    assert [each for each in made.rules.unsupported if not any(re.fullmatch(each, f) for f in made.refused)] == []
    converted = {
        name
        for call in made.calls.values()
        for param in call.hip.params
        if any(line.startswith(f"if ({param.name}) CONVERT") for line in call.before + call.after)
        for name in (param.name, f"{call.hip.name}.{param.name}")
    }
    assert {name for names in made.rules.pointers.values() for name in names} - converted == set()


def test_every_correction_names_what_exists():
    def declared(descriptions):
        return {name for each in descriptions for name in (*each.functions, *each.members, *each.types)}

    hip, cuda = declared(HIP[name] for name in LIBRARIES), declared(CUDA[name] for name in CUDA_LIBRARIES)
    pairs = [*corrections()["nearest"], *((ours, theirs) for theirs, ours in corrections()["names"].items())]
    assert [pair for pair in pairs if pair[0] not in hip or pair[1] not in cuda] == []
    assert {*corrections()["untyped"], *corrections()["records"]} - hip - cuda == set()


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        (["int"], ["int", "int"], "1 parameters for the 2"),
        (["int"], ["cudaMemLocation"], "int is not like cudaMemLocation"),
        (["float"], ["int"], "float is not like int"),
        (["int"], ["cudaMemcpyKind"], "int is not like cudaMemcpyKind"),
        (["hipLimit_t"], ["cudaMemcpyKind"], "no member in common"),
        (["const double *"], ["const float *"], "nothing says how a0 is used"),
        (["hipJitOption *"], ["CUjit_option *"], "nothing says how a0 is used"),
        (["hipMemcpy3DParms *"], ["CUDA_MEMCPY3D *"], "too few fields in common"),
        (["hipLaunchAttributeValue *"], ["CUlaunchAttributeValue *"], "nothing says when"),
        (["hipStreamCallback_t"], ["cudaStreamCallback_t"], "is not called like"),
    ],
)
def test_types_that_cannot_be_reconciled_are_never_passed_through(ours, theirs, reason):
    def function(like, types):
        return dataclasses.replace(like, params=tuple(model.Param(f"a{i}", parse(t)) for i, t in enumerate(types)))

    hip, cuda = function(HIP["hip"].functions["hipFree"], ours), function(CUDA["runtime"].functions["cudaFree"], theirs)
    with pytest.raises(Irreconcilable, match=reason):
        reconcile(hip, cuda, Correspondence(HIP["hip"], CUDA["runtime"]), Rules(["runtime"]), "hipError_t")
