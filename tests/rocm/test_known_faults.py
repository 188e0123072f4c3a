"""Calls in which ROCm 7.2's own runtime fails or crashes. Each runs in a fresh process, on the real runtime."""

from tests.support.hsa import launcher


def test_a_function_is_found_by_name_without_a_development_package():
    program = """
        from hip import check, chip, hip
        address, _ = check(hip.hipGetProcAddress("hipRuntimeGetVersion", hipVersion=702, flags=0))
        print(int(address) == chip._library.address("hipRuntimeGetVersion"))
    """
    assert launcher.python(program) == ["True"]


def test_calls_that_would_crash_return_a_status():
    program = """
        from hip import check, hip
        graph, params = check(hip.hipGraphCreate(0)), hip.hipExternalSemaphoreWaitNodeParams()
        print(*hip.hipGraphAddExternalSemaphoresWaitNode(graph, None, 0, params))
        print(hip.hipGraphExternalSemaphoresSignalNodeGetParams(None)[0])
        for stream in (None, hip.hipStreamLegacy, check(hip.hipStreamCreate())):
            print(*hip.hipStreamUpdateCaptureDependencies(stream, [], 0, 0))
    """
    assert launcher.python(program) == [
        "hipErrorNotSupported None",
        "hipErrorNotSupported",
        *["hipErrorIllegalState"] * 3,
    ]
