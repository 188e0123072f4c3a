"""Grids, shared memory, barriers, atomics and printf."""

import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import check, hip
from tests.support.kernels import Status, kernel, launch, on_device, on_host, results, same, try_launch

COORDINATES = """
extern "C" __global__ void k(int *out, int barrier) {
    if (barrier && threadIdx.x >= barrier - 1) __syncwarp(__activemask());
    int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    int *own = out + 6 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
    own[0] += blockIdx.z, own[1] += blockIdx.y, own[2] += blockIdx.x;
    own[3] += threadIdx.z, own[4] += threadIdx.y, own[5] += threadIdx.x + 1;
}
"""
REDUCE = """
extern "C" __global__ void k(long long *out, const int *in, int n) {
    extern __shared__ long long partial[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < n ? in[i] : 0;
    __syncthreads();
    for (int step = blockDim.x / 2; step; step /= 2) {
        if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}
"""
shapes = st.tuples(*[st.integers(1, 5)] * 3)


@pytest.mark.device_results
@given(shapes, shapes, st.integers(0, 3))
def test_each_thread_of_a_grid_runs_once(grid, block, barrier):
    shape = (*grid[::-1], *block[::-1])
    got = results(kernel(COORDINATES), block, (*shape, 6), "i4", barrier, blocks=grid)
    same(got, np.stack(np.indices(shape), -1) + np.array([0, 0, 0, 0, 0, 1]))


@pytest.mark.device_results
@pytest.mark.parametrize("threads", [1, 32, 256, 1024])
def test_a_reduction_in_dynamic_shared_memory(threads):
    values = np.random.default_rng(threads).integers(-(2**31), 2**31, 37 * threads - threads // 2, "i4")
    got = results(kernel(REDUCE), threads, 37, "i8", on_device(values), len(values), blocks=37, shared=8 * threads)
    same(got, np.add.reduceat(values.astype("i8"), range(0, len(values), threads)))


@pytest.mark.device_results
def test_a_tiled_product_in_static_shared_memory():
    function = kernel("""
        extern "C" __global__ void k(float *c, const float *a, const float *b, int n) {
            __shared__ float left[8][8], right[8][8];
            int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
            float sum = 0;
            for (int start = 0; start < n; start += 8) {
                left[y][x] = a[row * n + start + x];
                right[y][x] = b[(start + y) * n + column];
                __syncthreads();
                #pragma unroll
                for (int i = 0; i < 8; ++i) sum += left[y][i] * right[i][x];
                __syncthreads();
            }
            c[row * n + column] = sum;
        }
    """)
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 40, 40)).astype("f4")
    same(results(function, (8, 8), (40, 40), "f4", on_device(a), on_device(b), 40, blocks=(5, 5)), a @ b)
    assert check(hip.hipFuncGetAttribute(hip.HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)) == 512


@pytest.mark.device_results
def test_every_extern_array_is_the_same_memory():
    function = kernel("""
        extern __shared__ unsigned words[];
        template <class T> __device__ T *view() {
            extern __shared__ __align__(16) unsigned char raw[];
            return reinterpret_cast<T *>(raw);
        }
        extern "C" __global__ void k(unsigned *out) {
            extern __shared__ unsigned rows[][2];
            static __shared__ unsigned apart;
            words[threadIdx.x] = threadIdx.x + 1;
            if (threadIdx.x == 3) apart = 1000;
            __syncthreads();
            out[threadIdx.x] = apart + 10 * view<unsigned>()[3 - threadIdx.x] + rows[threadIdx.x / 2][0];
        }
    """)
    same(results(function, 4, 4, "u4", shared=16), [1041, 1031, 1023, 1013])


@pytest.mark.device_results
def test_barriers_count_votes():
    function = kernel("""
        extern "C" __global__ void k(int3 *out) {
            out[threadIdx.x] = make_int3(__syncthreads_count(threadIdx.x % 3 == 0),
                                         !!__syncthreads_and(threadIdx.x < 99), !!__syncthreads_or(threadIdx.x == 99));
        }
    """)
    same(results(function, 100, (100, 3), "i4"), [[34, 0, 1]] * 100)
    same(results(function, 99, (99, 3), "i4"), [[33, 1, 0]] * 99)


@pytest.mark.device_results
def test_atomics_lose_no_update():
    function = kernel("""
        extern "C" __global__ void k(int *i, unsigned *u, double *d, float *f, int *tickets) {
            int id = blockIdx.x * blockDim.x + threadIdx.x;
            tickets[atomicAdd(i, 1)] = id;
            atomicSub(i + 1, 2), atomicMin(i + 2, -id), atomicMax(i + 3, id), atomicXor(i + 4, id * 7);
            atomicOr(i + 5, 1 << id % 20), atomicInc(u, 999u), atomicDec(u + 1, 999u);
            atomicAdd(d, 0.5), atomicAdd(f, 1.0f);
            for (int old = 0, seen; (seen = atomicCAS(i + 6, old, old + 3)) != old;) old = seen;
        }
    """)
    count = 203 * 64
    arrays = [
        on_device(np.zeros(size, kind)) for size, kind in [(7, "i4"), (2, "u4"), (1, "f8"), (1, "f4"), (count, "i4")]
    ]
    launch(function, 64, *arrays, blocks=203)
    integers, wrapped, doubles, floats, tickets = map(on_host, arrays)
    mixed = np.bitwise_xor.reduce(np.arange(count) * 7)
    same(integers, [count, -2 * count, 1 - count, count - 1, mixed, 2**20 - 1, 3 * count])
    same([*wrapped, *doubles, *floats], [count % 1000, -count % 1000, count / 2, count])
    same(np.sort(tickets), np.arange(count))


@pytest.mark.device_results
def test_arguments_are_copied_at_launch_and_are_each_threads_own():
    function = kernel("""
        struct Pair { char tag; double value; };
        extern "C" __global__ void k(double *out, char c, Pair pair, float4 v, short s) {
            pair.value += threadIdx.x, s += threadIdx.x;
            out[threadIdx.x] = c + pair.tag + pair.value + v.w + s;
        }
    """)
    out = on_device(np.zeros(3))
    values = [np.uintp([int(out)]), np.int8([1]), np.array([(20, 0.5)], np.dtype("i1,f8", align=True))]
    values += [np.float32([0, 0, 0, 300]), np.int16([4000])]
    addresses = (ctypes.c_void_p * 5)(*(each.ctypes.data for each in values))
    check(hip.hipModuleLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, None, ctypes.addressof(addresses), None))
    values[4][0] = 0
    same(on_host(out), [4321.5, 4323.5, 4325.5])


@pytest.mark.parametrize(
    ("threads", "options"), [(0, {}), (1025, {}), ((32, 32, 2), {}), (1, {"blocks": 0}), (1, {"shared": 2**20})]
)
def test_a_bad_shape_is_refused(threads, options):
    out = on_device(np.zeros(6, "i4"))
    status = try_launch(kernel(COORDINATES), threads, out, 0, **options)[0]
    assert status in (Status.hipErrorInvalidValue, Status.hipErrorInvalidConfiguration)
    same(on_host(out), 0)


@pytest.mark.device_results
def test_printf_is_out_after_a_synchronisation(capfd):
    launch(kernel('extern "C" __global__ void k() { printf("%s %d %.1f\\n", "thread", int(threadIdx.x), 0.5); }'), 3)
    check(hip.hipDeviceSynchronize())
    ctypes.CDLL(None).fflush(None)
    assert sorted(capfd.readouterr().out.splitlines()) == [f"thread {index} 0.5" for index in range(3)]
