"""What the first release stored still opens. The files in `released/` were written by it."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from hip import dnn
from hip_python_as_cuda import cudnn

FOLDER = Path(__file__).with_name("released")
PICKLES = pickle.loads((FOLDER / "objects.pickle").read_bytes())
VALUES = np.arange(-2, 4, dtype="f4").reshape(2, 3)


def load(name):
    return pickle.loads(PICKLES[name])


def assert_doubles_and_rectifies(graph, handle):
    graph.build(handle).check()
    result = np.empty_like(VALUES)
    graph.execute(handle, {1: VALUES, 2: result}, dnn.DeviceBuffer(graph.get_workspace_size())).check()
    assert (result == np.maximum(2 * VALUES, 0)).all()


def test_json_and_binary_graphs(handle):
    text, data = (FOLDER / "graph.json").read_text(), (FOLDER / "graph.bin").read_bytes()
    from_text, from_data = dnn.Graph(), dnn.Graph()
    from_text.from_json(text).check()
    from_data.from_binary(data).check()
    for graph in (from_text, from_data):
        assert (graph.to_json(), graph.to_binary()) == (text, data)
        assert_doubles_and_rectifies(graph, handle)


@pytest.mark.parametrize("name", ["graph", "built_graph"])
def test_a_pickled_graph_comes_back_without_its_plans(handle, name):
    graph = load(name)
    assert "call build_operation_graph first" in graph.execute(handle, {}).get_message()
    assert_doubles_and_rectifies(graph, handle)


@pytest.mark.parametrize("name", ["pygraph", "built_pygraph"])
def test_a_pickled_pygraph_makes_a_new_handle(name):
    (graph := load(name)).build()
    graph.execute({1: VALUES, 2: (result := np.empty_like(VALUES))}, dnn.DeviceBuffer(graph.get_workspace_size()))
    assert (result == np.maximum(2 * VALUES, 0)).all()


def test_pickled_values():
    assert repr(load("tensor")) == "<tensor 't' (UID 7) FLOAT dims=[2, 3] strides=[3, 1]>"
    assert load("cudnn_tensor").get_data_type() is cudnn.data_type.INT8x4
    attention, convolution, norm = load("attributes")
    assert (attention.get_attn_scale_value(), convolution.get_post_padding(), norm.get_name()) == (0.5, [1], "n")
    assert load("convolution_pygraph").graph.operations[0].get_stride() == [2]
    native = cudnn.behavior_note.SUPPORTS_CUDA_GRAPH_NATIVE_API
    assert load("enums") == [dnn.DataType.HALF, cudnn.data_type.NOT_SET, native, cudnn.heur_mode.B]
    assert load("error") == dnn.Error(dnn.ErrorCode.INVALID_VALUE, "why")
    assert load("graph_error").code is dnn.ErrorCode.HANDLE_ERROR
    assert load("engine").engine_name == "GENERATED_KERNELS"
    assert load("kernel_cache").serialize() == cudnn.create_kernel_cache().serialize()


def test_pickled_addresses_are_never_used():
    with pytest.raises(RuntimeError, match="destroyed"):
        load("handle").get_stream()
    with pytest.raises(TypeError, match="stored its address and not its contents"):
        load("device_buffer")
