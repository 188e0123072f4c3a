"""Other projects' packages that the tests take as judges, unpacked into the cache and kept off the import path."""

import subprocess
import sys
import sysconfig
import zlib

from tools.debian import cached

AMD_RELEASE = "10.0.0.0.1.2"


def _unpacked(name, requirements):
    def fill(target):
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", target]
        subprocess.run([*install, *requirements], check=True, stdout=sys.stderr)

    # Some are compiled, so they belong to one ABI of Python.
    return cached(f"{name}-{sysconfig.get_config_var('SOABI')}-{zlib.crc32(repr(requirements).encode()):08x}", fill)


def amd_bindings():
    """AMD's own bindings for the ROCm that we describe. They need no ROCm to import."""
    parts = ("core", "hip", "libraries", "systems", "compiler")
    return _unpacked("amd-bindings", [f"rocm-bindings-{part}=={AMD_RELEASE}" for part in parts])


def nvml_tools():
    """NVIDIA's `pynvml` and `nvtx`, and two programs that use the first, with what they need."""
    programs = ["gpustat==1.1.1", "nvitop==1.7.2", "blessed==1.53.0", "jinxed==2.1.1"]
    programs += ["psutil==7.2.2", "wcwidth==0.9.6"]
    return _unpacked("nvml-tools", ["nvidia-ml-py==13.620.70", "nvtx==0.2.17", *programs])
