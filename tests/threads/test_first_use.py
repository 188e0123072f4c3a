"""Threads race for everything that is made at its first use. Each test needs a process in which nothing is made yet."""

import pytest

from tests.threads.support import ADD, in_new_process


def test_threads_that_import_and_use_every_name_get_the_same_complete_objects():
    program = """
        import random

        def use(index):
            from hip import hip, hipfft, hiprtc
            found = {}
            for module in (hip, hipfft, hiprtc):
                names = list(module.__all__)
                random.Random(index // 4).shuffle(names)
                for name in names:
                    value = found[module, name] = getattr(module, name)
                    if hasattr(value, "c_sizeof"):
                        made = value()
                        assert bytes(made) == bytes(made._element(0)) and len(bytes(made)) == value.c_sizeof()
                        for field in value.PROPERTIES():
                            assert hasattr(value, field), (name, field)
            return found

        first, *others = together(use)
        print(len(first) > 1000, [key[1] for found in others for key in first if found[key] is not first[key]])
    """
    assert in_new_process(program) == ["True []"]


def test_threads_race_to_choose_the_back_end_and_make_their_first_calls():
    program = """
        def call(index):
            from hip import check, hip
            count = check(hip.hipGetDeviceCount())
            properties = check(hip.hipGetDeviceProperties(0))
            stream, memory = check(hip.hipStreamCreate()), check(hip.hipMalloc(64))
            seen, back = [], bytearray(64)
            check(hip.hipMemcpyHtoD(memory, bytes([index]) * 64, 64))
            check(hip.hipMemcpyDtoH(back, memory, 64))
            check(hip.hipLaunchHostFunc(stream, seen.append, index))
            check(hip.hipStreamSynchronize(stream))
            check(hip.hipFree(memory))
            assert count and back == bytes([index]) * 64 and seen == [index]
            assert hip.hipSetDevice(count)[0] is hip.hipErrorInvalidDevice
            assert type(stream) is hip.hipStream_t and type(properties) is hip.hipDeviceProp_t
            return bytes(properties.name), stream

        names, streams = zip(*together(call))
        from hip import hip
        # ROCm itself can crash if a blocking stream is destroyed while another thread uses the null stream.
        print(len(set(names)), set(together(lambda index: int(hip.hipStreamDestroy(streams[index])[0]))))
    """
    assert in_new_process(program) == ["1 {0}"]


@pytest.mark.device_results
def test_threads_race_to_load_the_libraries():
    program = """
        import importlib, sys
        LIBRARIES = ["hipblas", "hipsolver", "hipsparse", "hipblaslt", "hipfft", "hipdnn"]

        def load(index):
            from hip import check, hip, hiprtc
            check(hip.hipInit(0))
            for name in LIBRARIES[index // 2 :] + LIBRARIES[: index // 2]:
                module, prefix = importlib.import_module(f"hip.{name}"), name.replace("slt", "sLt")
                check(getattr(module, f"{prefix}Destroy")(check(getattr(module, f"{prefix}Create")())))
            program = check(hiprtc.hiprtcCreateProgram(sys.argv[1], "add.hip", 0, None, None))
            check(hiprtc.hiprtcCompileProgram(program, 0, None))
            module = check(hip.hipModuleLoadData(check(hiprtc.hiprtcGetCode(program))))
            kernel, memory = check(hip.hipModuleGetFunction(module, "k")), check(hip.hipMalloc(4))
            check(hip.hipMemset(memory, 0, 4))
            check(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (memory, index, 1), None))
            check(hip.hipMemcpyDtoH(back := bytearray(4), memory, 4))
            return int.from_bytes(back, "little")

        print(together(load, 4))
    """
    assert in_new_process(program, ADD) == ["[1, 2, 3, 4]"]


def test_threads_race_to_import_the_modules_that_stand_for_others():
    program = """
        import os, sys
        import hip_python_as_cuda
        sys.path.insert(0, os.path.join(hip_python_as_cuda.__path__[0], "names"))

        def use(index):
            from cuda.bindings.driver import CUresult, cuInit
            from cuda.cudart import cudaGetDeviceCount
            from hip.hipdnn_backend import hipdnnCreate
            from rocm.bindings.cyhip import _library
            from rocm.bindings.hip import hipMalloc
            from cudnn import pygraph
            from nvtx import annotate
            from pynvml import nvmlInit
            assert cuInit(0)[0] is CUresult.CUDA_SUCCESS and cudaGetDeviceCount()[1] > 0
            return cuInit, cudaGetDeviceCount, hipdnnCreate, _library, hipMalloc, pygraph, annotate, nvmlInit

        print(len(set(together(use))))
    """
    assert in_new_process(program) == ["1"]


def test_threads_wait_for_nvidias_own_package_where_ours_gives_way_to_it(tmp_path):
    (tmp_path / "pynvml.py").write_text("import time\ntime.sleep(0.2)\nnvmlInit = 'theirs'\n")
    program = """
        import os, sys, time, types
        import hip_python_as_cuda
        from hip._loader import selection
        sys.path[:0] = [os.path.join(hip_python_as_cuda.__path__[0], "names"), sys.argv[1]]
        selection.choice = lambda: types.SimpleNamespace(name="nvidia")

        def use(index):
            time.sleep(index // 4 * 0.1)  # some arrive while their package is loading
            from pynvml import nvmlInit
            return nvmlInit

        print(set(together(use)))
    """
    assert in_new_process(program, tmp_path) == ["{'theirs'}"]
