"""Sweeps over every function of a module: `sweeps SWEEP MODULE RECORDER FOLDER`.

It prints a line for each fault, and last the number of functions that it tried.
"""

import importlib
import mmap
import os
import random
import re
import resource
import sys
import warnings
from pathlib import Path

import hip
from tests.recording.values import RightValues, WrongValues
from tests.recording.witness import Witness

REFUSALS = (TypeError, ValueError, OverflowError, BufferError)
DRAWS = 8
# A huge count must end in MemoryError, and not in the machine's running out of memory.
ADDRESS_SPACE = 3 << 30


class Sweep:
    def __init__(self, module_name, recorder, folder):
        self.witness, self.module = Witness(recorder, folder), importlib.import_module(module_name)
        self.right, self.wrong = RightValues(random.Random()), WrongValues(self.witness)
        self.progress = mmap.mmap(-1, 512)
        if module_name.startswith("hip."):
            self.handle_classes = [hip.hip.hipEvent_t, hip.hip.hipGraph_t]
        else:
            driver = importlib.import_module("hip_python_as_cuda.bindings.driver")
            self.handle_classes = [driver.CUevent, driver.CUgraph]
        plans = {name: self.module._namespace.plan(name) for name in self.module.__all__}
        self.plans = {name: plan for name, plan in plans.items() if plan["kind"] == "function"}

    def note(self, text):
        """Leaves word of what is about to be tried, for the parent process to read after a crash."""
        self.progress[:] = text.encode().ljust(len(self.progress))

    def last_note(self):
        return self.progress[:].decode().strip()

    def right_arguments(self, name, params, seed):
        self.right.random.seed(f"{name} {seed}")
        return {param["name"]: self.right.of(param) for param in params}

    def refusal(self, name, arguments):
        try:
            getattr(self.module, name)(**arguments)
        except REFUSALS as error:
            return error
        return None

    def accepted_seeds(self, name, params):
        """Those with which the right arguments are accepted. Some members of an enum ask for other values."""
        kinds = {(param["value"].get("item") or param["value"])["kind"] for param in params}
        seeds = range(DRAWS if "enum" in kinds else 1)
        refusals = {seed: self.refusal(name, self.right_arguments(name, params, seed)) for seed in seeds}
        if all(refusals.values()):
            raise refusals[0]
        return [seed for seed, refusal in refusals.items() if not refusal]

    def seed_that_uses(self, name, params, seeds, param):
        """An array with a bounds check may be anything if the call needs none of it. None if that is always so."""
        if param["how"] == "scalar":
            # While its type is unknown, a scalar takes no number, so an int can only be an address.
            number = {param["name"]: 1.0}
            return next(
                (s for s in seeds if not self.refusal(name, self.right_arguments(name, params, s) | number)), None
            )
        if not param.get("sized"):
            return seeds[0]
        empty = {param["name"]: self.right.memory[:0]}
        return next((s for s in seeds if self.refusal(name, self.right_arguments(name, params, s) | empty)), None)

    def wrong_arguments(self, name, plan):
        required = [param for param in plan["params"] if param["need"] in ("required", "defaulted")]
        seeds = self.accepted_seeds(name, required)
        for param in (param for param in plan["params"] if param["need"] != "result"):
            seed = self.seed_that_uses(name, required, seeds, param)
            arguments = self.right_arguments(name, required, seed or seeds[0])
            for wrong in self.wrong.of(param, self.handle_classes):
                self.note(case := f"{name}: {wrong.name} for {param['name']}")
                self.witness.forget()
                try:
                    refusal = self.refusal(name, arguments | {param["name"]: wrong.value})
                except MemoryError:
                    continue
                if refusal:
                    # A call for several attributes is made of calls for one, which name themselves.
                    if not re.search(rf"{name.removesuffix('s')}s?\(\)", str(refusal)):
                        yield f"{case} is refused without the function's name: {refusal}"
                    continue
                sizes = wrong.address and self.witness.target_sizes(wrong.address)
                if sizes and seed is not None and wrong.is_harmful(param, sizes):
                    yield f"{case} reaches the library"
                if plan["freed_slot"] >= 0:
                    arguments = self.right_arguments(name, required, seed or seeds[0])

    def failures(self, name, plan):
        if not plan["returns_status"]:
            return
        self.witness.fail_every_call()
        required = [param for param in plan["params"] if param["need"] in ("required", "defaulted")]
        seed, *_ = self.accepted_seeds(name, required)
        self.right.clear(len(plan["params"]))
        status, *results = getattr(self.module, name)(**self.right_arguments(name, required, seed))
        self.right.clear(len(plan["params"]))
        outputs = [param for param in plan["params"] if param not in required or param["how"] == "inout"]
        if status:
            for param, result in zip(outputs, results, strict=True):
                if not param.get("on_failure") and not is_blank(result):
                    yield f"{name} returns junk as {param['name']}: {result!r}"

    def run_from(self, start, sweep):
        for name, plan in list(self.plans.items())[start:]:
            self.note(f"{name}: right arguments")
            try:
                for fault in sweep(name, plan):
                    print(fault, flush=True)
            except Exception as error:
                print(f"{self.last_note()} raises {error!r}", flush=True)

    def run(self, sweep):
        """The calls are made in a child process. After a crash, another child goes on with the next function."""
        start = 0
        while start < len(self.plans):
            if not (child := os.fork()):
                self.run_from(start, sweep)
                os._exit(0)
            if os.waitpid(child, 0)[1] == 0:
                break
            case = self.last_note()
            print(f"{case} crashes", flush=True)
            start = list(self.plans).index(case.partition(":")[0]) + 1
        print(len(self.plans))


def is_blank(result):
    if isinstance(result, list):
        return all(map(is_blank, result))
    if result is None or isinstance(result, int | float | complex):
        return not result
    return not any(bytes(result))


if __name__ == "__main__":
    sweep_name, module_name, recorder, folder = sys.argv[1:]
    warnings.simplefilter("ignore")
    sweep = Sweep(module_name, recorder, Path(folder))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    sweep.run(getattr(sweep, sweep_name))
