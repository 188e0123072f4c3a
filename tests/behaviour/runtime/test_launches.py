"""The ways of launching a kernel, and what a real GPU's threads do together."""

import numpy as np
import pytest

from hip import check, hip
from tests.support.backend import ON_ROCM
from tests.support.kernels import DEFAULT, attribute, code, kernel, launch, on_device, on_host, same

FILL = 'extern "C" __global__ void k(int *out, int value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }'
ONE_KIBIBYTE_SHARED = 'extern "C" __global__ void k(int *o) { __shared__ int s[256]; s[*o] = 1; *o = s[o[1]]; }'
TWO, FOUR = hip.dim3(2), hip.dim3(4)
GRID_SUM = """
#include <hip/hip_cooperative_groups.h>
extern "C" __global__ void k(int *out) {
    atomicAdd(out, 1);
    cooperative_groups::this_grid().sync();
    out[1 + blockIdx.x * blockDim.x + threadIdx.x] = *out;
}
"""


def driver_configuration(*attributes):
    return hip.HIP_LAUNCH_CONFIG(2, 1, 1, 4, 1, 1, 0, None, list(attributes) or None, len(attributes))


def cooperative():
    attribute = hip.hipLaunchAttribute(id=hip.hipLaunchAttributeCooperative)
    attribute.val.cooperative = 1
    return attribute


@pytest.mark.device_results
@pytest.mark.parametrize(
    "call",
    [
        lambda k, values: hip.hipLaunchKernel(k, TWO, FOUR, values, 0, None),
        lambda k, values: hip.hipLaunchKernel_spt(k, TWO, FOUR, values, 0, None),
        lambda k, values: hip.hipExtLaunchKernel(k, TWO, FOUR, values, 0, None, None, None, 0),
        lambda k, values: hip.hipLaunchKernelExC(hip.hipLaunchConfig_t(TWO, FOUR), k, values),
        lambda k, values: hip.hipDrvLaunchKernelEx(driver_configuration(), k, values, None),
        lambda k, values: hip.hipExtModuleLaunchKernel(k, 8, 1, 1, 4, 1, 1, 0, None, None, values, None, None, 0),
    ],
)
def test_each_way_of_launching(call):
    out = on_device(np.zeros(9, "i4"))
    check(call(kernel(FILL), (out, -3)))
    same(on_host(out), [-3] * 8 + [0])


@pytest.mark.device_results
def test_the_drivers_configured_launch_takes_extra():
    out = on_device(np.zeros(8, "i4"))
    check(hip.hipDrvLaunchKernelEx(driver_configuration(), kernel(FILL), None, (out, -3)))
    same(on_host(out), -3)


@pytest.mark.device_results
@pytest.mark.parametrize(
    "call",
    [
        lambda k, values: hip.hipModuleLaunchCooperativeKernel(k, 2, 1, 1, 4, 1, 1, 0, None, values),
        lambda k, values: hip.hipDrvLaunchKernelEx(driver_configuration(cooperative()), k, values, None),
    ],
)
def test_a_cooperative_launch_synchronises_its_grid(call):
    out = on_device(np.zeros(9, "i4"))
    check(call(kernel(GRID_SUM), (out,)))
    same(on_host(out), [8] * 9)


def test_the_runtimes_cooperative_launch_takes_a_modules_function_except_on_rocm():
    out = on_device(np.zeros(9, "i4"))
    status = hip.hipLaunchCooperativeKernel(kernel(GRID_SUM), TWO, FOUR, (out,), 0, None)[0]
    if ON_ROCM:
        assert status == hip.hipErrorInvalidSymbol
    else:
        assert status == hip.hipSuccess
        same(on_host(out), 8)


@pytest.mark.device_results
def test_a_library_names_and_launches_its_kernels(tmp_path):
    (path := tmp_path / "kernels").write_bytes(code(FILL + 'extern "C" __global__ void other() {}'))
    library = check(hip.hipLibraryLoadFromFile(str(path), None, None, 0, None, None, 0))
    assert check(hip.hipLibraryGetKernelCount(library)) == 2
    names = {bytes(check(hip.hipKernelGetName(each))) for each in check(hip.hipLibraryEnumerateKernels(2, library))}
    assert names == {b"k", b"other"}
    function, out = check(hip.hipLibraryGetKernel(library, "k")), on_device(np.zeros(2, "i4"))
    assert check(hip.hipKernelGetLibrary(function)) == library
    launch(function, 2, out, 5)
    same(on_host(out), [5, 5])
    check(hip.hipLibraryUnload(library))


def active_blocks(function, shared):
    return check(hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(function, 64, shared))


def test_shared_memory_limits_occupancy():
    function, properties = kernel(ONE_KIBIBYTE_SHARED), check(hip.hipGetDeviceProperties(0))
    free, crowded = active_blocks(function, 0), active_blocks(function, 40000)
    assert 1 <= crowded <= properties.maxSharedMemoryPerMultiProcessor // 40000 < free
    blocks, threads = check(hip.hipModuleOccupancyMaxPotentialBlockSize(function, 0, 128))
    assert threads <= 128 and blocks % properties.multiProcessorCount == 0


