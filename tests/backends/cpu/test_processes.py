"""Settings, fork, exit, and what crosses from one process to another. Each test has a process of its own."""

import signal
import sys
import textwrap

import pytest

from tests.support.processes import run

STORE = 'extern "C" __global__ void k(int *out) { out[blockIdx.x] = warpSize; }'


def on_cpu(program, *arguments, check=True, **settings):
    start = f"import os, sys, time\nfrom tests.support.kernels import *\nSTORE = {STORE!r}\n"
    variables = {f"HIP_PYTHON_CPU_{name.upper()}": value for name, value in settings.items()}
    command = [sys.executable, "-c", start + textwrap.dedent(program), *arguments]
    return run(command, check=check, HIP_PYTHON_BACKEND="cpu", **variables)


@pytest.mark.parametrize("setting", [{"devices": "0"}, {"devices": "many"}, {"warp_size": "16"}, {"cores": "-1"}])
def test_a_bad_setting_is_named(setting):
    ((name, value),) = setting.items()
    assert f"HIP_PYTHON_CPU_{name.upper()} is {value!r}" in on_cpu("hip.hipInit(0)", check=False, **setting).stderr


def test_a_missing_package_is_named_with_the_extra_that_installs_it():
    program = "import sys; sys.modules['numpy'] = None; from hip import hiprtc; hiprtc.hiprtcVersion()"
    error = run([sys.executable, "-c", program], check=False, HIP_PYTHON_BACKEND="cpu").stderr.splitlines()[-1]
    assert error.startswith("RuntimeError: hiprtcVersion:") and "numpy" in error and "[cpu]" in error


def test_warps_of_32_pass_the_same_tests():
    tests = ["tests/behaviour/kernels/test_warps.py", "-q", "-p", "no:cacheprovider"]
    program = "import pytest; assert attribute('WarpSize') == 32; sys.exit(pytest.main(sys.argv[1:]))"
    assert " passed" in on_cpu(program, *tests, warp_size=32).stdout


def test_a_code_object_keeps_to_its_warp_size(tmp_path):
    on_cpu("open(sys.argv[1], 'wb').write(code(STORE))", tmp_path / "k", warp_size=32)
    loading = "print(hip.hipModuleLoad(sys.argv[1])[0].name)"
    assert on_cpu(loading, tmp_path / "k", warp_size=32).stdout == "hipSuccess\n"
    assert on_cpu(loading, tmp_path / "k", warp_size=64).stdout == "hipErrorNoBinaryForGpu\n"


def test_devices_have_their_own_memory_streams_and_reset():
    program = """
        from tests.support.queues import held
        assert check(hip.hipGetDeviceCount()) == 3
        first, stream, free = on_device([1, 2]), check(hip.hipStreamCreate()), check(hip.hipMemGetInfo())[0]
        with held(stream):
            context = check(hip.hipCtxCreate(0, 2))
            second = on_device([0, 0])
            assert check(hip.hipGetDevice()) == check(hip.hipPointerGetAttributes(second)).device == 2
            assert hip.hipEventRecord(check(hip.hipEventCreate()), stream)[0] == Status.hipErrorInvalidHandle
        assert check(hip.hipDeviceCanAccessPeer(2, 0)) == 1
        check(hip.hipDeviceEnablePeerAccess(0, 0))
        assert hip.hipDeviceEnablePeerAccess(0, 0)[0] == Status.hipErrorPeerAccessAlreadyEnabled
        check(hip.hipMemcpyPeer(second, 2, first, 0, 16))
        check(hip.hipSetDevice(0))
        check(hip.hipDeviceReset())
        assert check(hip.hipMemGetInfo())[0] == free + 16
        print(hip.hipStreamQuery(stream)[0].name, hip.hipFree(first)[0].name, on_host(second))
    """
    assert on_cpu(program, devices=3).stdout == "hipErrorInvalidHandle hipErrorInvalidValue [1 2]\n"


def test_blocks_use_every_core_that_the_streams_mask_allows():
    program = """
        function = kernel('''
            extern "C" __global__ void k(unsigned long *out, int *arrived, int cores) {
                atomicAdd(arrived, 1);
                for (auto end = clock64() + 20e9; atomicAdd(arrived, 0) < cores && clock64() < end;) {}
                out[blockIdx.x] = __smid();
            }''')
        for mask, cores in [(0, 4), (0b110101, 2), (1, 1)]:
            stream = check(hip.hipExtStreamCreateWithCUMask(1, [mask]))
            units = results(function, 1, 12, "u8", on_device(np.int32([0])), cores, blocks=12, stream=stream)
            print(sorted(set(units.tolist())), check(hip.hipExtStreamGetCUMask(stream, 1)))
    """
    assert on_cpu(program, cores=4).stdout.splitlines() == ["[0, 1, 2, 3] [15]", "[0, 1] [5]", "[0] [1]"]


