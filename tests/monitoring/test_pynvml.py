"""`pynvml` over a stand-in for AMD SMI, with NVIDIA's package and two of its users as the judges."""

import ctypes
import importlib.util
import json
import os
import pickle
import sys

import pytest

from hip_python_as_cuda import pynvml
from tests.support.processes import python, run
from tools import pypi

LAYER = (sys.executable, "-m", "hip_python_as_cuda")
GIB = 2**30


@pytest.fixture(scope="module")
def tools():
    """The environment in which NVIDIA's `pynvml`, gpustat and nvitop are installed."""
    return {"PYTHONPATH": f"{pypi.nvml_tools()}{os.pathsep}{os.environ['PYTHONPATH']}"}


@pytest.fixture(scope="module")
def nvidias():
    spec = importlib.util.spec_from_file_location("nvidias_pynvml", pypi.nvml_tools() / "pynvml.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    yield sys.modules[spec.name]
    del sys.modules[spec.name]


def test_names_values_and_layouts_are_nvidias(nvidias):
    ours = {name: value for name, value in vars(pynvml).items() if name.lower().startswith(("nvml", "c_nvml"))}
    assert len(ours) > 150
    for name, value in ours.items():
        theirs = getattr(nvidias, name)
        if isinstance(value, int):
            assert theirs in (value, (value,)), name  # NVIDIA has a stray comma after NVML_P2P_CAPS_INDEX_READ.
        elif isinstance(value, type) and issubclass(value, ctypes.Structure):
            offsets = [{field: getattr(kind, field).offset for field, _ in kind._fields_} for kind in (value, theirs)]
            assert (ctypes.sizeof(value), offsets[0]) == (ctypes.sizeof(theirs), offsets[1]), name
        elif name.startswith("NVMLError_"):
            assert value().value == theirs().value, name


def test_an_error_is_of_its_codes_class_and_pickles():
    error = pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
    assert (type(error), str(error)) == (pynvml.NVMLError_NotSupported, "Not Supported")
    assert pickle.loads(pickle.dumps(error)) == error != pynvml.NVMLError_NotFound()


def test_what_pytorch_and_vllm_read(over_stand_in):
    program = """
        import json
        from pynvml import *

        def attempt(function, *arguments):
            try:
                return function(*arguments)
            except NVMLError as error:
                return type(error).__name__

        found = {"early": attempt(nvmlDeviceGetCount)}
        nvmlInit()
        first, second = map(nvmlDeviceGetHandleByIndex, range(nvmlDeviceGetCount()))
        for name, read in {
            "name": nvmlDeviceGetName,
            "capability": nvmlDeviceGetCudaComputeCapability,
            "free": lambda gpu: nvmlDeviceGetMemoryInfo(gpu).free,
            "load": lambda gpu: nvmlDeviceGetUtilizationRates(gpu).gpu,
            "temperature": lambda gpu: nvmlDeviceGetTemperature(gpu, 0),
            "power": nvmlDeviceGetPowerUsage,
            "clock": lambda gpu: nvmlDeviceGetClockInfo(gpu, 1),
            "fan": nvmlDeviceGetFanSpeed,
            "processes": lambda gpu: [each.usedGpuMemory for each in nvmlDeviceGetComputeRunningProcesses(gpu)],
            "bus": lambda gpu: nvmlDeviceGetPciInfo(gpu).busId,
            "by bus": lambda gpu: nvmlDeviceGetIndex(nvmlDeviceGetHandleByPciBusId(nvmlDeviceGetPciInfo(gpu).busId)),
            "by uuid": lambda gpu: nvmlDeviceGetIndex(nvmlDeviceGetHandleByUUID(nvmlDeviceGetUUID(gpu))),
            "node": nvmlDeviceGetNumaNodeId,
            "cpus": lambda gpu: list(nvmlDeviceGetCpuAffinity(gpu, 2)),
            "ecc": lambda gpu: nvmlDeviceGetTotalEccErrors(gpu, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC),
            "serial": nvmlDeviceGetSerial,
        }.items():
            found[name] = [attempt(read, first), attempt(read, second)]
        kinds = NVML_P2P_CAPS_INDEX_NVLINK, NVML_P2P_CAPS_INDEX_WRITE
        found["peers"] = [nvmlDeviceGetP2PStatus(first, second, kind) for kind in kinds]
        found["bad"] = [
            attempt(nvmlDeviceGetHandleByIndex, 2),
            attempt(nvmlDeviceGetName, 0),
            attempt(nvmlDeviceGetHandleByUUID, "GPU-0"),
        ]
        nvmlShutdown()
        found["late"] = attempt(nvmlDeviceGetName, first)
        print(json.dumps(found))
    """
    assert json.loads(python(program, command=LAYER, **over_stand_in())[0]) == {
        "early": "NVMLError_Uninitialized",
        "name": ["AMD Instinct MI300X", "Radeon RX 7900 XTX"],
        "capability": [[9, 4], [11, 0]],
        "free": [185 * GIB, 24 * GIB],
        "load": [87, "NVMLError_NotSupported"],
        "temperature": [68, 41],
        "power": [540000, 17000],
        "clock": [1950, "NVMLError_NoPermission"],
        "fan": ["NVMLError_NotSupported", 40],
        "processes": [[5 * GIB, 2 * GIB], []],
        "bus": ["00000000:C1:00.0", "00000002:03:1F.1"],
        "by bus": [0, 1],
        "by uuid": [0, 1],
        "node": [0, 1],
        "cpus": [[0xF0, 0xF1]] * 2,
        "ecc": [1, 1],
        "serial": ["NVMLError_NotSupported"] * 2,
        "peers": [5, 0],
        "bad": ["NVMLError_InvalidArgument", "NVMLError_InvalidArgument", "NVMLError_NotFound"],
        "late": "NVMLError_Uninitialized",
    }


def test_gpustat_prints_its_table(over_stand_in, tools):
    command = [*LAYER, "-m", "gpustat", "--no-color", "--show-pid", "--show-power"]
    heading, *rows = run(command, **over_stand_in(), **tools).stdout.splitlines()
    cells = [[" ".join(cell.split()) for cell in row.split("|")] for row in rows]
    assert heading.endswith("6.16.6")
    assert cells[0][:3] == ["[0] AMD Instinct MI300X", "68°C, 87 %, 540 / 750 W", "7168 / 196608 MB"]
    assert f"/{os.getpid()}(2048M)" in cells[0][3]
    assert cells[1] == ["[1] Radeon RX 7900 XTX", "41°C, ?? %, 17 / 327 W", "0 / 24576 MB", ""]


def test_nvitop_prints_its_table(over_stand_in, tools):
    done = run([*LAYER, "-m", "nvitop", "--once", "--no-unicode"], **over_stand_in(), **tools, COLUMNS=120)
    for part in ("MI300X", "68C", "540W / 750W", "7168MiB / 192.0GiB", "87%", f" {os.getpid()} C"):
        assert part in done.stdout
    assert not done.stderr


def test_with_no_amd_smi_nvmlinit_says_that_the_library_is_not_found():
    program = "import hip.camdsmi, pynvml; hip.camdsmi.DLL = 'absent.so'; pynvml.nvmlInit()"
    stderr = run([*LAYER, "-c", program], check=False).stderr
    assert "absent.so" in stderr
    assert stderr.endswith("NVMLError_LibraryNotFound: Library Not Found\n")


@pytest.mark.parametrize(("backend", "is_ours"), [("nvidia", False), ("rocm", True), ("cpu", True)])
def test_on_nvidia_the_installed_packages_are_used(tools, backend, is_ours):
    program = "import nvtx, pynvml; print(nvtx.annotate.__module__, pynvml.nvmlInit.__module__, sep='\\n')"
    modules = python(program, command=LAYER, HIP_PYTHON_BACKEND=backend, **tools)
    assert [each.startswith("hip_python_as_cuda") for each in modules] == [is_ours, is_ours]
