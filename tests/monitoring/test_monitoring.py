"""`hip.monitoring`, over a stand-in for several versions of AMD SMI and over the real library with no driver."""

import json
import os
import sys

import pytest

from codegen.files import ROOT
from tests.support import manual
from tests.support.processes import python, run
from tools import debian

GIB = 2**30
EXPECTED = {
    "name": ["AMD Instinct MI300X", "Radeon RX 7900 XTX"],
    "architecture": ["gfx942", "gfx1100"],
    "uuid": ["0fff74a1-0000-1000-8000-00000000000f", "1fff74a1-0000-1000-8000-00000000000f"],
    "pci_bus_id": ["0000:c1:00.0", "0002:03:1f.1"],
    "memory_total": [192 * GIB, 24 * GIB],
    "memory_used": [7 * GIB, 0],
    "load": [87, 0],
    "memory_load": [35, None],
    "temperature": [68, 41],
    "power": [540, 17],
    "power_limit": [750, 327],
    "processes": [[["train", 5 * GIB], ["server", 2 * GIB]], []],
}
READ_ALL = """
    import json, sys, warnings
    from hip import monitoring
    with warnings.catch_warnings(record=True) as caught:
        readings = {name: [getattr(gpu, name) for gpu in monitoring.gpus()] for name in sys.argv[1:]}
    print(json.dumps([readings, len(caught)], default=lambda process: [process.name, process.memory_used]))
"""
NEITHER = [None, None]
IN_25 = {"power": NEITHER, "load": [87, None]}


@pytest.mark.parametrize(
    ("major", "differences", "warnings"),
    [
        (28, {}, 1),
        (27, {}, 0),
        (26, {}, 0),
        (25, IN_25, 0),
        (24, IN_25 | dict.fromkeys(["name", "architecture", "processes"], NEITHER), 0),
    ],
)
def test_each_version_gives_what_it_can(over_stand_in, major, differences, warnings):
    found = json.loads(python(READ_ALL, *EXPECTED, **over_stand_in(major))[0])
    assert found == [EXPECTED | differences, warnings]


def test_a_failure_that_is_no_lack_of_support_is_raised(over_stand_in):
    program = """
        from hip import Error, amdsmi, monitoring
        try:
            monitoring.query(amdsmi.amdsmi_get_clock_info, monitoring.gpus()[1].handle, amdsmi.AMDSMI_CLK_TYPE_GFX)
        except Error as error:
            print(error.name)
    """
    assert python(program, **over_stand_in()) == ["AMDSMI_STATUS_NO_PERM"]


def test_the_example(over_stand_in):
    lines = run([sys.executable, ROOT / "examples/system/monitor_gpus.py"], **over_stand_in()).stdout.splitlines()
    assert lines[:3] == [
        "0: AMD Instinct MI300X (gfx942) at 0000:c1:00.0",
        "   load 87 %, 68 °C, 540 W",
        "   memory 7168 of 196608 MiB",
    ]
    assert lines[4] == f"   process {os.getpid()} (server): 2048 MiB"


def test_with_no_library_the_error_names_the_first_call():
    program = "from hip import camdsmi, monitoring; camdsmi.DLL = 'absent.so'; monitoring.gpus()"
    assert "RuntimeError: amdsmi_init: " in run([sys.executable, "-c", program], check=False).stderr


def test_the_real_library_gives_its_version_and_its_status():
    program = """
        from hip import Error, amdsmi, check, monitoring
        version = check(amdsmi.amdsmi_get_lib_version())
        print(f"{version.major}.{version.minor}.{version.release}")
        print(check(amdsmi.amdsmi_status_code_to_string(amdsmi.AMDSMI_STATUS_NO_PERM)))
        try:
            print(len(monitoring.gpus()), "GPUs")
        except Error as error:
            print(error.name, "|", error.message)
    """
    root = debian.amd_smi()
    version, words, status = python(program, command=debian.python_command(root), HIP_PYTHON_BACKEND="rocm")
    assert next(root.glob("usr/lib/*/libamd_smi.so")).resolve().name == f"libamd_smi.so.{version}"
    assert words.startswith("AMDSMI_STATUS_NO_PERM")
    if os.path.exists("/sys/module/amdgpu"):
        assert status.endswith("GPUs")
    else:
        assert status.startswith("AMDSMI_STATUS_DRIVER_NOT_LOADED | AMDSMI_STATUS_DRIVER_NOT_LOADED")


def test_the_manuals_few_lines(over_stand_in):
    program = manual.program("monitoring.md", ["py"])
    assert python(program, **over_stand_in())[1] == f"Radeon RX 7900 XTX 0 {24 * GIB} 0 41 []"
