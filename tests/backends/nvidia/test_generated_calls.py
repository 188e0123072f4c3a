"""Every generated function, called over a recording stand-in for CUDA."""

import ctypes

import pytest

from codegen.cuda.mapping.names import hip_names
from codegen.description import model
from tests.support.nvidia.recorder import Recorder, passed_as, store
from tests.support.nvidia.translations import CUDA, HIP, LIBRARIES, translation

SCRATCH = ctypes.create_string_buffer(64 * 2048)


def enum_pair(ours, theirs):
    """By hipify-perl's table or the same name, the pair with the greatest number in HIP."""
    pairs = [(hip_names().get(name, name), value) for name, value in theirs.members.items()]
    return max(((ours.members[name], value) for name, value in pairs if name in ours.members), key=lambda pair: pair[0])


def sample(library, call, param, number):
    """A value for HIP's parameter that no other has, and what CUDA must get for it; None if that is not plain."""
    scope, cuda = HIP[library], CUDA[call.cuda_library]
    kind, declared = passed_as(scope, param.type), scope.declaration(param.type)
    target = next((each for each in call.cuda.params if call.sources.get(each.name) == param.name), None)
    if param.name == "mask" or (param.name == "flags" and not target):
        return kind(-(param.name == "mask")), None
    if isinstance(declared, model.Enum):
        if declared.name == "hipFuncAttribute":
            return kind(9), 9
        ours, theirs = enum_pair(declared, cuda.declaration(target.type))
        return kind(ours), theirs
    if isinstance(declared, model.Record):
        data = as_record(declared, number)
        return kind.from_buffer_copy(data), data
    if any(line.startswith(f"if ({param.name}) CONVERT") for line in call.before + call.after):
        return kind(0), 0
    is_address = kind is ctypes.c_uint64 and not (target and cuda.sizeof(target.type) < 8)
    value = ctypes.addressof(SCRATCH) + 2048 * number if is_address else number
    return kind(value), kind(value).value


def as_record(record, number):
    # The one record with an enum that is passed by value is a location, which starts with a small one.
    return b"\1\0\0\0" + bytes([number]) * (record.size - 4)


@pytest.mark.parametrize("library", [name for name in LIBRARIES if translation(name).calls])
def test_each_argument_reaches_the_function_that_it_is_paired_with(cuda, library):
    made = translation(library)
    for name, call in made.calls.items():
        if call.cuda.name in Recorder.ABSENT:
            continue
        route = made.rules.route(name)
        cuda.calls.clear()
        ctypes.memset(SCRATCH, 0, len(SCRATCH))
        samples = {p.name: sample(library, call, p, number) for number, p in enumerate(call.hip.params, 1)}
        result = cuda.hip[call.hip.symbol](*(value for value, _ in samples.values()))
        called, arguments = cuda.calls[-1]
        assert called == route.expanded(route.to, name) if route.to else name in (called, hip_names().get(called)), name
        expected = [wanted for param, (_, wanted) in samples.items() if param not in route.ignored]
        received = [value for param, value in arguments.items() if param not in route.given]
        if route.workspace and "lwork" in call.sources.values() and not name.endswith("bufferSize"):
            expected[[p for p in samples if p not in route.ignored].index("lwork")] = 0  # what the stand-in needs
        assert received == expected, name
        assert result == 0 or call.result != "status({})", name


@pytest.mark.parametrize(
    ("function", "arguments", "theirs", "failure", "ours"),
    [
        ("hipMalloc", [0, 0], "cudaMalloc", "cudaErrorMemoryAllocation", "hipErrorOutOfMemory"),
        ("hipMalloc", [0, 0], "cudaMalloc", "cudaErrorInvalidTexture", "hipErrorInvalidTexture"),
        ("hipMalloc", [0, 0], "cudaMalloc", "cudaErrorMisalignedAddress", "hipErrorIllegalAddress"),
        ("hipMalloc", [0, 0], "cudaMalloc", "cudaErrorMpsRpcFailure", "hipErrorUnknown"),
        ("hipCtxSynchronize", [], "cuCtxSynchronize", "CUDA_ERROR_LAUNCH_FAILED", "hipErrorLaunchFailure"),
        ("hipblasDestroy", [0], "cublasDestroy", "CUBLAS_STATUS_INVALID_VALUE", "HIPBLAS_STATUS_INVALID_VALUE"),
        ("hipblasDestroy", [0], "cublasDestroy", "CUBLAS_STATUS_NOT_SUPPORTED", "HIPBLAS_STATUS_NOT_SUPPORTED"),
        ("hipsolverDestroy", [0], "cusolverDnDestroy", "CUSOLVER_STATUS_INVALID_LICENSE", "HIPSOLVER_STATUS_UNKNOWN"),
        ("hipfftDestroy", [0], "cufftDestroy", "CUFFT_NVRTC_FAILURE", "HIPFFT_INTERNAL_ERROR"),
    ],
)
def test_statuses_come_back_as_hips(cuda, function, arguments, theirs, failure, ours):
    def value(store, libraries, member):
        return next(store[each].members[member].members[member] for each in libraries if member in store[each].members)

    cuda.answers[theirs] = lambda **_: value(CUDA, ["cusolver", "cufft"], failure)
    assert cuda.hip[function](*arguments) == value(HIP, LIBRARIES, ours)


