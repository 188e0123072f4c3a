"""Whatever the sizes, a dense routine works or refuses: Fortran never sees a bad argument, and no work fails."""

import ctypes
import re

import numpy as np
import pytest

from codegen.description.storage import Store
from hip import check, hip, hipsolver
from hip.backends import cpu
from hip.backends._bridge import abi

ALLOWED = ("SUCCESS", "INVALID_VALUE", "INVALID_ENUM", "NOT_SUPPORTED")
SIZES = [-1, 0, 0, 1, 1, 1, 2, 2, 3, 3]
DATA_TYPES = ["HIP_R_32F"] * 9 + ["HIP_C_32F", "HIP_R_16F", "HIP_R_8I"]


class Arguments:
    """Pointers are all to enough memory, and all but the pivots to the same."""

    def __init__(self, table, handle, upload, rng):
        self.table, self.handle, self.rng = table, int(handle), rng
        self.numbers = upload(np.ones(256)).address
        self.addresses = upload(np.full(8, self.numbers, np.uint64)).address
        self.pivots = {kind: upload(np.ones(64, kind)).address for kind in ("i4", "i8")}
        self.options = [
            int(check(make())) for make in (hipsolver.hipsolverCreateSyevjInfo, hipsolver.hipsolverCreateGesvdjInfo)
        ]

    def pointer(self, symbol, name, target):
        if name in ("handle", "params"):
            return self.handle if name == "handle" else self.options["svd" in symbol]
        if target[0] in "*&" or (name in "xy" and re.search("(?<!Strided)BatchedEx", symbol)):
            return self.addresses
        return self.pivots[target] if "piv" in name and re.search("getr[si]", symbol) else self.numbers

    def draw(self, symbol, name, spelling):
        if spelling[0] in "*&":
            return self.pointer(symbol, name, spelling[1:])
        if spelling[0] == "@":
            members = DATA_TYPES if spelling == "@hipDataType" else list(self.table.enums[spelling[1:]])
            return self.table.values[self.rng.choice(members)]
        if name.startswith("job"):
            return ord(self.rng.choice(list("ASON")))
        return int(self.rng.choice(SIZES)) + 2 * name.startswith("ld")


@pytest.mark.parametrize(("library", "handle"), [("hipblas", "blas"), ("hipsolver", "solver")])
def test_small_and_empty_and_negative_sizes(library, handle, request, upload, rng, capfd):
    table, successes = abi.load(library), 0
    source = Arguments(table, request.getfixturevalue(handle), upload, rng)
    for symbol in Store()[library].functions:
        params, address = table.signature(symbol)[1], cpu.resolve(library, symbol)
        for _ in range(5 if address and {"handle", "n"} <= params.keys() and not symbol.endswith("_64") else 0):
            arguments = {name: source.draw(symbol, name, spelling) for name, spelling in params.items()}
            status = table.member(f"{library}Status_t", table.prototype(symbol)(address)(*arguments.values()))
            assert status.endswith(ALLOWED), (symbol, arguments)
            assert hip.hipDeviceSynchronize()[0] == hip.hipSuccess, (symbol, arguments)
            successes += status.endswith("SUCCESS")
    assert successes > 500
    ctypes.CDLL(None).fflush(None)  # Fortran's complaints
    assert capfd.readouterr() == ("", "")
