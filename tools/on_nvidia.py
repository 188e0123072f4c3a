"""Runs every test that can use an NVIDIA GPU. Only those of cuda.core download anything. Arguments go to pytest.

python -m tools.on_nvidia [--checked-functions=docs/checked/nvidia.json]
"""

import sys

from tools import shared_suite

MOST_WORKERS = 12  # Each worker has a context, and its libraries' memory, on the one GPU.

if __name__ == "__main__":
    tests = ["backends/nvidia/gpu", *shared_suite.SUITE]
    sys.exit(shared_suite.run("nvidia", tests, [f"--maxprocesses={MOST_WORKERS}", *sys.argv[1:]]))
