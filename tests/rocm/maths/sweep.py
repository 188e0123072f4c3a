"""Holds one library's size checks to what the real library passes on: `sweep NAME GENERATION FOLDER` prints JSON.

Each function is first called with arrays that have room to spare, which shows how far ROCm reaches into each. Arrays of
exactly that size must then be accepted, and each must be refused when it is a byte shorter.
"""

import importlib
import json
import random
import re
import sys
from pathlib import Path

import numpy as np

from codegen.description.storage import Store
from hip import check, hip
from tests.rocm.maths.arguments import Arguments, is_array
from tests.rocm.maths.reach import reach
from tests.rocm.maths.recorder import Recorder
from tests.rocm.maths.storage import DEPENDS_ON_DATA

ROOM = 1 << 14  # bytes on each side of a pointer with room to spare
MOST_ARRAYS = 16
# Each draw has a smallest dimension, and says whether the types of its arrays may differ.
DRAWS = [(1, False), (1, True), (1, False), (1, True), (1, False), (0, False), (0, False), (0, False)]
# Size queries and settings reach into no array, and the generic sparse routines have theirs in descriptors.
LEFT_OUT = re.compile(
    r"[bB]ufferSize|Destroy|[GS]et(?!(Vector|Matrix)(Async)?$)|Create(?!.*(Vec|DnMat|Coo|Cs[rc]$|Ell|Perm))|StatusToString"
    r"|hipsparse(Sp[A-Z]|SDDMM|Axpby|Rot|Gather|Scatter|DenseToSparse|SparseToDense)|hipsolver(Sp[SDCZ]csr|Rf)"
)


class Sweep:
    def __init__(self, name, generation, folder):
        self.recorder, self.scope = Recorder(name, generation, folder), Store()[name]
        self.module = importlib.import_module(f"hip.{name}")
        self.arguments = Arguments(self.module, self.scope, random.Random(name))
        self.spare = [check(hip.hipMalloc(2 * ROOM))[ROOM:] for _ in range(MOST_ARRAYS)]
        self.problems, self.not_passed_on, self.units = {}, [], {}
        self.functions = self.accepted = self.refused = 0

    def array_names(self, function):
        """Of the pointers, a Python call leaves out those that only bring a handle or a host's number back."""
        plans = self.module._namespace.plan(function.name)["params"]
        required = {plan["name"] for plan in plans if plan["need"] == "required"}
        return [each.name for each in function.params if is_array(each) and each.name in required]

    def workspace_reach(self, function, values, origin):
        """hipSOLVER gives rocBLAS the workspace's size in bytes, less what it has set aside at the front."""
        length = values.get("lwork", values.get("lworkOnDevice"))
        for call in self.recorder.calls:
            if call.symbol == "rocblas_set_workspace" and length and call.addr >= origin:
                self.units[function.name] = unit = round(call.size / length)
                return range(length * unit)
        return DEPENDS_ON_DATA

    def derive(self, function, values, arrays):
        """For each array that the library passed on, the range of bytes that may be touched."""
        needs = {}
        for name, array in arrays.items():
            if name.startswith("work"):
                needs[name] = self.workspace_reach(function, values, int(array))
                continue
            passed = [
                reach(call, pointer)
                for call in self.recorder.calls
                for pointer in call.pointers
                if getattr(call, pointer) == int(array) and "buffer_size" not in call.symbol
            ]
            if passed and DEPENDS_ON_DATA not in passed:
                needs[name] = range(min(each.start for each in passed), max(each.stop for each in passed))
        return {name: need for name, need in needs.items() if need is not DEPENDS_ON_DATA}

    def call_with(self, function, given, needs):
        """Whether the call is accepted with arrays that hold just the `needs`; if not, the reason."""
        allocations, arrays = [], {}
        for name, need in needs.items():
            if need.start < 0:
                allocations.append(check(hip.hipMalloc(len(need))))
                arrays[name] = allocations[-1][-need.start :]
            else:
                arrays[name] = np.zeros(need.stop, "u1")
        try:
            getattr(self.module, function.name)(**given | arrays)
            return None
        except ValueError as error:
            return str(error)
        finally:
            for each in allocations:
                check(hip.hipFree(each))

    def hold(self, function, given, needs, is_empty):
        if refusal := self.call_with(function, given, needs):
            yield "refuses a valid call", refusal
            return
        self.accepted += 1
        # When a dimension is zero, nothing is touched, so a short array does no harm.
        for name, need in {} if is_empty else needs.items():
            shorter = {"short": range(need.start, need.stop - 1)} if need else {}
            if need.start < 0:
                shorter["late-starting"] = range(need.start + 1, need.stop)
            for fault, short in shorter.items():
                if f"'{name}'" in (self.call_with(function, given, needs | {name: short}) or ""):
                    self.refused += 1
                else:
                    yield f"accepts a {fault} {name}", f"needs {need}"

    def try_function(self, function):
        arrays, passed_on = dict(zip(self.array_names(function), self.spare, strict=False)), False
        for smallest, mixed_types in DRAWS if arrays else []:
            values = self.arguments.draw(function, smallest, mixed_types)
            self.recorder.calls.clear()
            try:
                if getattr(self.module, function.name)(**values | arrays)[0]:
                    continue
                needs = self.derive(function, values, arrays)
                passed_on = passed_on or bool(needs)
                found = list(self.hold(function, values | arrays, needs, is_empty=not smallest))
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                found = [("cannot be tried", repr(error))]
            numbers = {name: value for name, value in values.items() if isinstance(value, int)}
            for problem, detail in found:
                self.problems.setdefault(f"{function.name} {problem}", f"{detail}; {numbers}")
        self.functions += passed_on
        if arrays and not passed_on:
            self.not_passed_on.append(function.name)

    def run(self):
        for name, function in self.scope.functions.items():
            if not LEFT_OUT.search(name) and hasattr(self.recorder.library, function.symbol):
                self.try_function(function)
        facts = ("functions", "accepted", "refused", "problems", "not_passed_on", "units")
        return {fact: getattr(self, fact) for fact in facts}


if __name__ == "__main__":
    print(json.dumps(Sweep(sys.argv[1], sys.argv[2], Path(sys.argv[3])).run()))
