"""The default build, and a build from ROCm 5.2's headers, over real runtimes of their own and of another ROCm."""

import re
import shutil
import sys

import pytest

from codegen.files import ROOT
from tests.rocm.support import assert_compiled, call, packaged_version
from tests.support.processes import python, run
from tools import debian

OLD, CURRENT = "5.2", "7.2"
CHANGED = ["hipGetDeviceProperties", "hipPointerGetAttributes"]


@pytest.fixture(scope="module")
def old_build(tmp_path_factory):
    """A copy of the built checkout, built again from the old headers, which are in a folder with a space."""
    folder = tmp_path_factory.mktemp("old")
    checkout, rocm = folder / "checkout", folder / "rocm 5.2"
    rocm.symlink_to(debian.headers(OLD))
    for source in [*(each.parent for each in ROOT.glob("*/__init__.py")), ROOT / "build/in-place"]:
        shutil.copytree(source, checkout / source.relative_to(ROOT))
    command = [sys.executable, "-m", "codegen", "build", "--rocm", rocm]
    (checkout / "build.log").write_text(run(command, cwd=checkout, PYTHONPATH=checkout).stdout)
    return {"cwd": checkout, "PYTHONPATH": checkout}


@pytest.fixture(params=["default", "old"])
def either_build(request):
    return request.getfixturevalue("old_build") if request.param == "old" else {}


def test_the_build_says_what_it_reads_and_what_it_leaves_out(old_build):
    log = (old_build["cwd"] / "build.log").read_text()
    assert re.findall(r"^Leaving out (\w+)", log, re.M) == [
        "hipblas",
        "hipblaslt",
        "hipfft",
        "hipsolver",
        "rccl",
        "roctx",
        "hipsparselt",
        "hipfile",
        "amdsmi",
    ]
    assert "/rocm 5.2 (HIP 5.2.21153): hip, hiprtc, hiprand, hipsparse" in log
    assert (
        "ImportError: hip.hipblas was left out"
        in run([sys.executable, "-c", "from hip import hipblas"], check=False, **old_build).stderr
    )


def test_the_build_has_that_rocms_api_and_documentation(old_build):
    found = call(OLD, "description", **old_build)
    assert found["has"] == ["hipGetDeviceProperties", "hipCtxGetCurrent", "hipExtModuleLaunchKernel"]
    assert (found["host"], found["properties"]) == (0, 792)
    assert "ptr [out]" in found["help"]
    assert "ptr [out]" not in call(OLD, "description")["help"]
    assert call(OLD, "versions", **old_build)["constants"] == [50221153, 50221153, [5, 2]]


def test_hiprtc_and_the_version_calls_work_on_the_old_runtime(either_build):
    assert_compiled(call(OLD, "code", "gfx906", **either_build), "gfx906")
    assert call(OLD, "error_log", "gfx906", **either_build)["status"] == "HIPRTC_ERROR_COMPILATION"
    assert call(OLD, "versions", **either_build)["runtime"] == packaged_version(OLD)


def refused(generation, **build):
    found = call(generation, "device_calls", **build)
    assert found["hipGetDeviceCount"] == ["hipErrorNoDevice", 0]
    return {name: each for name, each in found.items() if isinstance(each, str)}


def test_the_default_build_refuses_what_changed_and_nothing_else():
    found = refused(OLD)
    assert list(found) == CHANGED
    for part in ("hip 7.15.26333", "HIP 5.2.21153", "1472 bytes against 792", "./build.sh --rocm"):
        assert part in found["hipGetDeviceProperties"]


def test_the_old_build_is_guarded_on_the_current_runtime_but_not_on_its_own(old_build):
    assert list(refused(OLD, **old_build)) == []
    assert list(refused(CURRENT, **old_build)) == CHANGED
    assert_compiled(call(CURRENT, "code", "gfx942", **old_build), "gfx942")


def test_the_cpu_back_end_serves_the_old_build_as_it_does_the_default(old_build):
    program = """
        from hip import check, hip
        device = check(hip.hipGetDeviceProperties(0))
        print(device.name, device.gcnArchName, device.warpSize, device.totalGlobalMem, list(device.maxGridSize))
        for memory in check(hip.hipMalloc(8)), check(hip.hipHostMalloc(8, 0)):
            found = check(hip.hipPointerGetAttributes(memory))
            kind = found.type if hasattr(found, "type") else found.memoryType
            print(kind.name, int(found.devicePointer) == int(memory))
    """
    lines = python(program, HIP_PYTHON_BACKEND="cpu", **old_build)
    assert lines == python(program, HIP_PYTHON_BACKEND="cpu")
    assert lines[1:] == ["hipMemoryTypeDevice True", "hipMemoryTypeHost True"]


def test_a_back_end_gets_enums_in_its_own_numbering_or_is_not_called(old_build):
    """HIPSPARSE_ORDER_ROW is 0 in ROCm 5 and 2 in 7.2, and hipMemAllocationProp is past translating."""
    program = """
        import ctypes, sys, types
        spy = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_int] * 7)(lambda *given: print(given[6]) or 0)
        address = ctypes.cast(spy, ctypes.c_void_p).value
        sys.modules["hip.backends.cpu"] = types.SimpleNamespace(resolve=lambda library, symbol: address)
        from hip import chipsparse, hip, hipsparse
        order = hipsparse.hipsparseOrder_t.HIPSPARSE_ORDER_ROW
        status, _ = hipsparse.hipsparseCreateDnMat(1, 1, 1, bytearray(4), hip.hipDataType.HIP_R_32F, order)
        print(int(order), status.name)
        # Python refuses a number that is no member of this enum, so only a C caller can pass one.
        from_c = type(spy)(chipsparse._library.address("hipsparseCreateDnMat"))
        print(9, hipsparse.hipsparseStatus_t(from_c(0, 1, 1, 1, 0, 0, 9)).name)
        print(hip.hipMemCreate(64, hip.hipMemAllocationProp(), 0)[0].name)
    """
    lines = python(program, HIP_PYTHON_BACKEND="cpu", **old_build)
    assert lines == ["2", "0 HIPSPARSE_STATUS_SUCCESS", "9 HIPSPARSE_STATUS_NOT_SUPPORTED", "hipErrorNotSupported"]


@pytest.mark.parametrize("example", ["first_kernel.py", "sparse_ranking.py"])
def test_examples_check_their_results_in_the_old_build(old_build, example):
    command = [sys.executable, ROOT / "examples" / example]
    assert run(command, HIP_PYTHON_BACKEND="cpu", **old_build).stdout
