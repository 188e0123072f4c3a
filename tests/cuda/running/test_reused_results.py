"""A few queries return their last object again once the program has let go of it. One that is kept never changes."""

from hip import check
from hip_python_as_cuda.bindings import driver, runtime


def test_pointer_attributes():
    first, second = (check(runtime.cudaMalloc(64)) for _ in range(2))
    kept_tuple = runtime.cudaPointerGetAttributes(first)
    kept_struct = runtime.cudaPointerGetAttributes(second)[1]
    for address in (first, second, first, first):
        assert runtime.cudaPointerGetAttributes(address)[1].devicePointer == address
        runtime.cudaPointerGetAttributes(address)[1].devicePointer = 0
    assert (kept_tuple[1].devicePointer, kept_struct.devicePointer) == (first, second)
    for address in (first, second):
        check(runtime.cudaFree(address))


def test_the_current_context():
    check(runtime.cudaSetDevice(0))
    kept = check(driver.cuCtxGetCurrent())
    address = int(kept)
    assert address == int(driver.cuCtxGetCurrent()[1]) != 0
    check(driver.cuCtxSetCurrent(0))
    try:
        assert int(driver.cuCtxGetCurrent()[1]) == 0
    finally:
        check(driver.cuCtxSetCurrent(address))
    assert int(driver.cuCtxGetCurrent()[1]) == int(kept) == address
