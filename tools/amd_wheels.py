"""AMD's own Python bindings for the ROCm that we describe, unpacked into the cache. They need no ROCm to import.

python -m tools.amd_wheels     prints their folder
"""

import subprocess
import sys

from tools.debian import cached

RELEASE = "10.0.0.0.1.2"
WHEELS = [f"rocm-bindings-{part}=={RELEASE}" for part in ("core", "hip", "libraries", "systems", "compiler")]


def _fill(target):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", target]
    subprocess.run([*install, *WHEELS], check=True, stdout=sys.stderr)


def bindings():
    return cached(f"rocm-bindings-{RELEASE}", _fill)


if __name__ == "__main__":
    print(bindings())
