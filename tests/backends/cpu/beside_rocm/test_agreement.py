"""The CPU back end beside ROCm's real runtime and hiprtc: what passes here in silence must pass there."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from tests.backends.cpu.beside_rocm import tracing
from tests.support.hsa import launcher
from tests.support.processes import run

pytestmark = pytest.mark.unsanitized
HERE = Path(__file__).parent


@dataclass
class Step:
    call: str
    gave: str = "a crash"
    warning: str = ""

    @property
    def failed(self):
        return "error" in self.gave.lower()


@cache
def traces(file, backend, rocm_is_installed):
    """The steps of each scenario. The process is started again after one that kills it."""
    python = launcher.interpreter() if rocm_is_installed else sys.executable
    found = []
    while len(found) < len(tracing.scenarios(HERE / file)):
        command = [python, "-m", tracing.__name__, HERE / file, len(found)]
        done = run(command, check=False, HIP_PYTHON_BACKEND=backend, HIP_PYTHON_CPU_DEVICES=2)
        records = [json.loads(line[5:]) for line in done.stdout.splitlines() if line.startswith("step ")]
        assert records, done.stderr
        for record in records:
            if "scenario" in record:
                found.append([])
            elif "call" in record:
                found[-1].append(Step(record["call"]))
            else:
                found[-1][-1].gave, found[-1][-1].warning = record["gave"], record["warning"]
    return found


def disagreement(rocm, cpu):
    """What is wrong with the CPU back end's steps; None if they predict ROCm's."""
    for number, (theirs, ours) in enumerate(zip(rocm, cpu, strict=False)):
        if number and cpu[number - 1].warning and ours.call != cpu[number - 1].call:
            return None  # what follows from a predicted difference may differ too
        if "exception" in (theirs.call, ours.call) or ours.gave == "a crash":
            return f"the scenario is broken: {theirs}, {ours}"
        if ours.warning:
            if [step.gave for step in rocm[number:]] == [step.gave for step in cpu[number:]]:
                return f"a false warning: {ours.warning}"
            if not ours.warning.startswith(f"{ours.call}: ROCm would "):
                return f"the warning does not name {ours.call}: {ours.warning}"
            if theirs.failed and f"return {theirs.gave}" not in ours.warning:
                return f"ROCm gives {theirs.gave}, but: {ours.warning}"
        elif ours.failed and not theirs.failed:
            return None  # being stricter breaks no promise
        elif theirs.gave != ours.gave:
            return f"{ours.call} gives {ours.gave}, and on ROCm {theirs.gave}"
    return None


def disagreements(file, rocm_is_installed):
    both = traces(file, "rocm", True), traces(file, "cpu", rocm_is_installed)
    found = {line: disagreement(*steps) for line, *steps in zip(tracing.scenarios(HERE / file), *both, strict=True)}
    return "\n".join(f"{line}\n    {problem}" for line, problem in found.items() if problem)


@pytest.mark.parametrize("file", ["runtime.txt", "kernels.txt"])
def test_without_rocm_installed(file):
    assert not (found := disagreements(file, rocm_is_installed=False)), found


def test_an_installed_hiprtc_finds_the_rarer_mistakes():
    assert not (found := disagreements("rarer_kernels.txt", rocm_is_installed=True)), found
    assert sum(bool(steps[0].warning) for steps in traces("rarer_kernels.txt", "cpu", True)) >= 3
