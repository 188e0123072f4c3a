"""Arrays, strings, lists and enums that several threads use and change at once."""

import contextlib
import ctypes
import gc

import numpy as np
import pytest

from hip import DeviceArray, Pointer, check, hip
from hip.types import CStr, ListOfInt, ListOfPointer
from tests.support import stand_ins
from tests.threads.racing import THREADS, together, while_disturbed

TURNS = 2000


@pytest.fixture
def memory():
    made = check(hip.hipMalloc(THREADS * 256))
    yield made
    check(hip.hipFree(made))


def test_threads_copy_through_their_slices_of_one_array(memory):
    matrix = memory.configure(shape=(THREADS, 64), typestr="int32")
    expected = np.arange(THREADS * 64, dtype="i4").reshape(THREADS, 64)

    def copy_row(index):
        back = np.empty(64, "i4")
        for turn in range(50, -1, -1):
            check(hip.hipMemcpyHtoD(matrix[index], expected[index] + turn, 256))
            check(hip.hipMemcpyDtoH(back, matrix[index], 256))
            assert (back == expected[index] + turn).all()

    together(copy_row)
    check(hip.hipMemcpyDtoH(whole := np.empty_like(expected), matrix, whole.nbytes))
    np.testing.assert_array_equal(whole, expected)


def test_an_array_that_is_being_configured_is_always_seen_in_one_of_its_forms(memory):
    forms = [np.empty((512,), "<f4"), np.empty((4, 8, 8), "<f8"), np.empty((2, 2, 2, 256), "|u1")]
    memory.configure(shape=forms[0].shape, typestr=forms[0].dtype.str)

    def look(_):
        for _ in range(TURNS // 4):
            interface, part = memory.__cuda_array_interface__, memory[1:]
            assert (interface["shape"], interface["typestr"]) in [(each.shape, each.dtype.str) for each in forms]
            assert memory.strides in [each.strides for each in forms] and memory.nbytes == 2048
            seen = part.shape, part.strides, int(part) - int(memory)
            assert seen in [(each[1:].shape, each.strides, each.strides[0]) for each in forms]

    while_disturbed(look, lambda turn: memory.configure(shape=forms[turn % 3].shape, typestr=forms[turn % 3].dtype.str))


def test_views_of_a_shared_buffer_give_it_up_when_the_last_is_gone():
    buffer = bytearray(64)
    shared = [Pointer(buffer)]

    def view(_):
        return {int(Pointer(DeviceArray(shared[0]))) for _ in range(TURNS)}

    assert together(view) == [{ctypes.addressof(ctypes.c_char.from_buffer(buffer))}] * THREADS
    shared.clear()
    gc.collect()
    buffer.append(0)  # this raises BufferError while any export is left


def test_a_string_that_is_being_allocated_and_freed_reads_as_empty_or_as_zeros():
    text = CStr()

    def read(_):
        for _ in range(5 * TURNS):
            assert text.encode() in (b"", bytes(8)) and bytes(memoryview(text)) in (b"", bytes(8))

    def change(turn):
        with contextlib.suppress(RuntimeError):
            text.malloc(8) if turn % 2 else text.free()

    while_disturbed(read, change)


def test_threads_export_one_array_and_import_it_again(memory):
    def round_trip(index):
        for _ in range(TURNS // 20):
            view = DeviceArray.from_dlpack(memory[index:])
            assert (int(view), view.nbytes) == (int(memory) + index, memory.nbytes - index)

    together(round_trip)


def test_buffers_of_more_classes_than_are_cached_are_each_checked_by_their_own_size(memory):
    def copy_from(index):
        for length in range(1 + index, 2000, THREADS):
            for source in ((ctypes.c_ubyte * length)(), np.zeros(1, f"V{length}")):
                with pytest.raises(ValueError, match=f"and it has {length}$"):
                    hip.hipMemcpyHtoD(memory, source, 2048)

    together(copy_from)


def refill(items, turn, make):
    """Makes the list reallocate its items, and frees those that it had."""
    items.clear()
    items.extend(make() for _ in range(4 + turn % 60))


def test_a_list_that_is_being_changed_is_converted_as_it_was_at_some_moment():
    numbers = []

    def convert(_):
        for _ in range(TURNS):
            if made := ListOfInt(numbers):
                assert ctypes.c_int.from_address(int(made)).value == 1_000_000

    while_disturbed(convert, lambda turn: refill(numbers, turn, lambda: int("1000000")))


def test_a_list_of_buffers_that_is_being_changed_keeps_those_that_were_converted():
    buffers = []

    def convert(_):
        for _ in range(TURNS // 4):
            if made := ListOfPointer(buffers):
                assert ctypes.POINTER(ctypes.c_int64).from_address(int(made))[0] == 7

    while_disturbed(convert, lambda turn: refill(buffers, turn, lambda: np.full(4, 7, "i8")))


def test_a_list_that_is_being_changed_is_passed_whole_or_refused():
    def add_nodes(index):
        graph, added = check(hip.hipGraphCreate(0)), 0
        root = check(hip.hipGraphAddEmptyNode(graph, None, 0))
        dependencies = lists[index] = [root]
        roots[index] = root
        for _ in range(TURNS // 10):
            try:
                check(hip.hipGraphAddEmptyNode(graph, dependencies, 1))
                added += 1
            except ValueError as error:
                assert "'pDependencies'" in str(error)
        assert check(hip.hipGraphGetNodes(graph))[1] == added + 1
        assert check(hip.hipGraphNodeGetDependentNodes(root))[1] == added
        check(hip.hipGraphDestroy(graph))

    def change(turn):
        for index, root in roots.copy().items():
            refill(lists[index], turn, lambda root=root: int(root))

    lists, roots = {}, {}
    while_disturbed(add_nodes, change)


def test_the_items_of_a_list_that_are_checked_are_those_that_are_passed(tmp_path):
    source = "int copy(void **targets, char **sources) { return **sources; }"
    library = ctypes.CDLL(str(stand_ins.library(tmp_path / "libcopy.so", source)))
    copy = stand_ins.rebound(hip, "hipMemcpyBatchAsync", lambda _: library.copy)
    choices = [np.zeros(8, "u1"), np.ones(4, "u1")]  # the call fails if it is given the short one
    sources = choices[:1]

    def call(_):
        for _ in range(TURNS):
            try:
                check(copy([bytearray(8)], sources, [8], 1, [], [], 0, None))
            except ValueError as error:
                assert "needs 8 bytes of it, and it has 4" in str(error)

    while_disturbed(call, lambda turn: sources.__setitem__(0, choices[turn % 2]))


def test_an_enum_gives_each_thread_the_member_of_its_own_number():
    def convert(index):
        struct = hip.hipPointerAttribute_t()
        for turn in range(TURNS // 2):
            number = 1000 + (turn + index) % 300
            struct.type = number
            for member in (struct.type, hip.hipMemoryType(number)):
                assert (type(member), member.value, member.name) == (
                    hip.hipMemoryType,
                    number,
                    f"hipMemoryType({number})",
                )
            struct.type = int(hip.hipMemoryTypeDevice)
            assert struct.type is hip.hipMemoryTypeDevice

    members = list(hip.hipMemoryType)
    together(convert)
    assert list(hip.hipMemoryType) == members
