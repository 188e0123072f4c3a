"""Values that change in the middle of an operation, as they can when a garbage collection lets another thread in."""

import contextlib
import copy
import ctypes
import weakref
from functools import partial

import numpy as np
import pytest

from hip import check, hip, hipfft, rccl
from hip.types import CStr
from tests.support import kernels, stand_ins
from tests.threads.interrupting import interruptions
from tests.threads.support import ADD, in_new_process


class Arrays:
    """Makes arrays, and knows which of them are alive without reading their memory."""

    def __init__(self):
        self._references = []

    def new(self):
        made = np.frombuffer(b"text\0\0\0\0", "u1").copy()
        self._references.append(weakref.ref(made))
        return made

    def set(self, struct, field):
        setattr(struct, field, self.new())

    def is_alive(self, pointer):
        return any(each() is not None and each().ctypes.data == int(pointer) for each in self._references)


@pytest.fixture
def idle(tmp_path):
    """Binds a module's function to a C function that only succeeds."""
    library = ctypes.CDLL(str(stand_ins.library(tmp_path / "libidle.so", stand_ins.succeeds("idle"))))
    return lambda module, name: stand_ins.rebound(module, name, lambda _: library.idle)


def test_the_first_two_fields_that_are_set_both_keep_their_objects():
    for interrupt in interruptions():
        arrays, copy_2d = Arrays(), hip.hip_Memcpy2D()
        interrupt(partial(arrays.set, copy_2d, "srcHost"), partial(arrays.set, copy_2d, "dstHost"))
        assert arrays.is_alive(copy_2d.srcHost) and arrays.is_alive(copy_2d.dstHost)


def test_a_copy_keeps_what_it_points_to():
    for interrupt in interruptions():
        arrays = Arrays()
        struct = hip.hipPitchedPtr(ptr=arrays.new())
        twin = interrupt(partial(copy.copy, struct), partial(arrays.set, struct, "ptr"))
        assert arrays.is_alive(twin.ptr)


def test_a_nested_struct_keeps_what_it_points_to():
    for interrupt in interruptions():
        arrays, outer = Arrays(), hip.hipMemcpy3DParms()
        struct = hip.hipPitchedPtr(ptr=arrays.new())
        interrupt(partial(setattr, outer, "srcPtr", struct), partial(arrays.set, struct, "ptr"))
        assert arrays.is_alive(outer.srcPtr.ptr)


def test_a_list_of_structs_keeps_what_they_point_to():
    for interrupt in interruptions():
        arrays, launch = Arrays(), hip.hipLaunchConfig_t()
        attribute = hip.hipLaunchAttribute()
        arrays.set(attribute.val.accessPolicyWindow, "base_ptr")
        change = partial(arrays.set, attribute.val.accessPolicyWindow, "base_ptr")
        interrupt(partial(setattr, launch, "attrs", [attribute]), change)
        change()
        assert arrays.is_alive(launch.attrs.val.accessPolicyWindow.base_ptr)


@pytest.mark.parametrize(("kind", "field"), [(hip.hipPitchedPtr, "ptr"), (rccl.ncclConfig_t, "netName")])
def test_a_field_that_is_read_keeps_what_it_points_to(kind, field):
    for interrupt in interruptions():
        arrays = Arrays()
        struct = kind(**{field: arrays.new()})
        pointer = interrupt(partial(getattr, struct, field), partial(arrays.set, struct, field))
        assert arrays.is_alive(pointer)


def test_passing_a_struct_does_not_undo_an_assignment_of_its_kernels_arguments(idle):
    set_params = idle(hip, "hipGraphKernelNodeSetParams")
    kernel = kernels.kernel(ADD)
    for interrupt in interruptions():
        launch = hip.hipKernelNodeParams(func=kernel, kernelParams=(None, 1, 1))
        try:
            interrupt(partial(set_params, 1, launch), partial(setattr, launch, "kernelParams", (None, 2, 2)))
        except ValueError as error:
            assert "hipGraphKernelNodeSetParams() argument 'pNodeParams': another thread assigned" in str(error)
        assert launch.kernelParams == (None, 2, 2)


def test_a_handle_may_be_given_another_array_while_its_arrays_are_checked(idle):
    set_work_area, set_callback, execute, destroy = (
        idle(hipfft, name) for name in ("hipfftSetWorkArea", "hipfftXtSetCallback", "hipfftExecC2C", "hipfftDestroy")
    )
    plan, data = 1, np.zeros(8, "c8")
    for interrupt in interruptions():
        check(set_work_area(plan, data))
        add_callback = partial(set_callback, plan, [None], hipfft.HIPFFT_CB_LD_COMPLEX, [None])
        assert interrupt(partial(execute, plan, data, data, hipfft.HIPFFT_FORWARD), add_callback) == (0,)
        check(destroy(plan))


def test_only_one_of_two_allocations_of_a_string_succeeds():
    def allocate(text, size, sizes):
        with contextlib.suppress(RuntimeError):
            text.malloc(size)
            sizes.append(size)

    for interrupt in interruptions():
        text, sizes = CStr(), []
        interrupt(partial(allocate, text, 8, sizes), partial(allocate, text, 16, sizes))
        assert sizes == [len(text)]


def test_a_list_that_a_collection_empties_is_never_read_after_it_is_freed():
    program = """
        import ctypes
        from hip.types import ListOfInt
        from tests.threads.interrupting import interruptions

        for interrupt in interruptions():
            numbers = [int("1000000") for _ in range(50)]
            made = interrupt(lambda: ListOfInt(numbers), numbers.clear)
            assert not made or (ctypes.c_int * 50).from_address(int(made))[:] == [1000000] * 50
        print("whole")
    """
    assert in_new_process(program, PYTHONMALLOC="debug") == ["whole"]


def test_a_fields_first_use_does_not_disturb_a_thread_that_is_setting_it():
    program = """
        import threading
        from hip import hip
        from hip._runtime import core
        from tests.threads.interrupting import interruptions

        class SlowSeven:
            def __init__(self):
                self.asked, self.answered = threading.Event(), threading.Event()

            def __index__(self):
                self.asked.set()
                self.answered.wait()
                return 7

        def begin_setting():
            thread.start()
            seven.asked.wait()

        widths = set()
        for interrupt in interruptions():
            unused = core.Field(hip.hipExtent, hip._namespace.plan("hipExtent")["fields"][0])
            extent, seven = hip.hipExtent(), SlowSeven()
            thread = threading.Thread(target=unused.__set__, args=(extent, seven))
            interrupt(lambda: unused.__get__(extent), begin_setting)
            seven.answered.set()
            thread.join()
            widths.add(extent.width)
        print(widths)
    """
    assert in_new_process(program, PYTHONMALLOC="debug") == ["{7}"]
