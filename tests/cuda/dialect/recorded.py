"""What NVRTC's build of the census computed on a real GPU.

To record it again, on a machine with an NVIDIA GPU and NVIDIA's cuda-bindings:

    python -m tests.cuda.dialect.recorded
"""

import json
import lzma
from pathlib import Path

from tests.cuda.dialect import calls, census
from tests.cuda.dialect.device import Device
from tools import nvidia_wheels

_FILE = Path(__file__).with_name("recorded.json.xz")


def load():
    """The bytes that each function wrote, by its signature."""
    return {
        signature: bytes.fromhex(text) for signature, text in json.loads(lzma.decompress(_FILE.read_bytes())).items()
    }


def store(results):
    _FILE.write_bytes(
        lzma.compress(json.dumps({signature: data.hex() for signature, data in results.items()}).encode())
    )


if __name__ == "__main__":
    from cuda.bindings import driver, nvrtc

    include = nvidia_wheels.toolkit() / "include"
    device = Device(driver, nvrtc, "-arch=sm_90", "-w", f"-I{include}", f"-I{include}/cccl")
    store(calls.run(device, device.compile(calls.source(census.functions())), census.functions()))
