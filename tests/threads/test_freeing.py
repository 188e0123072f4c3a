"""Of threads that free the same thing, one succeeds. A thread that uses it meanwhile succeeds or gets an error."""

import ctypes
import weakref

import numpy as np
import pytest

from hip import check, hip, hipblas, hipfft, hiprtc, hipsparse
from tests.support import stand_ins
from tests.threads.racing import THREADS, succeeds, together
from tests.threads.support import all_die

ROUNDS = 40
# Destroying a handle twice is a double free in the real libraries. Addresses are reused at once, as malloc reuses them.
SOURCE = r"""
#include <sched.h>
static int live[64];
int bad_destructions;
int create(int **made) {
    for (int each = 0;; each = (each + 1) % 64)
        if (!__atomic_exchange_n(&live[each], 1, __ATOMIC_SEQ_CST)) { *made = &live[each]; return 0; }
}
int destroy(int *handle) {
    if (!__atomic_exchange_n(handle, 0, __ATOMIC_SEQ_CST)) __atomic_add_fetch(&bad_destructions, 1, __ATOMIC_SEQ_CST);
    sched_yield();
    return 0;
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return ctypes.CDLL(str(stand_ins.library(tmp_path_factory.mktemp("handles") / "libhandles.so", SOURCE)))


def race_to_free(make, free):
    for _ in range(ROUNDS):
        made = check(make())
        assert together(lambda _, made=made: succeeds(free, made)).count(True) == 1


@pytest.mark.parametrize(
    ("make", "free"),
    [
        (lambda: hip.hipMalloc(64), hip.hipFree),
        (lambda: hip.hipHostMalloc(64, 0), hip.hipHostFree),
        (lambda: hiprtc.hiprtcCreateProgram("int x;", "x.hip", 0, None, None), hiprtc.hiprtcDestroyProgram),
    ],
    ids=["device", "pinned", "program"],
)
def test_one_of_the_threads_that_free_the_same_thing_succeeds(make, free):
    race_to_free(make, free)


@pytest.mark.device_results
@pytest.mark.parametrize(
    ("make", "free"),
    [(hipblas.hipblasCreate, hipblas.hipblasDestroy), (hipfft.hipfftCreate, hipfft.hipfftDestroy)],
    ids=["hipblas", "hipfft"],
)
def test_one_of_the_threads_that_destroy_the_same_handle_succeeds(make, free):
    race_to_free(make, free)


def test_a_library_is_never_asked_to_destroy_a_handle_twice(library):
    create = stand_ins.rebound(hipblas, "hipblasCreate", lambda _: library.create)
    race_to_free(create, stand_ins.rebound(hipblas, "hipblasDestroy", lambda _: library.destroy))
    assert ctypes.c_int.in_dll(library, "bad_destructions").value == 0


def test_an_array_that_is_freed_while_in_use_is_refused_from_then_on():
    def use_or_free(index, memory):
        if index == THREADS // 2:
            check(hip.hipFree(memory))
        outcomes = [succeeds(lambda: hip.hipMemGetAddressRange(memory[8:])) for _ in range(20)]
        assert outcomes == sorted(outcomes, reverse=True)

    for _ in range(ROUNDS):
        memory = check(hip.hipMalloc(64))
        together(lambda index, memory=memory: use_or_free(index, memory))
        with pytest.raises(ValueError, match="freed"):
            hip.hipMemset(memory, 0, 64)


def test_a_handle_at_a_reused_address_keeps_its_own_array(library):
    create = stand_ins.rebound(hipsparse, "hipsparseCreateDnVec", lambda _: library.create)
    destroy = stand_ins.rebound(hipsparse, "hipsparseDestroyDnVec", lambda _: library.destroy)

    def work(_):
        references = []
        for _ in range(500):
            array = np.zeros(4, "f4")
            references.append(weakref.ref(array))
            vector = check(create(4, array, hip.HIP_R_32F))
            del array
            assert references[-1]() is not None
            check(destroy(vector))
        return references

    references = [each for own in together(work) for each in own]
    assert len(references) == THREADS * 500 and all_die(references)
