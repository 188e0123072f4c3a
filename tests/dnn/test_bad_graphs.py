import pytest

from hip import dnn
from hip.dnn import DataType, ErrorCode, Tensor
from tests.dnn.harness import float_graph, pointwise


def tensor(*dims, data_type=DataType.FLOAT):
    return Tensor.create(dims, data_type)


def convolution(class_=dnn.ConvFpropAttributes, padding=(0, 0), stride=(1, 1)):
    return class_().set_padding(padding).set_stride(stride).set_dilation([1, 1])


def total():
    return dnn.ReductionAttributes().set_mode(dnn.ReductionMode.ADD)


def cycle(graph):
    x = tensor(4)
    graph.reduction(pointwise(graph, "NEG", x), x, total())


def written_twice(graph):
    x, y = tensor(4), tensor(1)
    return [graph.reduction(x, y, total()) for _ in range(2)]


def long_chain(graph):
    x = tensor(1)
    for _ in range(4097):
        x = pointwise(graph, "NEG", x)


def attention(graph, k=(1, 2, 4, 8), v=(1, 2, 4, 8), **settings):
    attributes = dnn.SdpaAttributes()
    for name, value in settings.items():
        getattr(attributes, f"set_{name}")(value)
    return graph.sdpa(tensor(1, 2, 4, 8), tensor(*k), tensor(*v), attributes)[0]


def layernorm(graph, scale, epsilon=None):
    attributes = dnn.LayernormAttributes().set_forward_phase(dnn.NormFwdPhase.INFERENCE)
    graph.layernorm(tensor(2, 3, 4), tensor(*scale), tensor(*scale), attributes.set_epsilon(epsilon or tensor(1)))


INVALID = {
    "has a cycle: pointwise -> reduction -> pointwise": cycle,
    "is written twice": written_twice,
    "duplicate UID 7": lambda g: pointwise(g, "ADD", tensor(2).set_uid(7), tensor(2).set_uid(7)),
    "disconnected": lambda g: [pointwise(g, "NEG", tensor(2)) for _ in range(2)],
    "4097 operations, and the limit is 4096": long_chain,
    "virtual, and no operation writes it": lambda g: pointwise(g, "NEG", tensor(2).set_is_virtual(True)),
    "dims [2, 3] and [4] do not broadcast": lambda g: pointwise(g, "ADD", tensor(2, 3), tensor(4)),
    "ADD takes 2 inputs, not 1": lambda g: pointwise(g, "ADD", tensor(2)),
    "mode is not set": lambda g: g.pointwise(tensor(2), dnn.PointwiseAttributes()),
    "GEN_INDEX needs an axis": lambda g: pointwise(g, "GEN_INDEX", tensor(2)),
    "9 dims, and the limit is 8": lambda g: pointwise(g, "NEG", tensor(*[1] * 9)),
    "more than 2**48 elements": lambda g: pointwise(g, "NEG", tensor(2**30, 2**30)),
    "negative stride": lambda g: pointwise(g, "NEG", tensor(2).set_stride([-1])),
    "strides [1, 1] overlap": lambda g: pointwise(g, "NEG", tensor(2, 2)).set_stride([1, 1]),
    "a has 3 columns but b has 4 rows": lambda g: g.matmul(tensor(2, 3), tensor(4, 5), dnn.MatmulAttributes()),
    "c must have dims [2, 5]": lambda g: g.matmul(tensor(2, 3), tensor(3, 5), dnn.MatmulAttributes()).set_dim([5, 2]),
    "dims of y cannot be inferred": lambda g: g.reduction(tensor(4), total()),
    "y has dims [2], which do not fit [4]": lambda g: g.reduction(tensor(4), total()).set_dim([2]),
    "pre_padding is not set": lambda g: g.conv_fprop(tensor(1, 1, 2, 2), tensor(1, 1, 1, 1), dnn.ConvFpropAttributes()),
    "does not fit in the padded image": lambda g: g.conv_fprop(tensor(1, 1, 2, 2), tensor(1, 1, 3, 3), convolution()),
    "3 channels are not a multiple": lambda g: g.conv_fprop(tensor(1, 3, 2, 2), tensor(1, 2, 1, 1), convolution()),
    "3 filters do not divide into 2": lambda g: g.conv_fprop(tensor(1, 4, 2, 2), tensor(3, 2, 1, 1), convolution()),
    "stride [0, 1] must be 1 to": lambda g: g.conv_fprop(
        tensor(1, 1, 2, 2), tensor(1, 1, 1, 1), convolution(stride=[0, 1])
    ),
    "must have 2 entries": lambda g: g.conv_fprop(tensor(1, 1, 2, 2), tensor(1, 1, 1, 1), convolution(padding=[0])),
    "dy must have dims [1, 1, 3, 3]": lambda g: g.conv_dgrad(
        tensor(1, 1, 2, 2), tensor(1, 1, 1, 1), convolution(dnn.ConvDgradAttributes)
    ).set_dim([1, 1, 3, 3]),
    "scale [3, 1] must have the last 2 dims": lambda g: layernorm(g, [3, 1]),
    "epsilon must have one element": lambda g: layernorm(g, [4], tensor(2)),
    "v must have dims [1, 2, 4, 8]": lambda g: attention(g, v=(1, 2, 5, 8)),
    "2 heads are no multiple of k's 3": lambda g: attention(g, k=(1, 3, 4, 8)),
    "padding mask needs seq_len_q": lambda g: attention(g, padding_mask=True),
    "ragged offset of o must have dims [2]": lambda g: attention(g).set_ragged_offset(
        tensor(3, data_type=DataType.INT32)
    ),
}
UNSUPPORTED = {
    "dropout needs an integer seed and offset": lambda g: attention(g, dropout_probability=0.5).set_output(True),
    "sink_token is not supported": lambda g: attention(g, sink_token=tensor(1, 2, 1, 1)).set_output(True),
    "ALiBi is not supported": lambda g: attention(g, alibi_mask=True).set_output(True),
    "call set_output(True)": lambda g: pointwise(g, "NEG", tensor(2)),
    "in_0 has the data type FP8_E4M3": lambda g: pointwise(g, "NEG", tensor(2, data_type=DataType.FP8_E4M3)).set_output(
        True
    ),
    "compute data type INT32": lambda g: pointwise(
        g.set_compute_data_type(DataType.INT32), "EXP", tensor(2)
    ).set_output(True),
    "in_0 is ragged": lambda g: pointwise(g, "NEG", tensor(2).set_ragged_offset(tensor(3))).set_output(True),
}


