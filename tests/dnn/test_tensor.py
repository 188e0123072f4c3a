import copy
import struct

import hipdnn_frontend
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hip import dnn
from hip.dnn import DataType, ErrorCode, Graph, ScalarType, Tensor

GETTERS = [
    "value_variant", "compile_time_constant", "pass_by_value", "has_compile_time_constant", "is_pass_by_value",
    "is_runtime_pass_by_value",
]  # fmt: skip


def state(tensor):
    return [getattr(tensor, f"get_{name}")() for name in GETTERS]


def vector():
    return Tensor.create([4], DataType.FLOAT)


def test_amd_s_package_name_gives_the_same_objects():
    assert all(getattr(hipdnn_frontend, name) is getattr(dnn, name) for name in dnn.__all__)


def test_defaults():
    tensor = Tensor.create([2, 3, 4], DataType.HALF)
    assert (tensor.get_stride(), tensor.get_volume(), tensor.get_alignment(), tensor.nbytes) == ([12, 4, 1], 24, 16, 48)
    assert (tensor.get_ragged_offset(), tensor.get_ragged_offset_multiplier()) == (None, 1)
    assert not (tensor.has_uid() or tensor.has_ragged_offset() or tensor.has_ragged_offset_multiplier())
    assert tensor.set_uid(0).has_uid() and not tensor.clear_uid().has_uid()


def test_lists_and_copies_share_nothing():
    dims = [2, 3]
    tensor = Tensor().set_dim(dims)
    dims.append(4)
    tensor.get_dim().append(5)
    copy.copy(tensor).set_dim([6])
    Graph.tensor(tensor).set_dim([7])
    assert tensor.get_dim() == [2, 3]


def test_a_ragged_offset_is_kept_by_identity_and_cleared_by_none():
    tensor, offset = vector(), Tensor.create([2], DataType.INT32)
    assert tensor.set_ragged_offset(offset).set_ragged_offset_multiplier(8).set_alignment(3) is tensor
    assert (
        tensor.get_ragged_offset() is offset and tensor.has_ragged_offset_multiplier() and tensor.validate().is_good()
    )
    assert not tensor.set_ragged_offset(None).has_ragged_offset()


def test_the_four_scalar_states():
    tensor = Tensor.create([1, 1], DataType.FLOAT)
    assert state(tensor) == [None, None, None, False, False, False]
    assert state(tensor.set_compile_time_constant(0.0)) == [0.0, 0.0, None, True, True, False]
    assert tensor.get_dim() == tensor.get_stride() == [1]
    assert state(tensor.set_is_pass_by_value(True)) == [0.0, None, 0.0, False, True, True]
    assert state(tensor.clear_value()) == [None, None, None, False, True, True]
    assert state(tensor.set_value(2)) == [2.0, 2.0, None, True, True, False]
    assert state(tensor.set_as_runtime_parameter()) == [None, None, None, False, True, True]


@given(st.floats(width=32, allow_nan=False))
def test_real_values_round_as_numpy_does(value):
    for data_type, dtype in [
        (DataType.HALF, np.float16),
        (DataType.BFLOAT16, ml_dtypes.bfloat16),
        (DataType.DOUBLE, float),
    ]:
        with np.errstate(over="ignore"):
            expected = float(np.float32(value).astype(dtype))
        found = Tensor().set_value(value, data_type).get_compile_time_constant()
        assert type(found) is float and struct.pack("d", found) == struct.pack("d", expected)


