"""The CUDA layer's part of a build: C functions with CUDA's ABI over HIP's, and Python and Cython modules for them."""

from __future__ import annotations

from codegen.cuda.cuda_on_hip import c_functions, capsules, cython, modules, summaries, surface
from codegen.cuda.cuda_on_hip.plans import plan_all
from codegen.cuda.cuda_on_hip.routes import Routes
from codegen.description import abi, generations, model
from codegen.emit import thunks
from codegen.emit.docstrings import Docstrings
from codegen.files import ROOT
from codegen.targets import Build, Target

_FOLDER = ROOT / surface.PACKAGE


def _unusable(build: Build, committed: model.Description) -> set[str]:
    """The layer is written against the committed descriptions, so it leaves alone what differs in this build."""
    found: set[str] = set()
    for each in committed.closure:
        if each.library not in build.descriptions:
            found |= set(each.functions)
        elif build.foreign:
            difference = abi.compare(each, build.descriptions[each.library])
            found |= {*difference.changed, *difference.missing}
    return found


def targets(build: Build) -> list[Target]:
    hip, apis = generations.shipped()["hiprtc"], surface.descriptions()
    routes = Routes(hip, apis["runtime"])
    plans, definitions = plan_all(apis, routes), c_functions.Definitions(routes)
    said = summaries.load_all(apis, routes, supported=definitions.texts)
    docs = {name: Docstrings(plan, said[name]) for name, plan in plans.items()}
    for path, text in (modules.files(docs) | cython.files(apis) | capsules.files(apis)).items():
        build.install(f"{surface.PACKAGE}/{path}", text)
    signatures = [thunks.signature(f, plan.scope) for plan in plans.values() for f in plan.scope.functions.values()]
    build.scratch("include/cuda_layer/thunks.h", c_functions.thunks_header(apis, signatures))
    source = build.scratch("cuda_layer/functions.cpp", c_functions.source(definitions, _unusable(build, hip)))
    return [Target(f"{surface.PACKAGE}._native", [_FOLDER / "_native.pyx", source], ["-O2"])]
