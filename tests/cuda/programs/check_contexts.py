"""The stack of contexts."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import pytest
from common import Result, ok
from cuda.bindings import driver, runtime


def current():
    return ok(driver.cuCtxGetCurrent())


@pytest.fixture
def last():
    return ok(driver.cuDeviceGetCount()) - 1


def test_the_runtime_works_in_the_primary_context():
    assert current() == ok(driver.cuDevicePrimaryCtxRetain(0))
    assert ok(driver.cuDevicePrimaryCtxGetState(0))[1] == 1
    ok(driver.cuDevicePrimaryCtxRelease(0))


def test_creation_pushes_and_destruction_pops(last):
    before, made = current(), ok(driver.cuCtxCreate(None, 0, last))
    assert current() == made != before
    assert int(ok(driver.cuCtxGetDevice())) == ok(runtime.cudaGetDevice()) == last
    ok(driver.cuCtxSynchronize())
    ok(driver.cuCtxDestroy(made))
    assert (current(), ok(runtime.cudaGetDevice())) == (before, 0)


def test_push_and_pop(last):
    flags = driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC
    before, made = current(), ok(driver.cuCtxCreate(None, flags, last))
    assert ok(driver.cuCtxGetFlags()) & driver.CUctx_flags.CU_CTX_SCHED_MASK == flags
    assert ok(driver.cuCtxPopCurrent()) == made
    assert (current(), int(ok(driver.cuCtxGetDevice()))) == (before, 0)
    ok(driver.cuCtxPushCurrent(made))
    stream = ok(driver.cuStreamCreate(0))
    assert current() == made == ok(driver.cuStreamGetCtx(stream))
    assert ok(driver.cuCtxGetId(made)) != ok(driver.cuCtxGetId(before))
    assert ok(driver.cuCtxGetApiVersion(made)) == 3020
    ok(driver.cuStreamDestroy(stream))
    ok(driver.cuCtxDestroy(made))


def test_answers_follow_the_state_and_do_not_share_handles(last):
    for device in (0, last, last, 0):
        ok(runtime.cudaSetDevice(device))
        assert [ok(runtime.cudaGetDevice()), int(ok(driver.cuCtxGetDevice()))] == [device, device]
    first, second, value = current(), current(), int(current())
    ctypes.c_size_t.from_address(second.getPtr()).value = 8
    del second
    assert int(first) == int(current()) == value


def test_an_empty_stack():
    while int(current()):
        ok(driver.cuCtxSetCurrent(0))
    assert current() == driver.CUcontext(0)
    assert driver.cuCtxGetDevice() == driver.cuCtxPopCurrent() == (Result.CUDA_ERROR_INVALID_CONTEXT, None)
    assert driver.cuCtxSynchronize() == (Result.CUDA_ERROR_INVALID_CONTEXT,)


def test_each_thread_has_its_own(last):
    before = current()

    def elsewhere():
        made = ok(driver.cuCtxCreate(None, 0, last))
        return made, current()

    with ThreadPoolExecutor(1) as pool:
        made, seen = pool.submit(elsewhere).result()
    assert (seen, current()) == (made, before)
    ok(driver.cuCtxDestroy(made))


def test_the_primary_contexts_flags(last):
    blocking = driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC
    ok(driver.cuDevicePrimaryCtxSetFlags(last, blocking))
    assert ok(driver.cuDevicePrimaryCtxGetState(last))[0] & driver.CUctx_flags.CU_CTX_SCHED_MASK == blocking
    ok(runtime.cudaInitDevice(last, runtime.cudaDeviceScheduleYield, runtime.cudaInitDeviceFlagsAreValid))
    flags, active = ok(driver.cuDevicePrimaryCtxGetState(last))
    assert (flags & runtime.cudaDeviceScheduleMask, active) == (runtime.cudaDeviceScheduleYield, 1)
    assert ok(runtime.cudaGetDevice()) == 0
    ok(driver.cuCtxSetFlags(blocking))
    assert ok(driver.cuCtxGetFlags()) & driver.CUctx_flags.CU_CTX_SCHED_MASK == blocking
