"""Freed memory, arrays of other types, copies of owners, and exceptions from the user's code."""

import copy
import gc
import pickle

import numpy as np
import pytest

from hip import check, dnn, hip
from hip.dnn import DataType, ErrorCode, Tensor
from hip_python_as_cuda import cudnn
from tests.dnn.harness import download, float_graph, pointwise, upload
from tests.dnn.test_execution import VALUES, Negation, only

COPIES = pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])


@pytest.fixture
def negation(handle):
    return Negation(handle)


@pytest.mark.parametrize("role", ["x", "y", "workspace"])
@pytest.mark.parametrize("form", [lambda array: array, lambda array: array[:]], ids=["whole", "view"])
def test_a_freed_array_is_refused_even_after_a_good_execution(negation, role, form):
    size = max(VALUES.nbytes, negation.workspace.size())
    given = {"x": negation.source, "y": negation.result, "workspace": negation.workspace}
    given[role] = form(array := check(hip.hipMalloc(size)))

    def execute():
        return negation.graph.execute(
            negation.handle, {negation.x: given["x"], negation.y: given["y"]}, given["workspace"]
        )

    execute().check()
    check(hip.hipFree(array))
    successor = upload(np.full(size, 5, np.uint8))
    error = execute()
    assert error.get_code() is ErrorCode.INVALID_VARIANT_PACK and "freed" in error.get_message()
    assert (download(successor, np.uint8) == 5).all()


def test_a_freed_address_is_refused_even_after_a_good_execution(negation):
    array = check(hip.hipMalloc(1 << 24))
    negation.execute({negation.y: int(array)}).check()
    check(hip.hipFree(array))
    assert "not to memory that the device can use" in negation.execute({negation.y: int(array)}).get_message()


@pytest.mark.parametrize("dtype", ["u2", "i2", "u4", "i4", "u8", "f2", "f8", "c8", "?"])
@pytest.mark.parametrize("role", ["x", "y"])
def test_an_array_of_another_type_is_refused(negation, role, dtype):
    on_device = check(hip.hipMalloc(48 * np.dtype(dtype).itemsize)).configure(shape=(48,), typestr=np.dtype(dtype).str)
    for array in (np.ones(48, dtype), on_device, only(on_device, "__cuda_array_interface__")):
        assert "is FLOAT, and its array is" in negation.execute({getattr(negation, role): array}).get_message()
    check(hip.hipFree(on_device))


def test_a_big_endian_array_is_refused(negation):
    array = check(hip.hipMalloc(48)).configure(shape=(3, 4), typestr=">f4")
    assert "its array is >f4" in negation.execute({negation.x: array}).get_message()
    check(hip.hipFree(array))


@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_bytes_are_storage_for_any_type(negation, dtype):
    negation.execute({negation.x: VALUES.view(dtype)}).check()
    assert negation.is_done()


def test_sixteen_bit_integers_are_storage_for_bfloat16(handle):
    x, one = Tensor.create([1], DataType.BFLOAT16), np.uint16([0x3F80])
    y = pointwise(graph := float_graph(), "NEG", x).set_output(True)
    graph.build(handle).check()
    graph.execute(
        handle, {x: one, y: (result := np.zeros(1, "f4"))}, dnn.DeviceBuffer(graph.get_workspace_size())
    ).check()
    assert result == -1


def two_results(handle, strides):
    x = Tensor.create([4, 3], DataType.FLOAT)
    graph = float_graph()
    results = [pointwise(graph, mode, x).set_output(True).set_stride(strides) for mode in ("ABS", "NEG")]
    graph.build(handle).check()
    workspace = dnn.DeviceBuffer(graph.get_workspace_size())
    source = -VALUES.reshape(4, 3) - 1
    return lambda *arrays: graph.execute(handle, {x: source, **dict(zip(results, arrays, strict=True))}, workspace)


