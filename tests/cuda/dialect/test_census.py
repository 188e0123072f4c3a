"""Every device function that CUDA declares, against what it computed on an NVIDIA GPU."""

import re

import pytest

from tests.cuda.dialect import accuracy, calls, census, recorded, supplied
from tests.cuda.support import BACKEND, ROOT
from tools import nvidia_wheels

pytestmark = pytest.mark.unsanitized


def test_the_recording_is_of_this_census():
    assert set(recorded.load()) == {each.signature for each in census.functions() if each.is_run}


@pytest.mark.parametrize("backend", ["rocm", "cpu"])
def test_the_manual_counts_what_is_supplied_and_names_the_rest(backend):
    manual = (ROOT / "docs/reference/cuda-kernels.md").read_text()
    everything, present = census.functions(), supplied.functions(backend)
    assert len(present) >= 0.95 * len(everything)
    assert f"{len(present):,}" in manual and f"{len(everything):,}" in manual
    assert {each.name for each in set(everything) - set(present)} <= set(re.findall(r"`([\w<>]+)`", manual))


@pytest.mark.device_results
def test_the_results_are_nvidias(device):
    functions, expected = supplied.functions(BACKEND), recorded.load()
    image = device.compile(calls.source(functions), "-w")
    assert device.log == ""
    found = calls.run(device, image, functions)
    differences = [
        line
        for each in functions
        if each.is_run
        for line in accuracy.differences(each, found[each.signature], expected[each.signature], calls.THREADS)
    ]
    assert not differences, "\n".join(differences[:40])


@pytest.mark.parametrize(("name", "units"), [("sqrtf", 1), ("logf", 3), ("__fadd_rd", 1), ("__popc", 1)])
def test_a_result_that_is_a_few_units_off_is_noticed(name, units):
    (function,) = (each for each in census.functions() if each.name == name)
    expected = recorded.load()[function.signature]
    changed, place = bytearray(expected), 4 * 6  # The seventh argument is 2.5, or some integer.
    changed[place : place + 4] = (int.from_bytes(expected[place : place + 4], "little") + units).to_bytes(4, "little")
    assert len(accuracy.differences(function, bytes(changed), expected, calls.THREADS)) == 1


def test_the_constants_are_nvidias(device):
    header = (nvidia_wheels.toolkit() / "include" / "math_constants.h").read_text()
    values = dict(re.findall(r"#define (CUDART_\w+) +(\S+)", header))
    # Infinities and NaNs are calls there, so only their presence is checked.
    checks = [
        f"static_assert(sizeof({name}) == sizeof({value}));"
        if "_as_" in value
        else f"static_assert({name} == {value});"
        for name, value in values.items()
    ]
    device.compile("\n".join(["#include <math_constants.h>", *checks]))
    assert len(checks) > 80 and device.log == ""
