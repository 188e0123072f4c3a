"""Looking at what the bindings did."""

import gc
import time
from functools import cache

import numpy as np

from hip import check, hip, hiprtc


def download(array):
    host = np.zeros(array.shape, array.typestr)
    check(hip.hipMemcpyDtoH(host, array, host.nbytes))
    return host


def compiled(source):
    program = check(hiprtc.hiprtcCreateProgram(source, "probe.hip", 0, None, None))
    (status,) = hiprtc.hiprtcCompileProgram(program, 0, None)
    assert not status, check(hiprtc.hiprtcGetProgramLog(program))
    return program


@cache
def module(source):
    program = compiled(source)
    loaded = check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(program))))
    check(hiprtc.hiprtcDestroyProgram(program))
    return loaded


def eventually(condition):
    """For what a library's thread does just after the call that we waited for has returned."""
    for _ in range(500):
        gc.collect()
        if condition():
            return True
        time.sleep(0.01)
    return False
