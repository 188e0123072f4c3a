"""The maths libraries and hipDNN from many threads, each with its own handle, against NumPy."""

import json

import numpy as np
import pytest

from hip import check, dnn, hipblas, hipfft
from hip_python_as_cuda import cudnn
from tests.support.kernels import on_device, on_host
from tests.threads.racing import THREADS, together
from tests.threads.support import own_stream

pytestmark = pytest.mark.device_results
ROUNDS = 10
FLOAT = dnn.DataType.FLOAT


def test_threads_multiply_one_matrix_by_their_own():
    shared = np.random.default_rng(0).random((8, 8))
    left, plain = on_device(shared), hipblas.HIPBLAS_OP_N

    def multiply(index):
        own = np.random.default_rng(index).random((8, 8))
        right, total, handle = on_device(own), on_device(np.zeros((8, 8))), check(hipblas.hipblasCreate())
        with own_stream() as stream:
            check(hipblas.hipblasSetStream(handle, stream))
            for _ in range(ROUNDS):
                check(
                    hipblas.hipblasDgemm(handle, plain, plain, 8, 8, 8, index + 1.0, left, 8, right, 8, 1.0, total, 8)
                )
        check(hipblas.hipblasDestroy(handle))
        np.testing.assert_allclose(on_host(total), ROUNDS * (index + 1) * own @ shared)

    together(multiply)


def test_each_threads_plan_is_checked_against_its_own_sizes():
    def transform(index):
        signal = np.random.default_rng(index).random(8 * (index + 1)).astype("c16")
        source, target = on_device(signal), on_device(signal)
        for _ in range(ROUNDS):
            plan = check(hipfft.hipfftPlan1d(len(signal), hipfft.HIPFFT_Z2Z, 1))
            check(hipfft.hipfftExecZ2Z(plan, source, target, hipfft.HIPFFT_FORWARD))
            with pytest.raises(ValueError, match=f"needs {signal.nbytes} bytes"):
                hipfft.hipfftExecZ2Z(plan, source[1:], target, hipfft.HIPFFT_FORWARD)
            np.testing.assert_allclose(on_host(target), np.fft.fft(signal), atol=1e-12)
            check(hipfft.hipfftDestroy(plan))

    together(transform)


def product_graph(handle):
    graph = dnn.Graph().set_io_data_type(FLOAT).set_compute_data_type(FLOAT)
    a, b = dnn.Tensor.create((1, 4, 4), FLOAT), dnn.Tensor.create((1, 4, 4), FLOAT)
    c = graph.matmul(a, b, dnn.MatmulAttributes()).set_output(True)
    graph.build(handle).check()
    return graph, a, b, c


def check_products(index, graph, a, b, c):
    """The memory differs each time, so that the graph's cache of variant packs fills and is emptied."""
    first, second = np.random.default_rng(index).random((2, 2 * ROUNDS, 1, 4, 4), "f4")
    left, right, products = on_device(first), on_device(second), on_device(np.zeros_like(first))
    workspace = dnn.DeviceBuffer(graph.get_workspace_size())
    with own_stream() as stream:
        handle = dnn.Handle(stream)
        for turn in 2 * [*range(len(first))]:
            graph.execute(handle, {a: left[turn], b: right[turn], c: products[turn]}, workspace).check()
    np.testing.assert_allclose(on_host(products), first @ second, rtol=1e-5)


def test_threads_execute_one_built_graph_on_their_own_handles():
    built = product_graph(dnn.Handle())
    together(lambda index: check_products(index, *built))


def test_threads_build_their_own_graphs():
    together(lambda index: check_products(index, *product_graph(dnn.Handle())))


def test_destroying_a_hipdnn_handle_again_does_nothing_on_any_thread():
    for _ in range(ROUNDS):
        handle = dnn.Handle()
        together(lambda _, handle=handle: dnn.destroy_handle(handle))
        assert "destroyed" in repr(handle)


def test_one_of_the_threads_that_destroy_a_cudnn_handle_succeeds():
    def destroy(handle):
        try:
            return cudnn.destroy_handle(handle) is None
        except RuntimeError as error:
            assert "not a live one" in str(error)
            return False

    for _ in range(ROUNDS):
        handle = cudnn.create_handle()
        assert together(lambda _, handle=handle: destroy(handle)).count(True) == 1


def test_threads_fill_one_kernel_cache():
    cache, single = cudnn.create_kernel_cache(), cudnn.data_type.FLOAT

    def rectify(index):
        values, handle = np.arange(-2, index + 2, dtype="f4")[None], cudnn.create_handle()
        graph = cudnn.pygraph(io_data_type=single, compute_data_type=single, handle=handle, kernel_cache=cache)
        x = graph.tensor(dim=values.shape, stride=[values.size, 1])
        y = graph.relu(input=x).set_output(True)
        graph.build([cudnn.heur_mode.A])
        result = np.empty_like(values)
        graph.execute({x: values, y: result}, np.empty(graph.get_workspace_size(), "u1"))
        np.testing.assert_array_equal(result, np.maximum(values, 0))
        cache.serialize()
        cudnn.destroy_handle(handle)

    together(rectify)
    assert len(json.loads(cache.serialize())["graphs"]) == THREADS


def test_threads_call_one_wrapped_graph_that_passes_results_through_its_workspace():
    single, sample = cudnn.data_type.FLOAT, np.zeros((1, 4, 4), "f4")
    ports = {"inputs": ["clip::input"], "outputs": ["turn::Y"]}
    with cudnn.Graph(io_data_type=single, intermediate_data_type=single, compute_data_type=single, **ports) as wrapped:
        turned = wrapped.transpose(input=wrapped.relu(input=sample, name="clip"), permutation=[0, 2, 1], name="turn")
        turned.set_output(True).set_stride([16, 4, 1])

    def call(index):
        values = np.random.default_rng(index).standard_normal((1, 4, 4), "f4")
        on_the_device, result = on_device(values), on_device(sample)
        for _ in range(ROUNDS):
            wrapped({"clip::input": on_the_device, "turn::Y": result})
            np.testing.assert_array_equal(on_host(result), np.maximum(values, 0).transpose(0, 2, 1))

    together(call)
