"""Compiles a kernel with comgr, reads its metadata and prints its instructions. It needs ROCm, but no GPU.

python disassemble_kernel.py [gfx942]
"""

import ctypes
import sys
from collections.abc import Iterator

from hip import amd_comgr as comgr
from hip import check

ISA = f"amdgcn-amd-amdhsa--{sys.argv[1] if len(sys.argv) > 1 else 'gfx942'}"
SOURCE = b"""
extern "C" __attribute__((global)) void scale(float *values, float factor) {
    values[__builtin_amdgcn_workitem_id_x()] *= factor;
}
"""


def compile_kernel() -> comgr.amd_comgr_data_t:
    """Each action reads one set of data and fills the next."""
    source = check(comgr.amd_comgr_create_data(comgr.AMD_COMGR_DATA_KIND_SOURCE))
    check(comgr.amd_comgr_set_data(source, len(SOURCE), SOURCE))
    check(comgr.amd_comgr_set_data_name(source, "scale.hip"))
    inputs = check(comgr.amd_comgr_create_data_set())
    check(comgr.amd_comgr_data_set_add(inputs, source))
    check(comgr.amd_comgr_release_data(source))

    settings = check(comgr.amd_comgr_create_action_info())
    check(comgr.amd_comgr_action_info_set_isa_name(settings, ISA))
    check(comgr.amd_comgr_action_info_set_language(settings, comgr.AMD_COMGR_LANGUAGE_HIP))
    for action, options in [
        (comgr.AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC, ["-O3", "-nogpuinc"]),
        (comgr.AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, ["-O3"]),
        (comgr.AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, []),
    ]:
        outputs = check(comgr.amd_comgr_create_data_set())
        check(comgr.amd_comgr_action_info_set_option_list(settings, options, len(options)))
        check(comgr.amd_comgr_do_action(action, settings, inputs, outputs))
        check(comgr.amd_comgr_destroy_data_set(inputs))
        inputs = outputs
    code = check(comgr.amd_comgr_action_data_get_data(inputs, comgr.AMD_COMGR_DATA_KIND_EXECUTABLE, 0))
    check(comgr.amd_comgr_destroy_data_set(inputs))
    check(comgr.amd_comgr_destroy_action_info(settings))
    return code


def first_kernels_metadata(code: comgr.amd_comgr_data_t, keys: list[str]) -> dict[str, str]:
    root = check(comgr.amd_comgr_get_data_metadata(code))
    kernels = check(comgr.amd_comgr_metadata_lookup(root, "amdhsa.kernels"))
    kernel = check(comgr.amd_comgr_index_list_metadata(kernels, 0))
    nodes = {key: check(comgr.amd_comgr_metadata_lookup(kernel, key)) for key in keys}
    values = {key: str(check(comgr.amd_comgr_get_metadata_string(node))[1]) for key, node in nodes.items()}
    for node in (*nodes.values(), kernel, kernels, root):
        check(comgr.amd_comgr_destroy_metadata(node))
    return values


def machine_code(code: comgr.amd_comgr_data_t, name: str) -> bytes:
    symbol = check(comgr.amd_comgr_symbol_lookup(code, name))
    address = check(comgr.amd_comgr_symbol_get_info(symbol, comgr.AMD_COMGR_SYMBOL_INFO_VALUE))
    size = check(comgr.amd_comgr_symbol_get_info(symbol, comgr.AMD_COMGR_SYMBOL_INFO_SIZE))
    offset, _, _ = check(comgr.amd_comgr_map_elf_virtual_address_to_code_object_offset(code, address))
    _, image = check(comgr.amd_comgr_get_data(code))
    return image[offset : offset + size]


def instructions(data: bytes) -> Iterator[str]:
    """comgr reads the bytes and reports each instruction through C callbacks, which must outlive the disassembler."""
    printed: list[str] = []

    def read(start: int, target: int, size: int, _: int) -> int:
        piece = data[start : start + size]
        ctypes.memmove(target, piece, len(piece))
        return len(piece)

    def report(text: bytes, _: int) -> None:
        printed.append(text.decode().strip())

    def report_branch_target(address: int, _: int) -> None:
        printed.append(f"; goes to {address:04x}")

    word, pointer = ctypes.c_uint64, ctypes.c_void_p
    callbacks = (
        ctypes.CFUNCTYPE(word, word, pointer, word, pointer)(read),
        ctypes.CFUNCTYPE(None, ctypes.c_char_p, pointer)(report),
        ctypes.CFUNCTYPE(None, word, pointer)(report_branch_target),
    )
    disassembler = check(comgr.amd_comgr_create_disassembly_info(ISA, *callbacks))
    address = 0
    while address < len(data):
        size = check(comgr.amd_comgr_disassemble_instruction(disassembler, address, None))
        yield f"{address:04x}: {' '.join(printed)}"
        printed.clear()
        address += size
    check(comgr.amd_comgr_destroy_disassembly_info(disassembler))


code = compile_kernel()
metadata = first_kernels_metadata(code, [".name", ".kernarg_segment_size", ".sgpr_count", ".vgpr_count"])
for key, value in metadata.items():
    print(f"{key}: {value}")
print(*instructions(machine_code(code, metadata[".name"])), sep="\n")
check(comgr.amd_comgr_release_data(code))
