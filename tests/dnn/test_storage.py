import json
import math
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import dnn
from hip.dnn import DataType, ErrorCode, Graph, Tensor
from tests.dnn.harness import float_graph, pointwise


def entry(uid, dims, strides, **more):
    return {"uid": uid, "name": "", "data_type": "float", "dims": dims, "strides": strides, "virtual": False, **more}


# With the keys that AMD's reader requires, and none of those that came later.
LAYER = {
    "name": "layer", "io_data_type": "float", "intermediate_data_type": "float", "compute_data_type": "float",
    "tensors": [
        entry(1, [1, 1, 3], [3, 3, 1]), entry(2, [1, 1, 2], [2, 2, 1]), entry(3, [1, 1, 2], [2, 2, 1], virtual=True),
        entry(4, [1], [1], value_type="Float32Value", value=6.5), entry(5, [1, 1, 2], [2, 2, 1]),
    ],
    "nodes": [
        {
            "type": "ConvolutionFwdAttributes", "name": "", "compute_data_type": "float",
            "inputs": {"x_tensor_uid": 1, "w_tensor_uid": 2}, "outputs": {"y_tensor_uid": 3},
            "parameters": {
                "pre_padding": [0], "post_padding": [0], "stride": [1], "dilation": [1],
                "conv_mode": "CROSS_CORRELATION",
            },
        },
        {
            "type": "PointwiseAttributes", "name": "", "compute_data_type": "float", "outputs": {"out_0_tensor_uid": 5},
            "inputs": {
                "operation": "max_op", "in_0_tensor_uid": 3, "in_1_tensor_uid": 4, "in_2_tensor_uid": None,
                "relu_lower_clip": None, "relu_upper_clip": None, "relu_lower_clip_slope": None, "swish_beta": None,
                "elu_alpha": None, "softplus_beta": None, "axis_tensor_uid": None,
            },
        },
    ],
}  # fmt: skip
TEXT = json.dumps(LAYER)


def version_1(text, version=1):
    """The binary form, as the manual lays it out."""
    head = struct.pack("<8sHHqI", b"hipb-dnn", version, 1, 0, len(text))
    return head + struct.pack("<I", zlib.crc32(head + text.encode())) + text.encode()


@pytest.mark.parametrize(
    ("read", "data"), [(Graph.from_json, TEXT), (Graph.from_binary, version_1(TEXT))], ids=["json", "binary"]
)
def test_a_stored_graph_runs(handle, read, data):
    read(graph := Graph(), handle, data).check()
    graph.create_execution_plans().check()
    graph.build_plans().check()
    pack = {1: np.float32([1, 2, 3]), 2: np.float32([1, 2]), 5: np.zeros(2, np.float32)}
    graph.execute(handle, pack, dnn.DeviceBuffer(graph.get_workspace_size())).check()
    assert pack[5].tolist() == [6.5, 8]


def test_json_is_written_in_the_same_schema():
    (graph := Graph()).from_json(TEXT).check()
    written = json.loads(graph.to_json())
    assert written["nodes"] == LAYER["nodes"] and written["name"] == "layer"
    assert all(
        ours.items() >= theirs.items() for ours, theirs in zip(written["tensors"], LAYER["tensors"], strict=True)
    )
    assert written["min_required_engine_api_version"] == {"major": 1, "minor": 0, "patch": 0}


SCALARS = st.one_of(
    st.tuples(st.floats(), st.sampled_from([DataType.FLOAT, DataType.DOUBLE, DataType.HALF, DataType.BFLOAT16])),
    st.tuples(st.integers(0, 255), st.sampled_from([DataType.UINT8, DataType.INT32])),
    st.tuples(st.integers(-(2**63), 2**63 - 1), st.just(DataType.INT64)),
    st.tuples(st.booleans(), st.just(DataType.BOOLEAN)),
)


def everything(tensor):
    names = [name for name in dir(tensor) if name.startswith(("get_", "has_")) and name != "get_ragged_offset"]
    offset = tensor.get_ragged_offset()
    return [repr(getattr(tensor, name)()) for name in names], offset and everything(offset)


