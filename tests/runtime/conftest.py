import numpy as np
import pytest

from hip import check, hip


@pytest.fixture
def upload():
    """Copies an array to the device, for the length of the test."""
    made = []

    def copy(array):
        array = np.ascontiguousarray(array)
        made.append(check(hip.hipMalloc(array.nbytes)))
        check(hip.hipMemcpyHtoD(made[-1], array, array.nbytes))
        return made[-1].configure(shape=array.shape, typestr=array.dtype)

    yield copy
    for each in made:
        check(hip.hipFree(each))


@pytest.fixture
def stream():
    made = check(hip.hipStreamCreate())
    yield made
    check(hip.hipStreamDestroy(made))
