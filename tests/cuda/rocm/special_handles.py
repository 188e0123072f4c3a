"""Calls every function of the driver and the runtime with the legacy stream, and with each of its handles null.

The other arguments are live objects. Each call's name is printed first, so the last line names the one that crashed.
"""

import ctypes
import sys

from hip import check
from hip_python_as_cuda.bindings import driver, nvrtc, runtime

SIZE = 4
HOST_FUNCTION = ctypes.CFUNCTYPE(None)(lambda: None)
zeros = (ctypes.c_size_t * 4096)()


def compiled():
    program = check(nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void k() {}', b"k.cu", 0, [], []))
    check(nvrtc.nvrtcCompileProgram(program, 0, []))
    image = bytearray(check(nvrtc.nvrtcGetCUBINSize(program)))
    check(nvrtc.nvrtcGetCUBIN(program, image))
    return image


def executable():
    graph = check(driver.cuGraphCreate(0))
    check(driver.cuGraphAddEmptyNode(graph, None, 0))
    return check(driver.cuGraphInstantiate(graph, 0))


IMAGE = compiled()
KERNEL = check(driver.cuLibraryGetKernel(check(driver.cuLibraryLoadData(IMAGE, [], [], 0, [], [], 0)), b"k"))
# Each call gets objects of its own, since it may destroy them.
LIVE = {
    "CUstream": lambda: driver.CU_STREAM_LEGACY,
    "CUcontext": lambda: check(driver.cuDevicePrimaryCtxRetain(0)),
    "CUevent": lambda: check(driver.cuEventCreate(0)),
    "CUgraph": lambda: check(driver.cuGraphCreate(0)),
    "CUgraphNode": lambda: check(driver.cuGraphAddEmptyNode(check(driver.cuGraphCreate(0)), None, 0)),
    "CUgraphExec": executable,
    "CUmemoryPool": lambda: check(driver.cuDeviceGetDefaultMemPool(0)),
    "CUmodule": lambda: check(driver.cuModuleLoadData(IMAGE)),
    "CUlibrary": lambda: check(driver.cuLibraryLoadData(IMAGE, [], [], 0, [], [], 0)),
    "CUfunction": lambda: KERNEL,
    "CUkernel": lambda: KERNEL,
    "CUlinkState": lambda: check(driver.cuLinkCreate(0, [], [])),
}


def argument(function, param):
    value, name = param["value"], param["name"]
    item = value.get("item") or {}
    if value["kind"] == "handle":
        return LIVE.get(value["name"], int)()
    if value["kind"] == "enum":
        return min(getattr(sys.modules[value["module"]], value["name"]))
    if struct := next((each for each in (value, item) if each.get("kind") == "struct"), None):
        return getattr(sys.modules[struct["module"]], struct["name"])()
    if value["kind"] == "string":
        return b"k"
    if value["kind"] == "number":
        is_size = (
            name.lower().startswith(("size", "byte", "count", "width", "height", "grid", "block")) or "itch" in name
        )
        return SIZE if is_size and "Batch" not in function else 0
    if name in ("fn", "callback"):
        return ctypes.cast(HOST_FUNCTION, ctypes.c_void_p).value
    if name == "func":
        return int(KERNEL)
    if name in ("kernelParams", "args", "extra", "blockSizeToDynamicSMemSize") or param["how"] in ("scalar", "inout"):
        return 0
    if item or name in ("image", "code", "fatCubin"):
        return ctypes.addressof(zeros)
    return int(check(driver.cuMemAlloc(4096)))


def call(function, params, null):
    print(function.__name__, null, flush=True)
    try:
        function(*(0 if each["name"] == null else argument(function.__name__, each) for each in params))
    except (TypeError, ValueError) as error:
        print("refused:", error)
    # A later call must not meet this one's capture.
    driver.cuStreamEndCapture(driver.CU_STREAM_LEGACY)


for module in (driver, runtime):
    for name in module.__all__:
        plan = module._namespace.plan(name)
        if plan["kind"] != "function" or name.endswith("Reset"):
            continue
        params = [each for each in plan["params"] if each["need"] in ("required", "defaulted")]
        handles = [each["name"] for each in params if each["value"]["kind"] == "handle" or each["name"] == "func"]
        for null in ["", *handles] if handles else []:
            call(getattr(module, name), params, null)
print("done", flush=True)
