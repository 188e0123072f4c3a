"""Kernel signatures from what the real hiprtc emits, and from damaged copies of it."""

import contextlib
import random
import struct
from pathlib import Path

import pytest

from hip._services import code_objects, message_pack
from tests.rocm.support import under
from tests.support import stand_ins
from tests.support.bundles import bundled, compressed
from tests.support.processes import python

# By C++'s rules, with a float4 aligned to 16.
MIXED = [(0, 1, "value"), (16, 16, "value"), (32, 2, "value"), (40, 8, "pointer"), (48, 16, "value"), (64, 4, "value")]


@pytest.fixture(scope="module")
def objects():
    return list(map(bytes.fromhex, under("7.2", Path(__file__).with_name("kernel_signatures.py"), "gfx942", "gfx1100")))


def signatures(data):
    code_objects.require_whole(memoryview(data))
    return code_objects.kernel_signatures(code_objects.metadata(memoryview(data)))


def test_signatures(objects):
    for data in [
        *objects,
        bundled([b"", *objects]),
        *(compressed(bundled(objects), each) for each in ("zlib", "zstd")),
    ]:
        assert signatures(data) == {"mixed": MIXED, "none": []}


def test_what_is_no_code_object_has_no_signatures():
    assert signatures(b"") == signatures(b".version 8.0") == signatures(Path("/proc/self/exe").read_bytes()) == {}


def test_every_shortened_copy_is_refused(objects):
    for data in (
        objects[0],
        bundled(objects),
        compressed(bundled(objects), "zlib"),
        compressed(bundled(objects), "zstd"),
    ):
        for length in range(24, len(data), 61):
            with pytest.raises(ValueError, match="cut short"):
                signatures(data[:length])


def test_damage_gives_a_sound_signature_or_a_value_error(objects):
    choose, refused = random.Random(7), 0
    for data in [objects[0], bundled(objects)] * 1500:
        damaged, start = bytearray(data), choose.choice([0, data.index(b"\x7fELF"), data.index(b"AMDGPU\0")])
        for _ in range(choose.randint(1, 4)):
            damaged[start + choose.randrange(choose.choice([64, 400, 2000]))] = choose.randrange(256)
        refused += 1
        with contextlib.suppress(ValueError):
            found = signatures(bytes(damaged))
            refused -= 1
            assert all(0 <= offset <= offset + size for each in found.values() for offset, size, _ in each)
    assert 300 < refused < 2700


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_a_compressed_bundle_that_is_damaged_or_holds_a_truncated_one_is_refused(objects, method):
    packed = compressed(bundled(objects), method)
    for wrong_size in (100, 10**6):
        with pytest.raises(ValueError, match="damaged"):
            signatures(packed[:16] + struct.pack("<Q", wrong_size) + packed[24:])
    with pytest.raises(ValueError, match="damaged"):
        signatures(packed[:32] + bytes(len(packed) - 32))
    with pytest.raises(ValueError, match="cut short"):
        signatures(compressed(bundled(objects)[:-1], method))
    assert signatures(packed[:16] + struct.pack("<Q", 2**31 + 1) + packed[24:]) == {}, "past the limit, it is not read"


@pytest.mark.parametrize(("data", "reason"), [(b"\x91" * 100_000, "nested"), (b"\xdd\xff\xff\xff\xff", "ends early")])
def test_limits_of_the_metadata(data, reason):
    with pytest.raises(ValueError, match=reason):
        message_pack.unpack(data)


RUNTIME = """
#include <string.h>
char seen[256];
int hipModuleLoadData(void **module) { *module = seen; return 0; }
int hipModuleLoad(void **module) { *module = seen; return 0; }
int hipModuleUnload() { return 0; }
int hipModuleGetFunction(void **function) { *function = seen + 1; return 0; }
int hipModuleLaunchKernel(void *f, int a, int b, int c, int d, int e, int g, int h, void *s, void **p, void **extra) {
    memcpy(seen, extra[1], *(size_t *)extra[3]);
    return *(size_t *)extra[3];
}
"""
LAUNCH = """
    import ctypes, sys
    import numpy as np
    from hip import check, hip
    code = open(sys.argv[1], "rb").read()
    room = ctypes.create_string_buffer(code)
    def launch(*values):
        try:
            size = hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, values)[0]
            return ctypes.string_at(int(module), size).hex()
        except TypeError as error:
            return error
    for load, source in [(hip.hipModuleLoadData, code), (hip.hipModuleLoadData, ctypes.addressof(room)),
                         (hip.hipModuleLoad, sys.argv[1])]:
        module = check(load(source))
        function = check(hip.hipModuleGetFunction(module, "mixed"))
        print(launch(1, (ctypes.c_float * 4)(0, 0, 0, 2), -3, 4096, np.arange(16, dtype="u1"), 0.5))
        wrong = launch(1, np.float32(2), 3, 4, bytes(16), 0.5)
        check(hip.hipModuleUnload(module))
    print(wrong)
    from hip._services import signatures
    print(signatures.known)
"""


def test_a_launch_on_rocm_is_packed_by_the_code_object(objects, tmp_path):
    stand_ins.runtime(tmp_path, source=RUNTIME)
    (tmp_path / "kernels.hsaco").write_bytes(objects[0])
    *packed, wrong, left = python(LAUNCH, tmp_path / "kernels.hsaco", ROCM_PATH=tmp_path)
    assert packed == [struct.pack("<b15x4fh6xQ16Bf", 1, 0, 0, 0, 2, -3, 4096, *range(16), 0.5).hex()] * 3
    assert "'extra': kernel argument 1: the kernel takes 16 bytes" in wrong
    assert left == "{}"