def test_a_value_that_cuda_cannot_be_given_is_refused_before_the_call(cuda):
    members = {name: enum.members[name] for name, enum in HIP["hipblas"].members.items()}
    assert cuda.hip.hipDeviceSetLimit(members["hipExtLimitScratchMin"], 0) == members["hipErrorNotSupported"]
    assert cuda.hip.hipMemcpy(0, 0, 0, 77) == members["hipErrorInvalidValue"]
    assert cuda.hip.hipStreamWaitValue32(0, 0, 0, 0, 0xFF) == members["hipErrorNotSupported"]
    assert cuda.hip.hipblasSetMathMode(0, members["HIPBLAS_XF32_XDL_MATH"]) == members["HIPBLAS_STATUS_NOT_SUPPORTED"]
    assert cuda.hip.hipblasSetMathMode(0, 99) == members["HIPBLAS_STATUS_INVALID_ENUM"]
    assert cuda.hip.hipfftDestroy(ctypes.c_void_p(2**40)) == 4  # HIPFFT_INVALID_VALUE: cuFFT's plans are ints
    assert {name for name, _ in cuda.calls} == {"cudaGetLastError"}


def test_a_function_that_the_installed_cuda_lacks_is_not_supported(cuda):
    assert cuda.hip.ncclCommShrink(0, 0, 0, 0, 0, 0) == 5  # ncclInvalidUsage


def test_a_narrower_result_is_widened(cuda):
    plan = ctypes.c_void_p(-1)
    cuda.answers["cufftCreate"] = lambda handle: store(handle, ctypes.c_int(7))
    assert (cuda.hip.hipfftCreate(ctypes.byref(plan)), plan.value) == (0, 7)


def test_copied_kernel_attributes_keep_their_direction(cuda):
    assert cuda.hip.hipGraphKernelNodeCopyAttributes(1, 2) == 0
    assert cuda.arguments("cudaGraphKernelNodeCopyAttributes") == [{"hSrc": 1, "hDst": 2}]


def test_the_per_thread_forms_use_the_threads_stream_for_the_null_one(cuda):
    assert (
        cuda.hip.hipStreamQuery_spt(None) == cuda.hip.hipStreamQuery_spt(0x50) == cuda.hip.hipMemset_spt(8, 1, 4) == 0
    )
    assert [(name, arguments["stream"]) for name, arguments in cuda.calls] == [
        ("cudaStreamQuery", 2), ("cudaStreamQuery", 0x50), ("cudaMemsetAsync", 2), ("cudaStreamSynchronize", 2),
    ]  # fmt: skip


@pytest.mark.parametrize(("work", "size", "used"), [(0x1000, 80, 0x1000), (0x1000, 79, 0xA000), (0, 80, 0xA000)])
def test_hipsolver_counts_its_workspace_in_bytes_and_never_overruns_it(cuda, work, size, used):
    cuda.answers["cusolverDnDgetrf_bufferSize"] = lambda Lwork, **_: store(Lwork, ctypes.c_int(10))
    cuda.answers["cudaMallocAsync"] = lambda devPtr, **_: store(devPtr, ctypes.c_void_p(0xA000))
    reported = ctypes.c_int()
    assert (cuda.hip.hipsolverDgetrf_bufferSize(1, 4, 4, 0, 4, ctypes.byref(reported)), reported.value) == (0, 80)
    assert cuda.hip.hipsolverDgetrf(1, 4, 4, None, 4, ctypes.c_void_p(work), size, None, None) == 0
    assert cuda.arguments("cusolverDnDgetrf")[0]["Workspace"] == used
    assert [each["devPtr"] for each in cuda.arguments("cudaFreeAsync")] == [used] * (used != work)
