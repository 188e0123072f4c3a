import os

import pytest

from tests.support.processes import python

PROGRAM = """
    import ctypes, os, threading
    import numpy as np
    from hip import check, hip, hiprtc

    def resident():
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def turns(count):
        host, device = np.zeros(8, "u1"), check(hip.hipMalloc(64))
        stream, graph = check(hip.hipStreamCreate()), check(hip.hipGraphCreate(0))
        check(hip.hipGraphAddEmptyNode(graph, None, 0))
        for turn in range(count):  # ten calls each
            hip.hipGetDevice()
            hip.hipDeviceGetName(64, 0)
            hip.hipGetErrorName(hip.hipError_t(5000 + turn))
            hip.hipMemcpyHtoD(device[8:16] if turn % 16 == 0 else device, bytearray(8), 0)
            hip.hipMemcpyDtoH(ctypes.byref(ctypes.c_int()), device, 0)
            hip.hipStreamQuery(stream=stream)
            hip.hipGraphGetNodes(graph)
            hip.hipPointerGetAttributes(hip.hipPitchedPtr(ptr=device).ptr)
            hip.hipLaunchHostFunc(stream, id, host) if turn % 50 == 0 else hip.hipStreamGetFlags(stream)
            try:
                hiprtc.hiprtcCreateProgram(f"// {turn}", "name", 2, [f"{turn}"], ["a", "b"])
            except ValueError:
                pass
        check(hip.hipStreamSynchronize(stream))

    def in_threads(count):
        threads = [threading.Thread(target=turns, args=[count]) for _ in range(8)]
        [each.start() for each in threads]
        [each.join() for each in threads]

    threading.excepthook = lambda report: print(repr(report.exc_value))
    in_threads(1000)
    before = resident()
    in_threads(12_500)
    print(resident() - before)
"""


@pytest.mark.beyond_stand_in("level memory: the process grows under hipLaunchHostFunc through plain ctypes too")
@pytest.mark.unsanitized
def test_a_million_mixed_calls_from_eight_threads():
    (grown,) = python(PROGRAM, HIP_PYTHON_BACKEND=os.environ["HIP_PYTHON_BACKEND"])
    assert int(grown) < 3 * 2**20
