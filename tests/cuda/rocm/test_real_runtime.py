"""The layer over ROCm's real runtime, where that differs from CUDA's."""

from pathlib import Path

from tests.cuda.support import ROOT
from tests.support import processes
from tests.support.hsa import launcher


def test_no_legacy_stream_or_null_handle_crashes_rocm(tmp_path):
    # One of the calls takes its string as the name of a file to write.
    done = launcher.run("-W", "ignore", Path(__file__).with_name("special_handles.py"), check=False, cwd=tmp_path)
    lines = done.stdout.splitlines()
    assert (lines[-1], done.returncode) == ("done", 0)
    assert len(lines) > 1000 and sum(line.startswith("refused") for line in lines) < 20


def test_a_failure_of_the_driver_is_not_hips_last_error():
    program = """
        from hip import hip
        from hip_python_as_cuda.bindings import driver, runtime
        statuses = [driver.cuDeviceGetAttribute(each, 0)[0] for each in driver.CUdevice_attribute]
        print(driver.cuMemAlloc(2**60)[0].name, hip.hipGetLastError()[0].name)
        print(runtime.cudaMalloc(2**60)[0].name, runtime.cudaGetLastError()[0].name, hip.hipGetLastError()[0].name)
    """
    assert launcher.python(program) == [
        "CUDA_ERROR_OUT_OF_MEMORY hipSuccess",
        "cudaErrorMemoryAllocation cudaErrorMemoryAllocation hipSuccess",
    ]


def test_a_file_descriptor_is_imported_as_each_rocm_takes_it(tmp_path):
    program = """
        from hip_python_as_cuda.bindings import driver
        print(int(driver.cuMemImportFromShareableHandle(9, driver.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)[1]))
    """
    for version, descriptor in ((70051831, "*(int *)given"), (70125424, "(long)given")):
        source = f"""
            int hipRuntimeGetVersion(int *version) {{ *version = {version}; return 0; }}
            int hipGetDeviceCount(int *count) {{ *count = 1; return 0; }}
            int hipMemImportFromShareableHandle(long *made, void *given, int type) {{
                *made = 100 + {descriptor};
                return 0;
            }}
        """
        (folder := tmp_path / str(version) / "lib").mkdir(parents=True)
        library = ["-Wl,-soname,libamdhip64.so.7", "-o", folder / "libamdhip64.so.7"]
        processes.run(["cc", "-shared", "-fPIC", "-xc", "-", *library], input=source)
        assert processes.python(program, ROCM_PATH=folder.parent, HIP_PYTHON_BACKEND="rocm") == ["109"]


def test_a_library_in_each_format_is_loaded_on_the_second_device():
    program = """
        import ctypes
        from hip import check
        from hip_python_as_cuda.bindings import driver, nvrtc, runtime
        from tests.support.bundles import bundled, compressed
        from tests.support.hsa.dispatches import last_dispatch

        made = check(nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void k(short) {}', b"k.cu", 0, [], []))
        check(nvrtc.nvrtcCompileProgram(made, 0, []))
        check(nvrtc.nvrtcGetCUBIN(made, elf := bytearray(check(nvrtc.nvrtcGetCUBINSize(made)))))
        bundle = bundled([bytes(elf)])
        for image in (bytes(elf), bundle, compressed(bundle, "zlib", 2), compressed(bundle, "zlib", 3)):
            check(runtime.cudaSetDevice(0))
            memory = ctypes.create_string_buffer(image)
            library = check(driver.cuLibraryLoadData(ctypes.addressof(memory), [], [], 0, [], [], 0))
            kernel = check(driver.cuLibraryGetKernel(library, b"k"))
            ctypes.memset(memory, 0, len(memory))  # the library has a copy of its own
            check(runtime.cudaSetDevice(1))
            check(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, (-3,), 0))
            check(runtime.cudaDeviceSynchronize())
            print(last_dispatch().device, *last_dispatch().unpack("h"), *check(driver.cuKernelGetParamInfo(kernel, 0)))
    """
    assert launcher.python(program, cwd=ROOT) == ["1 -3 0 2"] * 4
