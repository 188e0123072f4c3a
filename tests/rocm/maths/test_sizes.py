"""The size checks of hipBLAS, hipSOLVER and hipSPARSE against what the real libraries pass on to the roc* libraries."""

import json
import re
from pathlib import Path

import pytest

from tests.support.hsa import launcher

ROOT = Path(__file__).parents[3]
# The lengths of these functions' arrays are in a handle that an earlier call fills.
SIZED_BY_A_HANDLE = r"hipsparse.(csr2csru|hyb2csr)"


@pytest.mark.parametrize(
    ("library", "generation", "least_count"),
    [("hipblas", "7.2", 1170), ("hipsolver", "7.2", 230), ("hipsolver", "6.4", 230), ("hipsparse", "7.2", 280)],
)
def test_arrays_of_the_exact_size_are_accepted_and_shorter_ones_refused(library, generation, least_count, tmp_path):
    found = json.loads(launcher.run("-m", "tests.rocm.maths.sweep", library, generation, tmp_path, cwd=ROOT).stdout)
    assert found["problems"] == {}
    assert [name for name in found["not_passed_on"] if not re.fullmatch(SIZED_BY_A_HANDLE, name)] == []
    assert found["refused"] > found["accepted"] > found["functions"] >= least_count