@pytest.mark.parametrize("words", INVALID)
def test_an_invalid_graph_says_what_is_wrong(handle, words):
    INVALID[words](graph := float_graph())
    for error in (graph.validate(), graph.build_operation_graph(handle)):
        assert error.get_code() in (ErrorCode.INVALID_VALUE, ErrorCode.ATTRIBUTE_NOT_SET)
        assert words in error.get_message()
    with pytest.raises(RuntimeError):
        graph.to_json()


@pytest.mark.parametrize("words", UNSUPPORTED)
def test_check_support_gives_the_reason(handle, words):
    UNSUPPORTED[words](graph := float_graph())
    graph.build_operation_graph(handle).check()
    for error in (
        graph.create_execution_plans(),
        graph.check_support(),
        graph.build_plans(),
        graph.execute(handle, {}),
    ):
        assert error.get_code() is ErrorCode.GRAPH_NOT_SUPPORTED and words in error.get_message()


def test_a_mode_that_the_c_api_lacks_is_not_supported(handle):
    attributes = (
        dnn.ResampleFwdAttributes().set_resample_mode(dnn.ResampleMode.BILINEAR).set_window([1]).set_stride([1])
    )
    (graph := float_graph()).resample_fwd(tensor(1, 1, 2), attributes.set_pre_padding([0]).set_post_padding([0]))
    for error in (graph.build_operation_graph(handle), graph.check_support()):
        assert error.get_code() is ErrorCode.GRAPH_NOT_SUPPORTED and "BILINEAR" in error.get_message()


def test_steps_out_of_order_name_the_one_that_is_missing(handle):
    y = pointwise(graph := float_graph(), "NEG", tensor(2)).set_output(True)
    assert "call build_operation_graph first" in graph.create_execution_plans().get_message()
    graph.build_operation_graph(handle).check()
    assert "call create_execution_plans first" in graph.check_support().get_message()
    graph.create_execution_plans().check()
    with pytest.raises(RuntimeError, match="call build_plans first"):
        graph.get_workspace_size()
    graph.build_plans().check()
    pointwise(graph, "NEG", y)
    assert "call build_operation_graph first" in graph.execute(handle, {}).get_message()


def test_wrong_arguments_add_nothing():
    graph = float_graph()
    with pytest.raises(TypeError, match="matmul: b must be a Tensor"):
        graph.matmul(tensor(2, 2), None, dnn.MatmulAttributes())
    with pytest.raises(TypeError, match="conv_fprop: attributes must be a ConvolutionFpropAttributes"):
        graph.conv_fprop(tensor(2), tensor(2), dnn.ConvDgradAttributes())
    with pytest.raises(TypeError, match="build_operation_graph: handle must be a Handle"):
        graph.build_operation_graph(0)
    assert '"nodes":[]' in graph.to_json()
