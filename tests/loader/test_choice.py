"""Which back end serves a process."""

import pytest

from tests.support.processes import python
from tests.support.stand_ins import library, runtime

# The machine's own ROCm and driver, if it has them, must not be found.
CHOICE = """
    import os
    from hip._loader import discovery, selection
    search = discovery.find_library
    discovery.find_library = lambda names, *_: search(names, [os.environ["ROCM_PATH"] + "/lib"])
    print(selection.choice().name, selection.choice().reason, sep=": ")
"""


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["libamdhip64.so.7", "libcuda.so.1"], "rocm: ROCm's runtime was found"),
        (["libamdhip64.so.5"], "rocm: ROCm's runtime was found"),
        (["libcuda.so.1"], "nvidia: NVIDIA's driver was found, and ROCm's runtime was not"),
        ([], "rocm: no GPU runtime was found"),
    ],
)
def test_rocm_then_nvidia_and_never_the_cpu_unasked(tmp_path, files, expected):
    for file in files:
        library(tmp_path / "lib" / file)
    assert python(CHOICE, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="") == [expected]


@pytest.mark.parametrize(("asked", "name"), [("cpu", "cpu"), (" NVIDIA ", "nvidia"), ("rocm", "rocm")])
def test_the_variable_wins(tmp_path, asked, name):
    runtime(tmp_path)
    assert python(CHOICE, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND=asked) == [f"{name}: HIP_PYTHON_BACKEND says so"]


def test_an_unknown_name_is_refused_at_the_first_call():
    program = """
        from hip import hip
        try:
            hip.hipGetDeviceCount()
        except RuntimeError as error:
            print(error)
    """
    expected = "HIP_PYTHON_BACKEND is 'cuda'; it must be one of rocm, nvidia, cpu, or unset"
    assert python(program, HIP_PYTHON_BACKEND="cuda") == [expected]


def test_the_choice_is_made_at_the_first_call_and_then_stands(tmp_path):
    runtime(tmp_path, 77, source="int hipGetDevice(int *d) { *d = 76; return 0; }")
    program = """
        import os
        from hip import hip
        os.environ["HIP_PYTHON_BACKEND"] = "rocm"
        print(hip.hipGetDeviceCount()[1])
        os.environ["HIP_PYTHON_BACKEND"] = "cpu"
        print(hip.hipGetDevice()[1])
    """
    assert python(program, ROCM_PATH=tmp_path, HIP_PYTHON_BACKEND="cpu") == ["77", "76"]


def test_what_a_back_end_lacks_is_not_supported_or_else_raises():
    program = """
        import sys, types
        sys.modules["hip.backends.cpu"] = types.SimpleNamespace(resolve=lambda library, symbol: None)
        from hip import hip, hipblas
        print(hip.hipDeviceSynchronize()[0].name, hipblas.hipblasCreate()[0].name, sep="\\n")
        try:
            hip.hipGetErrorName(0)
        except RuntimeError as error:
            print(error)
    """
    assert python(program, HIP_PYTHON_BACKEND="cpu") == [
        "hipErrorNotSupported",
        "HIPBLAS_STATUS_NOT_SUPPORTED",
        "hipGetErrorName: the cpu back end does not have this function",
    ]
