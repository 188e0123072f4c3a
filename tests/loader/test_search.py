"""Which file the loader opens, and what it says when there is none."""

import pytest

from tests.support.processes import python
from tests.support.stand_ins import library, runtime, stores

COUNT = "from hip import hip; print(hip.hipGetDeviceCount()[1])"
FAILURE = """
    def failure(call, *arguments):
        try:
            call(*arguments)
        except (RuntimeError, TypeError) as error:
            print(type(error).__name__, repr(str(error)))
"""


def test_the_search_order(tmp_path):
    loaded = runtime(tmp_path / "torch", 1)
    places = {"ROCM_PATH": tmp_path / "a b", "ROCM_HOME": tmp_path / "home", "HIP_PATH": tmp_path / "hip"}
    for count, root in enumerate([*places.values(), tmp_path / "site/_rocm_sdk_core", tmp_path / "system"], 2):
        runtime(root, count)
    settings = {**places, "LD_LIBRARY_PATH": tmp_path / "system/lib"}
    site = f"import sys; sys.path.append({str(tmp_path / 'site')!r}); "
    found = python(f"import ctypes; ctypes.CDLL({str(loaded)!r}); {site}{COUNT}", **settings)
    for name in [None, *places]:
        settings.pop(name, None)
        found += python(site + COUNT, **settings)
    found += python(COUNT, **settings)
    assert found == list("123456")


@pytest.mark.parametrize("file", ["libamdhip64.so", "libamdhip64-0a1b2c3d.so.7", "libamdhip64.so.6.3.42134-9a63ab0"])
def test_a_loaded_copy_wins_under_any_of_its_names(tmp_path, file):
    loaded = runtime(tmp_path / "wheel", 1, file)
    runtime(tmp_path / "rocm", 2)
    assert python(f"import ctypes; ctypes.CDLL({str(loaded)!r}); {COUNT}", ROCM_PATH=tmp_path / "rocm") == ["1"]


@pytest.mark.parametrize(
    "files",
    [
        ["libamdhip64.so.7", "libamdhip64.so", "libamdhip64.so.8", "libamdhip64.so.6"],
        ["libamdhip64.so", "libamdhip64.so.6"],
        ["libamdhip64.so.6.10.1", "libamdhip64.so.6.4.1", "libamdhip64.so.7.debug", "libamdhip64_static.so.7"],
    ],
)
def test_the_bindings_own_soname_comes_first_then_the_newest(tmp_path, files):
    for count, file in enumerate(files, 1):
        runtime(tmp_path, count, file)
    assert python(COUNT, ROCM_PATH=tmp_path) == ["1"]


@pytest.mark.parametrize("number", [0, 1, 4])
def test_another_version_is_found_on_the_systems_path(tmp_path, number):
    file = library(tmp_path / f"libhipmadeup.so.{number}")
    program = """
        from hip._loader import discovery, rocm
        print(discovery.path_of(rocm.open_library("libhipmadeup.so.3")))
    """
    assert python(program, LD_LIBRARY_PATH=tmp_path) == [str(file)]


def test_a_file_that_does_not_load_is_passed_over(tmp_path):
    runtime(tmp_path / "good", 2)
    runtime(tmp_path / "bad").write_text("not a library")
    assert python(COUNT, ROCM_PATH=tmp_path / "bad", HIP_PATH=tmp_path / "good") == ["2"]


