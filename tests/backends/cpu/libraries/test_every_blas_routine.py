"""The forms that ROCm has and NVIDIA lacks. tests/behaviour has the others."""

import pytest

from codegen.description.storage import Store
from hip.backends.cpu import hipblas
from tests.support.blas import EVERYWHERE, ROUTINES, check_routine


@pytest.mark.parametrize("symbol", sorted(ROUTINES.keys() - EVERYWHERE))
def test_routine_matches_its_definition(blas, upload, symbol):
    check_routine(blas, upload, symbol, repeats=2)


def test_only_trsm_with_inverted_blocks_and_the_additions_of_rocm_10_are_missing():
    missing = {symbol for symbol in Store()["hipblas"].functions if not hipblas.resolve(symbol)}
    added = {f"hipblas{verb}Batch{scalar}Stride" for verb in ("Get", "Set") for scalar in ("Alpha", "Beta")}
    added |= {"hipblasGetProperty", "hipblasGetVersion", "hipblasHerkEx", "hipblasSyrkEx"}
    assert missing == {"hipblasTrsmEx", "hipblasTrsmBatchedEx", "hipblasTrsmStridedBatchedEx", *added}
