"""Arrays, structs, lists and enums that several threads use and change at once."""

import copy
import ctypes
import gc
import weakref

import numpy as np
import pytest

from hip import DeviceArray, Pointer, check, hip
from hip.types import ListOfInt, ListOfPointer
from tests.threads.racing import THREADS, together, while_disturbed
from tests.threads.support import all_die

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


def watched_array(references, value=0):
    made = np.full(4, value, "i8")
    references.append(weakref.ref(made))
    return made


def test_each_field_that_a_thread_sets_keeps_its_own_object_alive():
    for _ in range(100):
        structs, references = hip.hipPitchedPtr.allocate(THREADS), []

        def fill(index, structs=structs, references=references):
            structs._element(index).ptr = watched_array(references, index)

        together(fill)
        assert all(each() is not None for each in references)
        assert [ctypes.c_int64.from_address(int(structs._element(each).ptr)).value for each in range(THREADS)] == [
            *range(THREADS)
        ]


def test_one_field_that_threads_all_set_keeps_just_the_object_that_it_points_to():
    struct, references = hip.hipMemcpy3DParms(), []

    def overwrite(index):
        for _ in range(TURNS // 4):
            struct.srcPtr.ptr = watched_array(references)
            struct.dstPtr = hip.make_hipPitchedPtr(watched_array(references), 32, 32, 1)

    together(overwrite)
    addresses = {int(struct.srcPtr.ptr), int(struct.dstPtr.ptr)}
    others = [each for each in references if each() is None or each().ctypes.data not in addresses]
    assert len(others) == len(references) - 2 and all_die(others)


def test_a_copy_of_a_struct_that_is_being_changed_keeps_what_it_points_to():
    struct = hip.hipPitchedPtr(ptr=np.full(4, 7, "i8"))

    def read(_):
        for _ in range(TURNS // 2):
            twin, pointer = copy.copy(struct), struct.ptr
            noise = [np.full(4, -1, "i8") for _ in range(4)]  # these would take the place of a freed array
            assert [ctypes.c_int64.from_address(int(each)).value for each in (twin.ptr, pointer)] == [7, 7], noise

    while_disturbed(read, lambda _: setattr(struct, "ptr", np.full(4, 7, "i8")))


def test_bit_fields_that_share_a_word_are_set_independently():
    flags = hip.hipDeviceArch_t()
    names = flags.PROPERTIES()[:THREADS]

    def flip(index):
        for turn in range(TURNS):
            setattr(flags, names[index], turn % 2)
            assert getattr(flags, names[index]) == turn % 2

    together(flip)
    assert bytes(flags)[0] == 0xFF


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