@pytest.mark.parametrize("spelling", ["os.fsencode", "str", "pathlib.Path"])
def test_dll_overrides_the_search_and_the_back_end(tmp_path, spelling):
    runtime(tmp_path, 1)
    chosen = runtime(tmp_path, 2, "mine.so")
    program = f"import os, pathlib, hip.chip; hip.chip.DLL = {spelling}({str(chosen)!r}); {COUNT}"
    assert python(program, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["2"]


def test_a_wrong_dll_is_named_and_can_be_mended(tmp_path):
    program = f"""{FAILURE}
    from hip import chip, hip
    for chip.DLL in (b"/absent/libamdhip64.so", b"", "a\\0b", 7):
        failure(hip.hipGetDeviceCount)
    chip.DLL = {str(runtime(tmp_path, 5))!r}
    {COUNT}
    """
    *unloadable, number, count = python(program)
    assert [line.startswith("RuntimeError") and "hip.chip.DLL" in line for line in unloadable] == [True] * 3
    assert "/absent/libamdhip64.so" in unloadable[0]
    assert (number, count) == ('TypeError "hip.chip.DLL must be a file\'s name, not int"', "5")


def test_a_missing_library_is_named_with_the_places_tried_and_others_go_on(tmp_path):
    runtime(tmp_path, 3)
    (tmp_path / "lib/libhipmadeup.so.1").write_text("not a library")
    program = f"""{FAILURE}
    from hip import chipfft, hipfft
    chipfft._library.entry.soname = "libhipmadeup.so.0"  # missing on any machine
    chipfft.DLL = None
    failure(hipfft.hipfftGetVersion)
    failure(hipfft.hipfftGetVersion)
    {COUNT}
    """
    first, second, count = python(program, ROCM_PATH=tmp_path)
    assert (second, count) == (first, "3")
    for part in ("RuntimeError", "hipfftGetVersion", "libhipmadeup", f"{tmp_path}/lib", "too short", "/opt/rocm/lib"):
        assert part in first
    assert "set ROCM_PATH" in first
    assert "HIP_PYTHON_BACKEND=cpu" in first


def test_a_missing_symbol_is_named_and_others_go_on(tmp_path):
    file = runtime(tmp_path, 3)
    message, count = python(
        f"{FAILURE}\n    from hip import hip; failure(hip.hipDeviceSynchronize); {COUNT}", ROCM_PATH=tmp_path
    )
    assert message.startswith("RuntimeError")
    assert f"hipDeviceSynchronize: {file}" in message
    assert count == "3"


def test_a_renamed_function_never_falls_back_on_its_old_symbol(tmp_path):
    runtime(tmp_path, source="int hipGetDeviceProperties() { return 0; }")
    program = f"{FAILURE}\n    from hip import hip; failure(hip.hipGetDeviceProperties, 0)"
    assert "no symbol hipGetDevicePropertiesR0600" in python(program, ROCM_PATH=tmp_path)[0]


def test_importing_loads_no_library(tmp_path):
    runtime(tmp_path)
    program = f"""
        mapped = lambda: print("libamdhip64" in open("/proc/self/maps").read())
        from hip import hip, hipblas, hiprtc
        mapped(); {COUNT}; mapped()
    """
    assert python(program, ROCM_PATH=tmp_path) == ["False", "1", "True"]


def test_threads_may_race_to_the_first_call(tmp_path):
    slow_start = """
        static int starts;
        __attribute__((constructor)) static void start(void) { usleep(50000); starts++; }
    """
    runtime(tmp_path, 3, source="int usleep(unsigned);" + slow_start + stores("hipGetDevice", "starts"))
    program = """
        import sys, threading
        from concurrent.futures import ThreadPoolExecutor
        from hip import hip
        sys.setswitchinterval(1e-6)
        together = threading.Barrier(32)
        def first_call(index):
            together.wait()
            return (hip.hipGetDeviceCount, hip.hipGetDevice)[index % 2]()[1]
        print(*ThreadPoolExecutor(32).map(first_call, range(32)), sep="\\n")
    """
    assert python(program, ROCM_PATH=tmp_path) == ["3", "1"] * 16


def hipconfig(prefix):
    program = prefix / "bin" / "hipconfig"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    return program


def pytorch(site, count):
    """As in its wheel, the runtime's file has no version in its name, and is loaded by its path."""
    runtime(site / "torch", count, "libamdhip64.so", soname="libamdhip64.so.7")
    (site / "torch/__init__.py").write_text("import ctypes; ctypes.CDLL(__path__[0] + '/lib/libamdhip64.so')")


def test_a_call_before_import_torch_uses_the_runtime_in_its_wheel(tmp_path):
    pytorch(tmp_path / "site", 5)
    runtime(tmp_path / "site/_rocm_sdk_core", 4)
    runtime(tmp_path / "system", 3)
    program = f"""
        import sys; sys.path.append({str(tmp_path / "site")!r})
        {COUNT}
        import torch
        print(len({{line.split()[-1] for line in open("/proc/self/maps") if "libamdhip64" in line}}))
    """
    assert python(program, LD_LIBRARY_PATH=tmp_path / "system/lib") == ["5", "1"]


@pytest.mark.parametrize("loaded_by_the_program", [True, False])
def test_other_libraries_come_from_beside_the_runtime(tmp_path, loaded_by_the_program):
    ours = runtime(tmp_path / "ours", 1)
    for prefix, version in (("ours", 11), ("other", 22)):
        library(tmp_path / prefix / "lib/libhipfft.so.0", stores("hipfftGetVersion", version))
    start = f"import ctypes; ctypes.CDLL({str(ours)!r})" if loaded_by_the_program else ""
    settings = {"ROCM_PATH": tmp_path / "other", "HIP_PYTHON_BACKEND": "rocm"}
    if not loaded_by_the_program:
        settings["HIP_PATH"] = tmp_path / "ours"
    assert python(f"{start}\nfrom hip import hipfft; print(hipfft.hipfftGetVersion()[1])", **settings) == ["11"]


# The machine's own ROCm, if it has one on the system's search path, must not be found.
WITHOUT_THE_SYSTEM = "from hip._loader import discovery, rocm; discovery.SYSTEM = '/absent'; "


@pytest.mark.parametrize("through_a_link", [False, True])
def test_the_prefix_of_hipconfig_is_searched(tmp_path, through_a_link):
    runtime(tmp_path / "clr 7.2", 6)
    program = hipconfig(tmp_path / "clr 7.2")
    if through_a_link:
        (tmp_path / "hipconfig").symlink_to(program)
    folder = tmp_path if through_a_link else program.parent
    assert python(WITHOUT_THE_SYSTEM + COUNT, PATH=f"/absent::{folder}/") == ["6"]


def test_the_newest_core_folder_under_opt_rocm_is_searched(tmp_path):
    for count, name in enumerate(["core-10.0", "core-7.14", "core-7.9"], 1):
        runtime(tmp_path / name, count)
    program = f"{WITHOUT_THE_SYSTEM}rocm._DEFAULT_PREFIX = {str(tmp_path)!r}; {COUNT}"
    assert python(program, PATH="") == ["1"]
    runtime(tmp_path, 4)
    assert python(program, PATH="") == ["4"]


def test_resolving_an_address_imports_no_slow_module(tmp_path):
    runtime(tmp_path)
    program = """
        import sys
        before = set(sys.modules)
        from hip.chip import _library
        _library.address("hipGetDeviceCount")
        slow = {"ctypes", "typing", "re", "shlex", "contextlib", "warnings", "json", "tempfile"}
        print(slow & (set(sys.modules) - before))
    """
    assert python(program, ROCM_PATH=tmp_path) == ["set()"]


def test_a_runtime_named_by_dll_is_the_only_one_even_if_another_library_is_called_first(tmp_path):
    for prefix, version in (("named", 11), ("other", 22)):
        runtime(tmp_path / prefix)
        library(tmp_path / prefix / "lib/libhipfft.so.0", stores("hipfftGetVersion", version))
    program = f"""
        from hip import chip, hipfft
        chip.DLL = {str(tmp_path / "named/lib/libamdhip64.so.7")!r}
        print(hipfft.hipfftGetVersion()[1], "other/lib" in open("/proc/self/maps").read())
    """
    assert python(program, ROCM_PATH=tmp_path / "other") == ["11 False"]
