"""The shared suite through the `rocm` back end, on the real HIP runtime with two stand-in devices."""

from pathlib import Path

import pytest

from tests.support.hsa import launcher

ROOT = Path(__file__).parents[2]
FOLDERS = [
    "tests/rocm/device",
    "tests/runtime",
    "tests/threads",
    "tests/behaviour",
    "tests/cuda/running",
    "tests/cuda/dialect/test_sources.py",
]


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_test_that_needs_no_device_results_passes(folder):
    done = launcher.run("-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", folder, cwd=ROOT)
    summary = done.stdout.splitlines()[-1]
    assert " passed" in summary
    assert " skipped" not in summary
