"""Structs whose fields several threads set and read at once."""

import contextlib
import copy
import ctypes
import weakref

import numpy as np
import pytest

from hip import check, hip
from tests.support import kernels
from tests.threads.racing import THREADS, together, while_disturbed
from tests.threads.support import ADD, all_die, own_stream

TURNS = 2000


def watched_array(references, value=0):
    made = np.full(4, value, "i8")
    references.append(weakref.ref(made))
    return made


def first_number(pointer):
    return ctypes.c_int64.from_address(int(pointer)).value


def test_each_field_that_a_thread_sets_keeps_its_own_object_alive():
    arrays, references = [hip.hipPitchedPtr.allocate(THREADS) for _ in range(TURNS // 4)], []

    def fill(index):
        for structs in arrays:
            structs._element(index).ptr = watched_array(references, index)

    together(fill)
    assert all(each() is not None for each in references)
    for structs in arrays:
        assert [first_number(structs._element(each).ptr) for each in range(THREADS)] == [*range(THREADS)]


def test_one_field_that_threads_all_set_keeps_just_the_object_that_it_points_to():
    struct, references = hip.hipMemcpy3DParms(), []

    def overwrite(_):
        for _ in range(TURNS // 4):
            struct.srcPtr.ptr = watched_array(references, 7)
            struct.dstPtr = hip.make_hipPitchedPtr(watched_array(references, 7), 32, 32, 1)
            twin = copy.copy(struct)
            assert [first_number(twin.srcPtr.ptr), first_number(twin.dstPtr.ptr)] == [7, 7]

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
            assert [first_number(each) for each in (twin.ptr, pointer)] == [7, 7], noise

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


def test_a_struct_that_is_assigned_while_it_changes_keeps_what_it_points_to():
    source = hip.hipPitchedPtr(ptr=np.full(4, 7, "i8"))

    def assign(_):
        outer = hip.hipMemcpy3DParms()
        for _ in range(TURNS):
            outer.srcPtr = source
            noise = [np.full(4, -1, "i8") for _ in range(4)]
            assert first_number(outer.srcPtr.ptr) == 7, noise

    while_disturbed(assign, lambda _: setattr(source, "ptr", np.full(4, 7, "i8")))


def test_the_elements_of_an_array_field_are_set_independently():
    properties = hip.hipDeviceProp_t()

    def count(index):
        for turn in range(TURNS):
            properties.maxGridSize[index] = turn
            assert properties.maxGridSize[index] == turn

    together(count, 3)


def test_an_array_field_takes_a_list_that_is_being_changed_whole_or_refuses_it():
    numbers = [5, 5, 5]

    def assign(_):
        properties = hip.hipDeviceProp_t(maxGridSize=(5, 5, 5))
        for _ in range(2 * TURNS):
            with contextlib.suppress(ValueError):
                properties.maxGridSize = numbers
            assert properties.maxGridSize == [5, 5, 5]

    while_disturbed(assign, lambda turn: numbers.__setitem__(slice(None), [5] * (turn % 2 * 3)))


@pytest.mark.device_results
def test_threads_add_nodes_from_one_description_of_a_launch():
    totals = kernels.on_device(np.zeros(1, "i4"))
    launch = hip.hipKernelNodeParams(func=kernels.kernel(ADD), gridDim=1, blockDim=1, kernelParams=(totals, 2, 3))

    def build(_):
        graph = check(hip.hipGraphCreate(0))
        for _ in range(50):
            check(hip.hipGraphAddKernelNode(graph, None, 0, launch))
        executable = check(hip.hipGraphInstantiateWithFlags(graph, 0))
        with own_stream() as stream:
            check(hip.hipGraphLaunch(executable, stream))
        check(hip.hipGraphExecDestroy(executable))
        check(hip.hipGraphDestroy(graph))

    together(build)
    assert kernels.on_host(totals).tolist() == [THREADS * 50 * 5]
