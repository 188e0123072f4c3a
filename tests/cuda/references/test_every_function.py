"""Each function against hipify-perl's table of counterparts."""

import json
from pathlib import Path

import pytest

from codegen import cuda
from codegen.cuda.cuda_on_hip import surface
from codegen.cuda.cuda_on_hip.routes import Routes
from codegen.description import generations
from tests.cuda.support import run

INVALID_HANDLE, NOT_SUPPORTED = 400, 801
PAIRS = json.loads((cuda.DESCRIPTIONS / cuda.NAME_PAIRS).read_text())["names"]
HIP = generations.shipped()["hiprtc"]
SYMBOLS = {name: each.symbol for scope in HIP.closure for name, each in scope.functions.items()}
ROUTES = Routes(HIP, surface.descriptions()["runtime"])
FUNCTIONS = {name: each for scope in surface.descriptions().values() for name, each in scope.functions.items()}


@pytest.fixture(scope="module")
def calls():
    return json.loads(run(Path(__file__).with_name("recorded.py"), HIP_PYTHON_BACKEND="cpu").stdout)


def in_order(words, heard):
    rest = iter(heard)
    return all(word in rest for word in words)


def test_arguments_reach_the_counterpart_in_order(calls):
    routed = {name: call for name in calls if name not in ROUTES.helpers and (call := ROUTES.call(FUNCTIONS[name]))}
    direct = [name for name, call in routed.items() if call.hip.name == PAIRS.get(name) and not call.given]
    assert len(direct) > 440
    wrong = [
        name
        for name in direct
        if not any(s == SYMBOLS[PAIRS[name]] and in_order(calls[name]["words"], got) for s, got in calls[name]["heard"])
    ]
    # HIP's sparse arrays have another layout, a launch on several devices needs streams, and ranges are asked singly.
    assert {name: calls[name]["status"] for name in wrong} == {
        "cuMemMapArrayAsync": NOT_SUPPORTED,
        "cuLaunchCooperativeKernelMultiDevice": INVALID_HANDLE,
        "cuMemRangeGetAttributes": 0,
        "cudaMemRangeGetAttributes": 0,
    }


def test_the_rest_say_that_they_are_not_supported(calls):
    by_hand = {*ROUTES.helpers, *ROUTES.bodies}
    absent = [name for name in calls if name not in by_hand and not ROUTES.call(FUNCTIONS[name])]
    assert [name for name in absent if PAIRS.get(name) in SYMBOLS] == []
    assert {(calls[name]["status"], len(calls[name]["heard"])) for name in absent} == {(NOT_SUPPORTED, 0)}
