"""CUDA's headers, NVRTC and NVTX from NVIDIA's wheels, unpacked into the tests' cache.

python -m tools.nvidia_wheels     prints the folder that holds include/ and lib/
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tools import debian

# The releases that codegen/cuda/api describes.
WHEELS = [
    "nvidia-cublas==13.1.0.3", "nvidia-cuda-cccl==13.0.85", "nvidia-cuda-crt==13.0.88", "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-cuda-profiler-api==13.0.85", "nvidia-cuda-runtime==13.0.96", "nvidia-cufft==12.0.0.61",
    "nvidia-curand==10.4.0.35", "nvidia-cusolver==12.0.4.66", "nvidia-cusparse==12.6.3.3", "nvidia-nccl-cu13==2.28.9",
    "nvidia-nvtx==13.0.85",
]  # fmt: skip
_KEPT = re.compile(r"nvidia/\w+/(include/.*[^/]|lib/lib(nvrtc|nvrtc-builtins|nvtx3interop|cudart)\.so.*)")


def _fill(target):
    with tempfile.TemporaryDirectory(dir=target.parent) as downloads:
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "--no-cache-dir", "--dest", downloads, *WHEELS],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        for path in Path(downloads).glob("*.whl"):
            with zipfile.ZipFile(path) as wheel:
                for member in wheel.infolist():
                    if kept := _KEPT.fullmatch(member.filename):
                        member.filename = kept[1]
                        wheel.extract(member, target)


def toolkit():
    return debian.cached("cuda-13.0", _fill)


if __name__ == "__main__":
    print(toolkit())