@given(
    SCALARS, st.booleans(), st.booleans(), st.text(), st.integers(1, 2**40), st.integers(1, 9), st.integers(-5, 2**62)
)
def test_both_forms_keep_every_tensor_attribute(scalar, runtime, valued, name, alignment, multiplier, uid):
    factor = Tensor().set_value(*scalar).set_is_pass_by_value(runtime)
    x = Tensor.create([2, 3], DataType.HALF).set_stride([1, 4]).set_name(name).set_alignment(alignment).set_uid(uid)
    x.set_ragged_offset(Tensor.create([3], DataType.INT64)).set_ragged_offset_multiplier(multiplier)
    graph = float_graph().set_name(name).set_preferred_engine_id_ext(uid)
    attributes = dnn.PointwiseAttributes().set_mode(dnn.PointwiseMode.RELU_FWD).set_relu_upper_clip(math.inf)
    graph.pointwise(pointwise(graph, "MUL", x, factor if valued else factor.clear_value()), attributes).set_output(True)
    text = graph.to_json()
    json.loads(text, parse_constant=pytest.fail)
    for read, data in [(Graph.from_json, text), (Graph.from_binary, graph.to_binary())]:
        read(restored := Graph(), data).check()
        assert restored.to_json() == text and restored.get_preferred_engine_id_ext() == uid
        assert list(map(everything, restored.get_tensors_by_uid().values())) == list(
            map(everything, graph.get_tensors_by_uid().values())
        )


def test_every_truncation_and_flipped_byte_is_refused_and_the_graph_is_kept():
    (graph := Graph()).from_json(TEXT).check()
    text, data = graph.to_json(), graph.to_binary()
    assert data == version_1(text)
    assert all("not a graph's JSON" in graph.from_json(text[:end]).get_message() for end in range(len(text)))
    for place in range(len(data)):
        assert graph.from_binary(data[:place]).is_bad()
        assert graph.from_binary(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]).is_bad()
    assert graph.to_json() == text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"uid": 2', '"uid": 1', "duplicate UID"),
        ('"w_tensor_uid": 2', '"w_tensor_uid": 9', "no tensor has that UID"),
        ('"x_tensor_uid": 1', '"x_tensor_uid": 5', "has a cycle"),
        ('"x_tensor_uid": 1, ', "", "x is not set"),
        ("max_op", "largest", "is not a PointwiseMode"),
        ("ConvolutionFwd", "Rope", "'RopeAttributes' is not supported"),
        ('"stride": [1]', '"stride": [1], "groups": 0', "unknown key 'groups'"),
        ('"stride": [1]', '"stride": 1', "stride must be a sequence"),
        ("6.5", '"six"', "cannot convert str"),
        ('"name": "layer"', '"min_required_engine_api_version": {"major": 2}', "needs engine API (2, 0)"),
        ('"layer"', "[" * 100_000, "nested too deeply"),
        ('"layer"', " " * (16 << 20), "the limit is 16777216"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_says_what_is_wrong(old, new, words):
    assert words in Graph().from_json(TEXT.replace(old, new, 1)).get_message()


def paths(value, path=()):
    yield path
    for key, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from paths(each, (*path, key))


@pytest.mark.parametrize("wrong", [None, True, -1, 2**70, 1.5, "text", [], [[]], {}, {"a": 1}], ids=repr)
def test_no_wrong_value_anywhere_raises(wrong):
    refused = 0
    for *parents, last in list(paths(LAYER))[1:]:
        holder = document = json.loads(TEXT)
        for key in parents:
            holder = holder[key]
        holder[last] = wrong
        refused += Graph().from_json(json.dumps(document)).is_bad()
    assert refused > 20


def test_other_binary_forms_are_named():
    for data, words in [(version_1(TEXT, 2), "is in version 2"), (bytes(64), "read AMD's graphs as JSON")]:
        error = Graph().from_binary(data)
        assert error.get_code() is ErrorCode.UNSUPPORTED_GRAPH_FORMAT and words in error.get_message()