@pytest.mark.parametrize("axis", [1, 2])
@pytest.mark.parametrize("places", [(0, 1), (2, 0)])
def test_results_that_share_no_element_may_lie_in_one_host_array(handle, axis, places):
    packed = np.full((4, 3, 3), 99, "f4")
    parts = np.moveaxis(packed, axis, 0)
    two_results(handle, [9, 1] if axis == 1 else [9, 3])(*(parts[each] for each in places)).check()
    assert all((parts[each] == VALUES.reshape(4, 3) + 1).all() for each in places)
    assert (parts[3 - sum(places)] == 99).all()


def test_results_that_share_an_element_are_refused(handle):
    packed = np.zeros((4, 5), "f4")
    assert "overlap" in two_results(handle, [5, 1])(packed[:, :3], packed[:, 2:]).get_message()
    assert not packed.any()


@COPIES
def test_a_copy_of_a_buffer_has_its_own_memory(duplicate):
    twin = duplicate(original := upload(VALUES))
    assert twin.ptr() != original.ptr()
    original.zeros()
    del original
    gc.collect()
    assert (download(twin) == VALUES.ravel()).all()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_of_a_handle_and_of_a_built_graph_outlive_the_originals(duplicate):
    negation = Negation(dnn.Handle())
    negation.graph, negation.handle = duplicate(negation.graph), duplicate(negation.handle)
    gc.collect()
    negation.execute().check()
    assert negation.is_done()


def test_no_address_is_pickled(negation):
    with pytest.raises(TypeError, match="cannot pickle a Handle"):
        pickle.dumps(negation.handle)
    negation.graph = pickle.loads(pickle.dumps(negation.graph))
    assert "call build_operation_graph first" in negation.execute().get_message()
    negation.graph.build(negation.handle).check()
    negation.execute().check()
    assert negation.is_done()


@COPIES
def test_a_copy_of_a_pygraph_with_a_kernel_cache(duplicate):
    with cudnn.graph(None, io_data_type=np.float32) as (graph, _):
        graph.graph.cache = cudnn.create_kernel_cache()
        graph.neg(graph.tensor([3, 4], [4, 1], uid=1)).set_output(True).set_uid(2)
    graph.build()
    (graph := duplicate(graph)).build()
    graph.execute({1: VALUES, 2: (result := np.empty_like(VALUES))}, dnn.DeviceBuffer(graph.get_workspace_size()))
    assert (result == -VALUES).all()


@pytest.mark.parametrize("base", [TypeError, ValueError, BufferError, AttributeError, OverflowError, KeyError])
@pytest.mark.parametrize(
    ("method", "use"),
    [
        ("__index__", lambda n, bad: Tensor().set_dim([bad])),
        ("__index__", lambda n, bad: Tensor().set_value(bad, DataType.INT32)),
        ("__index__", lambda n, bad: dnn.DeviceBuffer(bad)),
        ("__index__", lambda n, bad: n.execute({n.x: bad})),
        ("__float__", lambda n, bad: Tensor().set_value(bad, DataType.FLOAT)),
        ("__float__", lambda n, bad: dnn.SdpaAttributes().set_attn_scale(bad)),
        ("__iter__", lambda n, bad: Tensor().set_dim(bad)),
        ("data_ptr", lambda n, bad: n.execute({n.x: bad})),
        ("__dlpack__", lambda n, bad: n.execute({n.x: bad})),
        ("__dlpack__", lambda n, bad: n.graph.tensor_like(bad)),
    ],
)
def test_an_exception_from_the_user_s_code_is_passed_on(negation, method, use, base):
    class Own(base):
        def __init__(self, first, second):
            super().__init__(first + second)

    def fail(*args, **kwargs):
        raise Own("my ", "words") from ZeroDivisionError()

    with pytest.raises(Own, match="my words") as caught:
        use(negation, type("Bad", (), {method: fail, "__dlpack_device__": lambda _: (1, 0)})())
    assert isinstance(caught.value.__cause__, ZeroDivisionError) and caught.traceback[-1].name == "fail"
