"""Runs scenarios on whichever back end is chosen, and prints what each of their calls gave.

    python tracing.py SCENARIOS FIRST

A scenario is one line of Python. Each call of `hip.hip` in it is recorded with its status, and gives its results as
`hip.check` would. A `value(...)` is recorded too. Lines before number FIRST are left out, so that the caller can go on
after a crash.
"""

import enum
import functools
import json
import os
import sys
import warnings
from pathlib import Path

import numpy as np

from hip import PortabilityWarning, check, hip, hiprtc

SOURCE = """
__device__ int table[4];
extern "C" __global__ void idle() {}
extern "C" __global__ void scale(float *x, float by) { if (x) *x *= by * table[0]; }
extern "C" __global__ __launch_bounds__(64) void narrow() {}
"""
TARGET = "--offload-arch=gfx942"
clean_ups = []


def scenarios(path):
    return [line for line in Path(path).read_text().splitlines() if line and not line.startswith("#")]


def report(**step):
    print("step", json.dumps(step), flush=True)


def traced(name, function):
    def call(*arguments):
        report(call=name)
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always", PortabilityWarning)
            status, *results = function(*arguments)
        report(gave=status.name, warning=" ".join(str(each.message) for each in seen))
        return results[0] if len(results) == 1 else results

    return call


def value(of):
    report(call="value")
    report(gave=of.name if isinstance(of, enum.Enum) else repr(of), warning="")


def program(source):
    return check(hiprtc.hiprtcCreateProgram(source, "scenario.hip", 0, None, None))


@functools.cache
def code(*options):
    made = program(SOURCE)
    check(hiprtc.hiprtcCompileProgram(made, 1 + len(options), [TARGET, *options]))
    return check(hiprtc.hiprtcGetBitcode(made) if "-fgpu-rdc" in options else hiprtc.hiprtcGetCode(made))


def compile_kernel(body, before="", *options):
    source = f'{before}\nextern "C" __global__ void k(float *x, int *i) {{ {body} }}'
    traced("hiprtcCompileProgram", hiprtc.hiprtcCompileProgram)(program(source), 1 + len(options), [TARGET, *options])


def module():
    return check(hip.hipModuleLoadData(code()))


def library():
    return check(hip.hipLibraryLoadData(code(), None, None, 0, None, None, 0))


def function(name="idle"):
    return check(hip.hipModuleGetFunction(module(), name))


def launch(kernel, grid=(1, 1, 1), block=(1, 1, 1), shared=0, on=None, arguments=None, extra=None):
    traced("hipModuleLaunchKernel", hip.hipModuleLaunchKernel)(kernel, *grid, *block, shared, on, arguments, extra)


def kernel_node(kernel, grid=(1, 1, 1), block=(1, 1, 1), shared=0):
    return hip.hipKernelNodeParams(func=kernel, gridDim=grid, blockDim=block, sharedMemBytes=shared)


def capturing(mode=0):
    stream = check(hip.hipStreamCreate())
    check(hip.hipStreamBeginCapture(stream, mode))
    clean_ups.append(lambda: hip.hipStreamEndCapture(stream))
    return stream


def elsewhere(make):
    """What `make` gives while device 1 is current."""
    check(hip.hipSetDevice(1))
    made = make()
    check(hip.hipSetDevice(0))
    return made


def graph_of_a_memset():
    graph = check(hip.hipGraphCreate(0))
    fill = hip.hipMemsetParams(dst=check(hip.hipMalloc(4)), elementSize=4, width=1, height=1)
    check(hip.hipGraphAddMemsetNode(graph, None, 0, fill))
    return graph


def pinned_on(device):
    location = hip.hipMemLocation(type=hip.hipMemLocationTypeDevice, id=device)
    return hip.hipMemAllocationProp(type=hip.hipMemAllocationTypePinned, location=location)


MAKERS = {
    "device": lambda size=256: check(hip.hipMalloc(size)),
    "pinned": lambda: check(hip.hipHostMalloc(256, 0)),
    "managed": lambda: check(hip.hipMallocManaged(8192, 1)),
    "pageable": lambda: np.zeros(8192, "u1"),
    "stream": lambda: check(hip.hipStreamCreate()),
    "event": lambda: check(hip.hipEventCreate()),
    "graph": lambda: check(hip.hipGraphCreate(0)),
    "executable": lambda: check(hip.hipGraphInstantiateWithFlags(graph_of_a_memset(), 0)),
    "variable": lambda: check(hip.hipModuleGetGlobal(module(), "table"))[0],
    "kernel": lambda: check(hip.hipLibraryGetKernel(library(), "idle")),
    "pool": lambda: check(hip.hipDeviceGetDefaultMemPool(0)),
}


def names():
    found = {**globals(), **MAKERS, "LEGACY": 1, "PER_THREAD": 2, "ONE": hip.dim3(1, 1, 1)}
    for space in (hip, hiprtc):
        for name in dir(space):
            item = getattr(space, name)
            is_call = name.startswith("hip") and callable(item) and not isinstance(item, type)
            found.setdefault(name, traced(name, item) if is_call else item)
    return found


def main(path, first):
    known = names()
    for number, line in list(enumerate(scenarios(path)))[first:]:
        report(scenario=number)
        try:
            exec(line, dict(known))
        except Exception as error:
            report(call="exception")
            report(gave=repr(error), warning="")
        while clean_ups:
            clean_ups.pop()()
        hip.hipSetDevice(0)
        hip.hipDeviceSynchronize()
        hip.hipGetLastError()
    os._exit(0)  # ROCm would tear down what the scenarios left half done


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
