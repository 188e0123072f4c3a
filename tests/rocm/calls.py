"""Runs under a real ROCm's libraries: `calls.py FUNCTION [ARGUMENT...]` prints what the function finds, as JSON."""

import json
import sys

import hip as package
from hip import check, hip, hiprtc

HEADER = "template <class T> __device__ T twice(T x) { return FACTOR * x; }"
SOURCE = """#include "twice.h"
template <class T> __global__ void scale(T *x) { x[threadIdx.x] = twice(x[threadIdx.x]); }
extern "C" __global__ void plain(int *x) { *x = twice(*x); }"""


def _read(size_call, read_call, program):
    data = bytearray(check(size_call(program)))
    check(read_call(program, data))
    return data


def _program(source=SOURCE):
    return check(hiprtc.hiprtcCreateProgram(source, "scale.hip", 1, [HEADER], ["twice.h"]))


def _compile(program, arch, *more):
    options = [f"--offload-arch={arch}", "-DFACTOR=2", *more]
    return hiprtc.hiprtcCompileProgram(program, len(options), options)


def code(arch):
    program = _program()
    check(hiprtc.hiprtcAddNameExpression(program, "scale<float>"))
    check(_compile(program, arch))
    found = {
        "code": _read(hiprtc.hiprtcGetCodeSize, hiprtc.hiprtcGetCode, program).hex(),
        "lowered": str(check(hiprtc.hiprtcGetLoweredName(program, "scale<float>"))),
    }
    check(hiprtc.hiprtcDestroyProgram(program.createRef()))
    return found


def bitcode(arch):
    check(_compile(program := _program(), arch, "-fgpu-rdc"))
    return _read(hiprtc.hiprtcGetBitcodeSize, hiprtc.hiprtcGetBitcode, program).hex()


def error_log(arch):
    (status,) = _compile(program := _program("\n\n__global__ void broken() { undeclared = 1; }"), arch)
    log = _read(hiprtc.hiprtcGetProgramLogSize, hiprtc.hiprtcGetProgramLog, program)
    return {"status": status.name, "words": str(hiprtc.hiprtcGetErrorString(status)[-1]), "log": log.decode()}


def versions():
    return {
        "runtime": check(hip.hipRuntimeGetVersion()),
        "driver": check(hip.hipDriverGetVersion()),
        "hiprtc": check(hiprtc.hiprtcVersion()),
        "constants": [hip.HIP_VERSION, package.HIP_VERSION, package.HIP_VERSION_TUPLE[:2]],
    }


def library_versions():
    from hip import hipfft, hiprand

    parts = [check(hipfft.hipfftGetProperty(each)) for each in hipfft.hipfftLibraryPropertyType]
    return {"hipfft": [check(hipfft.hipfftGetVersion()), parts], "hiprand": check(hiprand.hiprandGetVersion())}


def error_names():
    return {
        "names": {int(each): str(check(hip.hipGetErrorName(each))) for each in hip.hipError_t},
        "words": str(check(hip.hipGetErrorString(hip.hipError_t.hipErrorOutOfMemory))),
    }


def ranges():
    from hip import roctx

    roctx.roctxMark("a mark")
    depths = [roctx.roctxRangePush("outer"), roctx.roctxRangePushA(b"inner"), roctx.roctxRangePop()]
    depths += [roctx.roctxRangePop(), roctx.roctxRangePop()]
    ids = [roctx.roctxRangeStart("one"), roctx.roctxRangeStart("other")]
    return {"depths": depths, "ids": ids, "version": [roctx.roctx_version_major(), roctx.roctx_version_minor()]}


def description():
    names = ["hipGetDeviceProperties", "hipGraphAddNode", "hipCtxGetCurrent", "hipExtModuleLaunchKernel"]
    return {
        "has": [name for name in names if hasattr(hip, name)],
        "host": hip.hipMemoryType.hipMemoryTypeHost,
        "properties": hip.hipDeviceProp_t().c_sizeof(),
        "help": hip.hipMalloc.__doc__,
    }


def device_calls():
    calls = {
        "hipGetDeviceCount": (), "hipSetDevice": (0,), "hipMalloc": (64,), "hipStreamCreate": (),
        "hipDeviceSynchronize": (), "hipGetDeviceProperties": (0,), "hipPointerGetAttributes": (4096,),
    }  # fmt: skip
    found = {}
    for name, arguments in calls.items():
        try:
            status, *results = getattr(hip, name)(*arguments)
            found[name] = [status.name, *(each for each in results if each is None or isinstance(each, int))]
        except RuntimeError as error:
            found[name] = str(error)
    return found


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
