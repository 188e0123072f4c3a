"""CUDA's descriptions, and how they correspond to HIP's. The NVIDIA back end reads them one way, the CUDA layer the
other."""

from pathlib import Path

CATALOGUE = Path(__file__).with_name("libraries.toml")
DESCRIPTIONS = Path(__file__).with_name("api")
NAME_PAIRS = "hip-names.json"  # in DESCRIPTIONS
