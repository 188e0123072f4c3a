"""CUDA's descriptions, and the two translations that are generated from them.

`hip_on_cuda` is the NVIDIA back end, which runs HIP programs on CUDA. `cuda_on_hip` is the CUDA layer, which runs CUDA
Python programs on HIP. `mapping` pairs the two APIs for both.
"""

from pathlib import Path

CATALOGUE = Path(__file__).with_name("libraries.toml")
DESCRIPTIONS = Path(__file__).with_name("api")
NAME_PAIRS = "hip-names.json"  # in DESCRIPTIONS
