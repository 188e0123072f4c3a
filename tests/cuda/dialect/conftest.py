import pytest

from hip_python_as_cuda.bindings import driver, nvrtc
from tests.cuda.dialect.device import Device


@pytest.fixture
def device():
    return Device(driver, nvrtc, "-arch=sm_90")
