"""The NVIDIA back end uses nothing of the CPU's, so a bad setting for that one cannot break it."""

from tests.support.processes import python

PROGRAM = """
    import sys
    from hip import check, hipdnn
    descriptor = check(hipdnn.hipdnnBackendCreateDescriptor(hipdnn.HIPDNN_BACKEND_TENSOR_DESCRIPTOR))
    print(hipdnn.hipdnnBackendDestroyDescriptor(descriptor)[0].name, "hip.backends.nvidia.hipdnn" in sys.modules)
    print([name for name in sys.modules if name.startswith("hip.backends.cpu")])
    print("libhip_cpu" in open("/proc/self/maps").read())
"""


def test_hipdnn_does_not_touch_the_cpu_back_end():
    lines = python(PROGRAM, HIP_PYTHON_BACKEND="nvidia", HIP_PYTHON_CPU_DEVICES="many")
    assert lines == ["HIPDNN_STATUS_SUCCESS True", "[]", "False"]