def test_the_runtimes_queries_take_a_modules_function_except_on_rocm():
    function = kernel(ONE_KIBIBYTE_SHARED)
    crowded = active_blocks(function, 40000)
    attributes = hip.hipFuncGetAttributes(function)
    blocks = hip.hipOccupancyMaxActiveBlocksPerMultiprocessor(function, 64, 40000)
    best = hip.hipOccupancyMaxPotentialBlockSize(function, 0, 128)
    available = hip.hipOccupancyAvailableDynamicSMemPerBlock(function, crowded, 64)
    if ON_ROCM:
        assert attributes[0] == hip.hipErrorInvalidSymbol
        assert blocks[0] == best[0] == available[0] == hip.hipErrorInvalidDeviceFunction
    else:
        assert check(attributes).sharedSizeBytes == 1024
        assert check(blocks) == crowded
        assert check(best) == check(hip.hipModuleOccupancyMaxPotentialBlockSize(function, 0, 128))
        assert check(available) >= 40000


@pytest.mark.device_results
def test_a_kernel_may_be_allowed_all_the_shared_memory():
    function = kernel("""
        extern "C" __global__ void k(int *o, int last) { extern __shared__ char s[]; s[last] = 9; *o = s[last - *o]; }
    """)
    most, out = check(hip.hipGetDeviceProperties(0)).sharedMemPerBlockOptin, on_device(np.zeros(1, "i4"))
    check(hip.hipFuncSetAttribute(function, hip.hipFuncAttributeMaxDynamicSharedMemorySize, most))
    launch(function, 1, out, most - 1, shared=most)
    same(on_host(out), [9])


@pytest.mark.device_results
def test_vectors_complex_numbers_and_real_atomics():
    function = kernel("""
        #include <hip/hip_complex.h>
        extern "C" __global__ void k(float4 *v, hipDoubleComplex *z, float *bounds, unsigned long *count) {
            atomicMin(bounds, threadIdx.x - 7.5f);
            atomicMax(bounds + 1, threadIdx.x - 70.5f);
            atomicAdd(count, 1ul << 33);
            if (threadIdx.x) return;
            *v = 2.0f * -v[0] / v[1] + 1.0f;
            *z = hipCdiv(hipCmul(z[0], z[0]), hipConj(z[1]));
        }
    """)
    v, z = np.float32([[1, 2, 3, 4], [2, 4, 8, 16]]), np.array([1 + 2j, 3 - 4j])
    arrays = [on_device(each) for each in (v, z, np.float32([0, -99]), np.zeros(1, "u8"))]
    launch(function, 64, *arrays)
    same(on_host(arrays[0])[0], -2 * v[0] / v[1] + 1)
    assert np.isclose(on_host(arrays[1])[0], z[0] ** 2 / z[1].conjugate())
    same([*on_host(arrays[2]), *on_host(arrays[3])], [-7.5, -7.5, 64 << 33])


@pytest.mark.device_results
def test_warp_functions_without_a_mask_work_in_a_branch():
    function = kernel("""
        extern "C" __global__ void k(unsigned long long *out) {
            if (threadIdx.x < 4) out[threadIdx.x] = __ballot(threadIdx.x % 2) + 100 * __shfl_xor(threadIdx.x, 1);
            __syncthreads();
        }
    """)
    launch(function, 64, out := on_device(np.zeros(4, "u8")))
    same(on_host(out), [110, 10, 310, 210])


@pytest.mark.device_results
def test_bit_fields_and_lane_masks():
    function = kernel("""
        extern "C" __global__ void k(unsigned long long *out) {
            unsigned long long below = __lanemask_lt();
            __syncthreads();
            if (threadIdx.x != 3) return;
            out[0] = __bitextract_u32(0xABCD, 4, 8), out[1] = __bitinsert_u64(0xABCD, 0x1F, 36, 4);
            out[2] = below, out[3] = __lane_id(), out[4] = __lanemask_lt();
        }
    """)
    launch(function, 4, out := on_device(np.zeros(5, "u8")))
    below_in_a_branch = 0  # The masks hold only the active lanes.
    same(on_host(out), [0xBC, 0xF00000ABCD, 0b111, 3, below_in_a_branch])


@pytest.mark.gpu
def test_a_masked_stream_keeps_to_its_share_and_is_ordered_with_the_null_stream():
    function = kernel("""
        extern "C" __global__ void k(int *used, long long ticks) {
            for (long long start = wall_clock64(); wall_clock64() - start < ticks;) {}
            used[__smid()] = 1;
        }
    """)
    units = attribute("MultiprocessorCount")
    stream = check(hip.hipExtStreamCreateWithCUMask(1, [0xFFFF]))
    used, back = on_device(np.zeros(4096, "i4")), np.zeros(4096, "i4")
    launch(function, 1024, used, 5 * attribute("WallClockRate"), blocks=256, stream=stream)
    check(hip.hipMemcpy(back, used, back.nbytes, DEFAULT))
    same(back, on_host(used))
    assert 0 < back.sum() <= 16
    launch(function, 1, used, 50 * attribute("WallClockRate"))
    check(hip.hipMemsetAsync(used, 0, back.nbytes, stream))
    same(on_host(used), 0)
    same(check(hip.hipExtStreamGetCUMask(stream, 16))[:2], [0xFFFF & (2**units - 1), 0])
    check(hip.hipStreamDestroy(stream))


def test_a_streams_attribute_reads_back():
    stream, policy = check(hip.hipStreamCreate()), hip.hipLaunchAttributeSynchronizationPolicy
    check(hip.hipStreamSetAttribute(stream, policy, hip.hipLaunchAttributeValue(syncPolicy=hip.hipSyncPolicyYield)))
    assert check(hip.hipStreamGetAttribute(stream, policy)).syncPolicy == hip.hipSyncPolicyYield
    check(hip.hipStreamDestroy(stream))
