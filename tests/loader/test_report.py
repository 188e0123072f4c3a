"""`python -m hip`."""

import json
import sys
from pathlib import Path

from codegen.description import generations
from tests.support.processes import run
from tests.support.stand_ins import runtime, stores

DEVICES = r"""
    #include <stdio.h>
    int hipDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "card %d \xff", device) < 0; }
    int hipDeviceTotalMem(size_t *bytes, int device) { *bytes = (device + 1ul) << 33; return 0; }
"""


def report(**options):
    command = [sys.executable, "-m", "hip"]
    return run(command, **options).stdout, json.loads(run([*command, "--json"], **options).stdout)


def test_an_older_runtime(tmp_path):
    file = runtime(tmp_path, 2, "libamdhip64.so.6", DEVICES + stores("hipRuntimeGetVersion", 60443484))
    text, facts = report(ROCM_PATH=tmp_path)
    assert facts["backend"] == {"name": "rocm", "reason": "ROCm's runtime was found"}
    assert facts["devices"][1] == {"index": 1, "name": "card 1 \ufffd", "architecture": None, "memory_bytes": 16 << 30}
    found, described = facts["libraries"]["hip"], generations.shipped()["hip"].version
    assert (found["path"], found["version"], found["described"]) == (str(file), "60443484", described)
    assert "hipGraphKernelNodeSetAttribute" in found["refused"]
    assert "HIP 6.4.43484" in found["mismatch"]
    for part in (
        "Back end: rocm (ROCm's runtime was found)",
        str(file),
        found["mismatch"],
        "16384 MiB",
        *found["refused"],
    ):
        assert part in text


def test_a_library_is_given_a_path_or_the_places_where_it_was_sought(tmp_path):
    text, facts = report(ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="rocm")
    assert {"hip", "hiprtc", "hipblas", "rccl", "roctx"} <= set(facts["libraries"])
    for each in facts["libraries"].values():
        assert each["path"] or (f"{tmp_path}/lib" in each["sought"] and f"sought in {tmp_path}/lib" in text)


def test_the_cpu_back_end():
    text, facts = report(HIP_PYTHON_BACKEND="cpu")
    assert (facts["backend"]["name"], facts["problems"]) == ("cpu", [])
    assert "{name}, {architecture}, ".format(**facts["devices"][0]) in text


def test_a_wrong_back_end_is_a_problem_and_no_traceback():
    text, facts = report(HIP_PYTHON_BACKEND="opencl")
    assert "'opencl'" in facts["problems"][0]
    assert f"Problem: {facts['problems'][0]}" in text


def test_the_json_keeps_every_key_of_the_released_format(tmp_path):
    """The sample is a part of what version 0.1.0 printed for the same stand-in runtime."""
    released = json.loads((Path(__file__).with_name("released") / "report.json").read_text())
    runtime(tmp_path, 2, "libamdhip64.so.6", DEVICES + stores("hipRuntimeGetVersion", 60443484))
    _, facts = report(ROCM_PATH=tmp_path)

    def types(table):
        return {key: type(value) for key, value in table.items()}.items()

    assert types(released) <= types(facts)
    assert types(released["libraries"]["hip"]) <= types(facts["libraries"]["hip"])
    absent = next(each for each in facts["libraries"].values() if not each["path"] and each["described"])
    assert types(released["libraries"]["hipfft"]) <= types(absent)
    for key in ("format", "backend", "devices", "problems"):
        assert facts[key] == released[key]