def test_a_forked_child_goes_on_using_the_device():
    program = """
        function, stream = kernel(STORE), check(hip.hipStreamCreate())
        results(function, 1, 8, "i4", blocks=8, stream=stream)
        if os.fork() == 0:
            print(results(function, 1, 8, "i4", blocks=8, stream=stream).sum(), flush=True)
            os._exit(0)
        print(os.wait()[1], results(function, 1, 8, "i4", blocks=8).sum())
    """
    assert on_cpu(program, warp_size=64).stdout.splitlines() == ["512", "0 512"]


def test_queued_work_ends_before_the_interpreter_does():
    program = """
        check(hip.hipLaunchHostFunc(None, lambda _: time.sleep(0.1), None))
        launch(kernel('extern "C" __global__ void k() { printf("late"); }'), 1)
    """
    assert on_cpu(program).stdout == "late"


def test_work_that_never_ends_does_not_keep_the_process():
    program = """
        word = on_device(np.uint32([0]))
        check(hip.hipStreamWaitValue32(None, word, 1, hip.hipStreamWaitValueEq, 0xFFFFFFFF))
        check(hip.hipLaunchHostFunc(None, print, "never"))
    """
    done = on_cpu(program)
    assert (done.stdout, done.stderr) == ("", "")


def test_a_caller_that_holds_the_gil_can_wait_for_python_work():
    program = """
        import ctypes
        from hip.backends.cpu import shared_library
        from hip.backends.cpu import services
        services.enqueue(None, lambda: time.sleep(0.05) or print("worked"))
        print(ctypes.PyDLL(shared_library.library._name).hipDeviceSynchronize())
    """
    assert on_cpu(program).stdout == "worked\n0\n"


def test_a_fault_outside_kernels_still_ends_the_process():
    program = """
        import ctypes, faulthandler, resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        faulthandler.enable()
        results(kernel(STORE), 1, 1, "i4")
        ctypes.string_at(8, 8)
    """
    done = on_cpu(program, check=False)
    assert done.returncode == -signal.SIGSEGV and "Segmentation fault" in done.stderr


def test_a_kernels_fault_has_its_address_though_a_later_handler_sees_it_first():
    program = """
        import faulthandler
        store, memory = kernel(STORE), check(hip.hipMalloc(4096))
        results(store, 1, 1, "i4")
        faulthandler.enable()
        launch(store, 1, memory, blocks=1025)
        print(hex(int(memory) + 4096), flush=True)
        check(hip.hipDeviceSynchronize())
    """
    done = on_cpu(program, check=False)
    assert f"block (1024, 0, 0), thread (0, 0, 0), accessed address {done.stdout.strip()}," in done.stderr


def test_a_signal_that_is_sent_during_a_kernel_goes_to_the_programs_handler():
    program = """
        import contextlib, signal
        received = []
        signal.signal(signal.SIGTRAP, lambda *_: received.append(True))
        flags = np.asarray(check(hip.hipHostMalloc(8, 0))).view("i4")
        flags[:] = 0
        launch(kernel('extern "C" __global__ void k(volatile int *f) { f[0] = 1; while (!f[1]) {} }'), 1, flags)
        while not flags[0]:
            time.sleep(0.001)
        # Linux prefers the thread whose ID is given, so one of these signals reaches the kernel's thread.
        sent = 0
        for thread in os.listdir("/proc/self/task"):
            with contextlib.suppress(ProcessLookupError):  # the thread may have ended
                os.kill(int(thread), signal.SIGTRAP)
                sent += 1
            while len(received) < sent and hip.hipStreamQuery(None)[0] == hip.hipErrorNotReady:
                time.sleep(0.001)
        flags[1] = 1
        print(hip.hipDeviceSynchronize()[0].name, len(received) == sent > 1)
    """
    assert on_cpu(program).stdout == "hipSuccess True\n"


def test_memory_and_an_event_cross_to_another_process():
    program = """
        import multiprocessing
        def child(pipe):
            memory_handle, event_handle = pipe.recv()
            memory = check(hip.hipIpcOpenMemHandle(memory_handle, hip.hipIpcMemLazyEnablePeerAccess))
            event = check(hip.hipIpcOpenEventHandle(event_handle))
            pipe.send(hip.hipEventQuery(event)[0].name)
            check(hip.hipStreamWaitEvent(None, event, 0))
            pipe.send(on_host(memory, 3, "u1").tolist())
            check(hip.hipMemset(memory, 9, 1))
            check(hip.hipIpcCloseMemHandle(memory))
        from tests.support.queues import held
        pipe, other_end = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(target=child, args=(other_end,))
        process.start()
        memory = on_device(np.uint8([1, 2, 3]))
        event = check(hip.hipEventCreateWithFlags(hip.hipEventInterprocess | hip.hipEventDisableTiming))
        handles = check(hip.hipIpcGetMemHandle(memory)), check(hip.hipIpcGetEventHandle(event))
        with held(None):
            check(hip.hipMemsetAsync(memory, 7, 2, None))
            check(hip.hipEventRecord(event, None))
            pipe.send(handles)
            print(pipe.recv())
        print(pipe.recv())
        process.join()
        print(on_host(memory))
    """
    assert on_cpu(program).stdout.splitlines() == ["hipErrorNotReady", "[7, 7, 3]", "[9 7 3]"]