@pytest.mark.parametrize(
    ("value", "given_type", "data_type", "expected"),
    [
        (True, None, "BOOLEAN", True),
        (2**63 - 1, None, "INT64", 2**63 - 1),
        (0.1, None, "FLOAT", float(np.float32(0.1))),
        (np.int16(255), "UINT8", "UINT8", 255),
        (-(2**31), "INT32", "INT32", -(2**31)),
        (np.float32(1.5), "HALF", "HALF", 1.5),
    ],
)
def test_values_come_back_plain(value, given_type, data_type, expected):
    tensor = Tensor().set_value(value, given_type and DataType[given_type])
    assert tensor.get_data_type() is DataType[data_type]
    assert repr(tensor.get_value_variant()) == repr(expected)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((256, DataType.UINT8), ValueError, "out of range"),
        ((2**63,), ValueError, "out of range"),
        ((1, DataType.INT8), ValueError, "data type must be"),
        ((1.5, DataType.INT32), TypeError, "cannot convert float"),
        ((1, DataType.BOOLEAN), TypeError, "cannot convert int"),
        (("1", DataType.FLOAT), TypeError, "cannot convert str"),
        ((None,), TypeError, "cannot infer"),
        ((1, "FLOAT"), TypeError, "data_type must be a DataType"),
    ],
)
def test_a_bad_value_changes_nothing(arguments, error, words):
    tensor = Tensor()
    with pytest.raises(error, match=f"set_value: .*{words}"):
        tensor.set_value(*arguments)
    assert (tensor.get_data_type(), tensor.get_dim(), tensor.get_value_variant()) == (DataType.NOT_SET, [], None)


@pytest.mark.parametrize(
    ("value", "data_type"), [(0.5, "FLOAT"), (0.1, "DOUBLE"), (1e300, "DOUBLE"), (3, "INT32"), (2**31, "INT64")]
)
def test_tensor_scalar_takes_the_narrowest_exact_type(value, data_type):
    constant, runtime = (
        Graph.tensor_scalar(value, each) for each in (ScalarType.COMPILE_TIME_CONST, ScalarType.RUNTIME_PARAM)
    )
    assert constant.get_data_type() is runtime.get_data_type() is DataType[data_type]
    assert state(constant) == [value, value, None, True, True, False]
    assert state(runtime) == [value, None, value, False, True, True]


def test_validate_reports_the_first_broken_rule():
    tensor = Tensor().set_is_virtual(True).set_is_pass_by_value(True).set_stride([1])
    tensor.set_alignment(0).set_ragged_offset_multiplier(0)
    for words, code, mend in [
        ("no data type", "ATTRIBUTE_NOT_SET", lambda: tensor.set_data_type(DataType.FLOAT)),
        ("virtual", "INVALID_VALUE", lambda: tensor.set_output(True)),
        ("but strides", "INVALID_VALUE", lambda: tensor.set_stride([])),
        ("no dims", "ATTRIBUTE_NOT_SET", lambda: tensor.set_dim([0]).set_stride([1])),
        ("positive dims", "INVALID_VALUE", lambda: tensor.set_dim([1])),
        (" alignment must be >= 1", "INVALID_VALUE", lambda: tensor.set_alignment(1)),
        (" multiplier must be >= 1", "INVALID_VALUE", lambda: tensor.set_ragged_offset_multiplier(2)),
        (" requires a ragged offset", "INVALID_VALUE", lambda: tensor.set_ragged_offset(vector())),
    ]:
        error = tensor.validate()
        assert words in error.get_message() and error.get_code() is ErrorCode[code]
        mend()
    assert tensor.validate() == dnn.Error()


@pytest.mark.parametrize(
    ("setter", "value"),
    [
        ("dim", 3),
        ("dim", [1.5]),
        ("stride", "12"),
        ("name", None),
        ("data_type", 1),
        ("ragged_offset", 0),
        ("uid", 2**63),
    ],
)
def test_setters_name_themselves_when_they_refuse(setter, value):
    with pytest.raises((TypeError, ValueError), match=rf"Tensor\.set_{setter}: "):
        getattr(Tensor(), f"set_{setter}")(value)


def test_tensor_like():
    made = Graph.tensor_like(np.zeros((4, 6), np.float16)[:, ::2], "x")
    assert (made.get_dim(), made.get_stride(), made.get_data_type()) == ([4, 3], [6, 2], DataType.HALF)
    assert made.get_is_runtime_pass_by_value() and made.get_name() == "x"
    twin = Graph.tensor_like(made.set_uid(3).set_alignment(4))
    assert (twin.get_stride(), twin.get_alignment(), twin.get_name(), twin.has_uid()) == ([6, 2], 4, "", False)
    with pytest.raises(ValueError, match="unsupported DLPack dtype"):
        Graph.tensor_like(np.zeros(2, np.uint16))
    with pytest.raises(TypeError, match="__dlpack__"):
        Graph.tensor_like([1.0])
