"""Whole programs that NVRTC accepts. The numbers are what its builds of them left on an H100."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.nvidia import nvrtc
from tools import nvidia_wheels

FOLDER = Path(__file__).with_name("programs")
RESULTS = {
    "contention": [32, 64, 64, 192, 128, 32, 496],
    "divergent_groups": [4, 180, 2, 198],
    "language": [143, 13, 42, 31, 11, 19, 3],
    "own_names": [58, 9, 9, 9, 63, -64],
    "own_operators": [-3, 4, 4, 31, 4, 1, 1, 0],
    "standard_library": [22, 16, 21123, 9, 65504],
    "tuples": [54123],  # This one has not run there: NVRTC confirms the number as a constant.
}


@pytest.mark.device_results
@pytest.mark.parametrize("name", RESULTS)
def test_it_computes_what_it_does_on_nvidia(device, name):
    image = device.compile((FOLDER / f"{name}.cu").read_bytes())
    assert device.log == ""
    assert device.launch(image, ["k"], 1, 64, np.zeros(len(RESULTS[name]), "i4")).tolist() == RESULTS[name]


@pytest.mark.unsanitized
def test_nvrtc_holds_the_same_assertions_of_the_standard_library():
    source = "".join(
        f'#define k {name}\n#include "{FOLDER / name}.cu"\n#undef k\n' for name in ("standard_library", "tuples")
    )
    compiled = nvrtc.compiled(source, f"-I{nvidia_wheels.toolkit()}/include/cccl")
    assert compiled.status == "HIPRTC_SUCCESS", compiled.log
