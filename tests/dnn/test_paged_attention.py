import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType
from tests.dnn.harness import KERNELS, Case, download, float_graph, upload
from tests.dnn.test_attention import SCALE, attend, visibility

LENGTHS = [(3, 7), (2, 4)]
TABLE = np.reshape([4, 0, 5, 2, 6, -9], (2, 1, 3, 1))  # the last entry is past its sequence's end
CASES = pytest.mark.parametrize(
    "case", [("FLOAT", "any"), ("HALF", "packed"), ("FLOAT", "packed", KERNELS)], indirect=True, ids=str
)


def gathered(pages, table):
    return np.stack([np.concatenate([pages[max(each, 0)] for each in row.ravel()], 1) for row in table])


def padded(case, attributes):
    for setter, column in zip(
        (attributes.set_seq_len_q, attributes.set_seq_len_kv), np.transpose(LENGTHS), strict=True
    ):
        setter(case.given(column.reshape(2, 1, 1, 1), DataType.INT32)[0])
    return attributes.set_padding_mask(True).set_attn_scale(SCALE)


def check(case, attributes, q, k, v, keys, mask="none"):
    """Each of q, k and v is a tensor and its values for each sequence."""
    o, _ = case.graph.sdpa(q[0], k[0], v[0], padded(case, attributes))
    reference = attend(q[1], k[1][:, :, :keys], v[1][:, :, :keys], 0, visibility(mask, 3, keys, LENGTHS))
    case.expect(o, reference, where=np.arange(3)[:, None] < np.reshape([3, 2], (2, 1, 1, 1)))
    case.run()


@CASES
def test_keys_and_values_with_their_own_tables_and_page_sizes(case):
    q, (k, ks), (v, vs) = case.input([2, 4, 3, 8]), case.input([7, 2, 3, 8]), case.input([5, 2, 4, 8])
    v_table = np.reshape([3, 1, 0, 99], (2, 1, 2, 1))
    attributes = dnn.SdpaAttributes().set_paged_attention_max_seq_len_kv(7).set_causal_mask_bottom_right(True)
    attributes.set_paged_attention_k_table(case.given(TABLE, DataType.INT32)[0])
    attributes.set_paged_attention_v_table(case.given(v_table, DataType.INT64)[0])
    check(case, attributes, q, (k, gathered(ks, TABLE)), (v, gathered(vs, v_table % 5)), 7, "bottom-right")


@CASES
def test_a_ragged_table_for_the_keys_alone(case):
    q, (k, ks), v = case.input([2, 2, 3, 8]), case.input([7, 2, 3, 8]), case.input([2, 2, 9, 8])
    table = dnn.Tensor.create([2, 1, 3, 1], DataType.INT32)
    case.pack[table] = upload(np.int32([2, 6, 4, 0, 5]))
    table.set_ragged_offset(case.given(np.reshape([2, 0, 5], (3, 1, 1, 1)), DataType.INT32)[0])
    check(case, dnn.SdpaAttributes().set_paged_attention_k_table(table), q, (k, gathered(ks, TABLE)), v, 9)


def test_a_page_number_out_of_bounds_gives_nan_for_its_sequence_alone(handle):
    case = Case(handle)
    (q, _), (k, _) = case.input([2, 1, 1, 8]), case.input([2, 1, 4, 8])
    table = case.given(np.reshape([1, 2], (2, 1, 1, 1)), DataType.INT32)[0]
    attributes = dnn.SdpaAttributes().set_paged_attention_k_table(table).set_paged_attention_v_table(table)
    o = case.graph.sdpa(q, k, k, attributes)[0].set_output(True)
    case.graph.build(handle).check()
    result, workspace = dnn.DeviceBuffer(o.nbytes), dnn.DeviceBuffer(case.graph.get_workspace_size())
    case.graph.execute(handle, {**case.pack, o: result}, workspace).check()
    assert np.isnan(download(result)).tolist() == [False] * 8 + [True] * 8


@pytest.mark.parametrize(
    ("words", "dims", "data_type", "limit"),
    [
        ("must have dims [2, 1, 3, 1]", [2, 3], DataType.INT32, None),
        ("must be INT32 or INT64", [2, 1, 3, 1], DataType.FLOAT, None),
        ("has room for 12 rows, not 13", [2, 1, 3, 1], DataType.INT32, 13),
    ],
)
def test_a_bad_table_is_refused(handle, words, dims, data_type, limit):
    q, k, table = (
        dnn.Tensor.create(*each)
        for each in [([2, 1, 1, 8], DataType.FLOAT), ([6, 1, 4, 8], DataType.FLOAT), (dims, data_type)]
    )
    attributes = dnn.SdpaAttributes().set_paged_attention_k_table(table).set_paged_attention_v_table(table)
    (graph := float_graph()).sdpa(q, k, k, attributes.set_paged_attention_max_seq_len_kv(limit))[0].set_output(True)
    assert words in graph.build(handle).get_message()
