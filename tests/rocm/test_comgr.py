"""The real comgr, which needs no GPU."""

import re

import pytest

from codegen.files import ROOT
from tests.support.processes import python, run
from tools import debian


@pytest.fixture(scope="module")
def command():
    return debian.python_command(debian.libraries())


def test_the_example_compiles_reads_metadata_and_disassembles(command):
    printed = run(
        [*command, ROOT / "examples/system/disassemble_kernel.py", "gfx942"], HIP_PYTHON_BACKEND="rocm"
    ).stdout
    lines = printed.splitlines()
    assert lines[:2] == [".name: scale", ".kernarg_segment_size: 12"]  # a pointer and a float
    mnemonics = re.findall(r"^[0-9a-f]{4}: (\w+)", printed, re.M)
    assert {"global_load_dword", "v_mul_f32_e32", "global_store_dword"} < set(mnemonics)
    assert mnemonics[-1] == "s_endpgm"


def test_results_are_returned_or_stored_where_the_caller_says(command):
    program = """
        import ctypes
        from hip import Error, amd_comgr as comgr, check
        names = [str(check(comgr.amd_comgr_get_isa_name(i))) for i in range(check(comgr.amd_comgr_get_isa_count()))]
        print("amdgcn-amd-amdhsa--gfx942" in names, comgr.amd_comgr_get_version()[0])

        data = check(comgr.amd_comgr_create_data(comgr.AMD_COMGR_DATA_KIND_BYTES))
        check(comgr.amd_comgr_set_data(data, 4, b"a\\0bc"))
        print(check(comgr.amd_comgr_get_data(data)))
        size, room = ctypes.c_size_t(), bytearray(4)
        check(comgr.amd_comgr_get_data(data, ctypes.byref(size), None))
        check(comgr.amd_comgr_get_data(data, ctypes.byref(size), room))
        print(size.value, bytes(room))
        for call in (
            lambda: comgr.amd_comgr_get_data(data, ctypes.byref(size), bytearray(3)),
            lambda: comgr.amd_comgr_set_data(data, 5, b"abc"),
            lambda: check(comgr.amd_comgr_get_isa_name(len(names))),
        ):
            try:
                call()
            except (ValueError, Error) as error:
                print(error)
    """
    lines = python(program, command=command, HIP_PYTHON_BACKEND="rocm")
    assert lines[:3] == ["True 3", "(4, b'a\\x00bc')", "4 b'a\\x00bc'"]
    assert lines[3] == "amd_comgr_get_data() argument 'bytes': the call needs 4 bytes of it, and it has 3"
    assert lines[4].startswith("amd_comgr_set_data() argument 'bytes': the call needs 5 bytes")
    assert "AMD_COMGR_STATUS_ERROR_INVALID_ARGUMENT" in lines[5]
