"""How `hip.PortabilityWarning` reaches the program. What is warned of is tested in `beside_rocm`."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hip import DeviceArray, PortabilityWarning, check, hip, hiprtc
from tests.support.kernels import Status, kernel, launch, program
from tests.support.processes import python, run

strict = pytest.mark.filterwarnings("error::hip.PortabilityWarning")
TAKES = 'extern "C" __global__ void k(float by, int *x) {}'


def test_it_points_at_the_programs_line_and_the_call_still_works():
    with pytest.warns(PortabilityWarning, match="^hipCtxSynchronize: ROCm would return hipErrorNotSupported") as seen:
        assert hip.hipCtxSynchronize() == (Status.hipSuccess,)
    assert [each.filename for each in seen] == [__file__]


@strict
def test_as_an_error_it_comes_from_the_call_on_any_thread_and_sets_no_last_error():
    hip.hipGetLastError()
    with pytest.raises(PortabilityWarning):
        hip.hipCtxSynchronize()
    assert hip.hipGetLastError() == (Status.hipSuccess,)
    with ThreadPoolExecutor() as pool:
        assert isinstance(pool.submit(hip.hipCtxSynchronize).exception(), PortabilityWarning)


@strict
def test_a_compilation_warns_with_the_line_also_from_the_cache():
    for _ in range(2):
        made = program("__global__ void k(int *x) {\n  *x = __shfl_sync(0xffffffff, *x, 0);\n}")
        with pytest.raises(PortabilityWarning, match=r"test\.hip:2: a warp's mask must have 64 bits"):
            hiprtc.hiprtcCompileProgram(made, 0, [])


@strict
def test_kernel_arguments():
    function, memory = kernel(TAKES), check(hip.hipMalloc(4))
    launch(function, 1, 2.0, memory)
    with pytest.raises(PortabilityWarning, match=r"^hipModuleLaunchKernel: ROCm would pass the bits of the int 2"):
        launch(function, 1, 2, memory)
    pageable = np.zeros(1, "i4")
    with pytest.raises(PortabilityWarning, match="argument 1, which points to pageable host memory"):
        launch(function, 1, 2.0, pageable.ctypes.data)


@strict
@pytest.mark.parametrize("member", ["float *p", "const void *p[1]"])
def test_a_struct_of_one_pointer_must_be_given_as_a_record(member):
    function = kernel(f'struct One {{ {member}; }}; extern "C" __global__ void k(One, float2) {{}}')
    launch(function, 1, np.zeros(1, [("p", "u8")]), bytes(8))
    for ambiguous in (bytes(8), (ctypes.c_void_p * 1)()):
        with pytest.raises(PortabilityWarning, match=r"pass the address of the .* for a struct of one pointer"):
            launch(function, 1, ambiguous, bytes(8))


@strict
def test_numpy_may_view_only_what_it_could_on_rocm():
    assert np.from_dlpack(check(hip.hipHostMalloc(8, 0))).shape == (8,)
    for memory in (check(hip.hipMalloc(8)), check(hip.hipMallocManaged(8, 1))):
        with pytest.raises(PortabilityWarning, match=r"numpy\.from_dlpack"):
            np.from_dlpack(memory)


@strict
def test_other_consumers_of_dlpack_are_not_warned():
    assert DeviceArray.from_dlpack(check(hip.hipMalloc(8))).shape == (8,)


@pytest.mark.unsanitized
def test_a_cimported_call_raises_too(tmp_path):
    (tmp_path / "calls.pyx").write_text(
        "from hip cimport chip, chiprtc\n"
        "def synchronize():\n    with nogil: chip.hipCtxSynchronize()\n"
        "def build(size_t made):\n    with nogil: chiprtc.hiprtcCompileProgram(<chiprtc.hiprtcProgram>made, 0, NULL)\n"
    )
    run([sys.executable, "-m", "Cython.Build.Cythonize", "-i3", "calls.pyx"], cwd=tmp_path, CFLAGS="-O0")
    script = """
        import calls, hip, warnings
        from tests.support.kernels import program
        warnings.simplefilter("error", hip.PortabilityWarning)
        for call in (calls.synchronize, lambda: calls.build(int(program("__managed__ int a;")))):
            try:
                call()
            except hip.PortabilityWarning as warning:
                print(str(warning).partition(":")[0])
    """
    assert python(script, cwd=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["hipCtxSynchronize", "hiprtcCompileProgram"]
