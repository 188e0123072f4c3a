"""The bindings over the real libraries of the ROCm that they describe."""

import pytest

from hip import hip
from tests.rocm.support import assert_compiled, call, packaged_version, under

ROCM = "7.2"


@pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])
def test_hiprtc_compiles_with_headers_in_memory_and_name_expressions(arch):
    assert_compiled(call(ROCM, "code", arch), arch)


@pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])
def test_hiprtc_gives_bitcode(arch):
    bitcode = bytes.fromhex(call(ROCM, "bitcode", arch))
    assert bitcode.startswith(b"BC\xc0\xde")
    assert b"plain" in bitcode


def test_hiprtc_logs_an_error():
    found = call(ROCM, "error_log", "gfx942")
    assert found["status"] == found["words"] == "HIPRTC_ERROR_COMPILATION"
    assert "scale.hip:3:" in found["log"]
    assert "undeclared identifier 'undeclared'" in found["log"]


def test_versions():
    found = call(ROCM, "versions")
    assert found["runtime"] == found["driver"] == packaged_version(ROCM)
    assert found["hiprtc"] == [9, 0]


def test_the_maths_libraries_versions():
    found = call(ROCM, "library_versions")
    whole, (major, minor, patch) = found["hipfft"]
    assert whole == major * 10000 + minor * 100 + patch > 10000
    assert found["hiprand"] >= 400200


def test_every_status_has_the_name_that_the_runtime_gives_it():
    found = call(ROCM, "error_names")
    no_error = ("hipErrorUnknown", "hipErrorTbd")  # The second only marks the enum's end, which later releases move.
    named = {int(value): name for value, name in found["names"].items() if name not in no_error}
    assert len(named) > 70
    assert {value: hip.hipError_t[name] for value, name in named.items()} == {value: value for value in named}
    assert found["words"] == "out of memory"


def test_roctx():
    found = call(ROCM, "ranges")
    assert found["depths"] == [[0], [1], [1], [0], [-1]]
    assert found["ids"][0] != found["ids"][1]
    assert found["version"] == [[4], [1]]


def test_device_calls_find_no_device_and_return_no_junk():
    found = call(ROCM, "device_calls")
    assert {each[0] for each in found.values()} == {"hipErrorNoDevice"}
    assert [found[name][1] for name in ("hipGetDeviceCount", "hipMalloc", "hipStreamCreate")] == [0, None, None]


def test_the_report():
    facts = under(ROCM, "-m", "hip", "--json")
    assert facts["backend"] == {"name": "rocm", "reason": "ROCm's runtime was found"}
    assert facts["libraries"]["hip"]["version"] == str(packaged_version(ROCM))
    assert not any(each.get("refused") for each in facts["libraries"].values())
    assert (facts["devices"], facts["problems"]) == ([], ["hipGetDeviceCount: hipErrorNoDevice"])
