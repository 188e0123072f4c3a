"""Variant packs, plans, handles and streams."""

import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hip import check, dnn, hip
from hip.dnn import DataType, ErrorCode, Tensor
from tests.dnn.harness import KERNELS, download, float_graph, pointwise, upload

VALUES = np.arange(12, dtype=np.float32).reshape(3, 4)


class Negation:
    def __init__(self, handle, x=None):
        self.handle, self.graph, self.x = (
            handle,
            float_graph(),
            (x or Tensor.create([3, 4], DataType.FLOAT)).set_name("x"),
        )
        self.middle = pointwise(self.graph, "IDENTITY", self.x)
        self.y = pointwise(self.graph, "NEG", self.middle).set_output(True).set_name("y")
        self.graph.build(handle).check()
        self.source, self.result = upload(VALUES), upload(np.zeros_like(VALUES))
        self.workspace = dnn.DeviceBuffer(self.graph.get_workspace_size())

    def execute(self, pack=(), handle=None):
        pack = {self.x: self.source, self.y: self.result, **dict(pack)}
        return self.graph.execute(handle or self.handle, pack, self.workspace)

    def is_done(self):
        return np.array_equal(download(self.result), -VALUES.ravel())


@pytest.fixture
def negation(handle):
    return Negation(handle)


@pytest.fixture
def device_array():
    array = check(hip.hipMalloc(VALUES.nbytes))
    check(hip.hipMemcpy(array, VALUES, VALUES.nbytes, hip.hipMemcpyKind.hipMemcpyHostToDevice))
    yield array
    check(hip.hipFree(array))


@pytest.fixture
def stream():
    yield (made := check(hip.hipStreamCreateWithFlags(hip.hipStreamNonBlocking)))
    check(hip.hipStreamDestroy(made))


def only(source, *names):
    return type("Foreign", (), {name: property(lambda _, name=name: getattr(source, name)) for name in names})()


@pytest.mark.parametrize(
    "form",
    [
        int,
        lambda array: array,
        lambda array: np.uint64(int(array)),
        lambda array: array.configure(shape=(3, 4), typestr="float32"),
        lambda array: only(array, "__dlpack__", "__dlpack_device__"),
        lambda array: only(array, "__cuda_array_interface__"),
        lambda array: type("Foreign", (), {"data_ptr": lambda _: int(array)})(),
        lambda _: VALUES,
    ],
)
def test_each_form_of_memory(negation, device_array, form):
    pack = {np.int64(negation.x.get_uid()): form(device_array), negation.y.get_uid(): negation.result}
    negation.graph.execute(negation.handle, pack, negation.workspace.ptr()).check()
    assert negation.is_done()


def test_host_arrays_with_gaps_are_read_and_written_in_place(handle):
    source, target = np.repeat(VALUES, 2, 1)[:, ::2], np.full((3, 8), 7, np.float32)
    x = (graph := float_graph()).tensor_like(source)
    y = pointwise(graph, "NEG", x).set_output(True).set_stride([8, 2])
    graph.build(handle).check()
    graph.execute(handle, {x: source, y: target[:, ::2]}, np.empty(graph.get_workspace_size(), np.uint8)).check()
    assert (target[:, ::2] == -VALUES).all() and (target[:, 1::2] == 7).all()


@pytest.mark.parametrize(
    ("words", "pack"),
    [
        ("no memory for tensor 'x'", lambda n: {n.x: 0}),
        ("tensor 'y' (UID 3) needs 48 bytes, and its buffer has 44", lambda n: {n.y: dnn.DeviceBuffer(44)}),
        ("needs 48 bytes, and its buffer has 32", lambda n: {n.x: VALUES[:2]}),
        ("needs 48 bytes, and its allocation has 32", lambda n: {n.x: n.source.ptr() + 16}),
        ("not to memory that the device can use", lambda n: {n.x: VALUES.ctypes.data}),
        ("is FLOAT, and its array is DOUBLE", lambda n: {n.x: VALUES.astype(float)}),
        ("(dim, stride) pairs", lambda n: {n.x: np.asfortranarray(VALUES)}),
        ("(dim, stride) pairs", lambda n: {n.x: np.zeros(24, np.float32)[::2]}),
        ("its array is read-only", lambda n: {n.y: np.frombuffer(bytes(48), np.float32)}),
        ("is virtual", lambda n: {n.middle: n.source}),
        ("is given twice", lambda n: {n.x.get_uid(): n.result}),
    ],
)
def test_a_bad_pack_is_refused_before_anything_is_written(negation, words, pack):
    error = negation.execute(pack(negation))
    assert error.get_code() is ErrorCode.INVALID_VARIANT_PACK and words in error.get_message(), error
    assert not download(negation.result).any()


def test_a_missing_entry_and_values_of_the_wrong_type(negation):
    assert "no memory for tensor 'y'" in negation.graph.execute(negation.handle, {negation.x: negation.source}).err_msg
    for value in (True, "0x10", 1.5, None):
        with pytest.raises(TypeError, match="execute: a value of variant_pack must be"):
            negation.execute({negation.x: value})
    with pytest.raises(ValueError, match="has no uid"):
        negation.execute({Tensor(): negation.source})


def test_a_pointer_must_have_its_tensor_s_alignment(handle):
    shifted = upload(np.append(np.float32(0), VALUES))
    strict, lenient = Negation(handle), Negation(handle, Tensor.create([3, 4], DataType.FLOAT).set_alignment(4))
    assert "not aligned to 16 bytes" in strict.execute({strict.x: shifted.ptr() + 4}).get_message()
    assert lenient.execute({lenient.x: shifted.ptr() + 4}).is_good() and lenient.is_done()


def test_choosing_among_plans(negation):
    graph, handle, pack = negation.graph, negation.handle, {negation.x: negation.source, negation.y: negation.result}
    assert [graph.get_plan_name_at_index(i) for i in range(graph.get_execution_plan_count())][1:] == [KERNELS]
    best, kernels = graph.get_ranked_engine_ids([dnn.HeuristicMode.A])
    assert graph.get_execution_plan_engine_id() == best and handle.get_engine_info(kernels).engine_name == KERNELS
    assert dnn.BehaviorNote.RUNTIME_COMPILATION in graph.get_behavior_notes_for_engine(kernels)
    assert "not built" in graph.execute_plan_at_index(handle, pack, 0, 1).get_message()
    assert "plan_index is 2" in graph.build_plan_at_index(2).get_message()
    graph.build_plans(dnn.BuildPlanPolicy.ALL).check()
    needed = graph.get_workspace_size_plan_at_index(1)
    short = dnn.DeviceBuffer(needed - 1)
    for workspace in (None, short, short.ptr()):
        assert f"workspace needs {needed} bytes" in graph.execute_plan_at_index(handle, pack, workspace, 1).err_msg
    graph.execute_plan_at_index(handle, pack, dnn.DeviceBuffer(needed), 1).check()
    assert negation.is_done()
    graph.deselect_engines([best]).build_plans().check()
    assert graph.get_plan_name() == KERNELS
    assert "over the limit" in graph.deselect_workspace_greater_than(0).build_plans().get_message()
    assert graph.deselect_engines([KERNELS]).check_support().get_code() is ErrorCode.GRAPH_NOT_SUPPORTED
    assert graph.create_execution_plan_ext(99).is_bad()


def test_execution_waits_its_turn_on_the_handle_s_stream(negation, stream):
    negation.execute().check()  # loads the kernels, which may wait for the device
    check(hip.hipDeviceSynchronize())
    negation.result.zeros()
    handle, gate = dnn.Handle(stream), threading.Event()
    check(hip.hipLaunchHostFunc(stream, lambda _: gate.wait(20), None))
    try:
        negation.execute(handle=handle).check()
        assert handle.get_stream() == int(stream) and not negation.is_done()
    finally:
        gate.set()
    check(hip.hipStreamSynchronize(stream))
    assert negation.is_done()


def test_an_execution_can_be_captured(negation, stream):
    check(hip.hipStreamBeginCapture(stream, hip.hipStreamCaptureMode.hipStreamCaptureModeRelaxed))
    negation.execute(handle=dnn.Handle(stream)).check()
    captured = check(hip.hipStreamEndCapture(stream))
    assert not negation.is_done()
    launchable = check(hip.hipGraphInstantiateWithFlags(captured, 0))
    check(hip.hipGraphLaunch(launchable, stream))
    check(hip.hipStreamSynchronize(stream))
    assert negation.is_done()
    check(hip.hipGraphExecDestroy(launchable))
    check(hip.hipGraphDestroy(captured))


def test_threads_share_a_graph(negation):
    def negate(factor):
        source, result, workspace = upload(VALUES * factor), upload(VALUES), dnn.DeviceBuffer(negation.workspace.size())
        negation.graph.execute(dnn.Handle(), {negation.x: source, negation.y: result}, workspace).check()
        return download(result)[1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(negate, range(32))) == [-factor for factor in range(32)]


def test_a_destroyed_handle_is_refused(negation):
    dnn.destroy_handle(handle := dnn.create_handle())
    dnn.destroy_handle(handle)
    for use in (
        handle.get,
        handle.get_stream,
        lambda: dnn.set_stream(handle, 0),
        lambda: negation.execute(handle=handle),
    ):
        with pytest.raises(RuntimeError, match="destroyed"):
            use()


def test_device_buffer():
    buffer = dnn.DeviceBuffer(8)
    buffer.copy_from_host(ctypes.c_int64(-1))
    with pytest.raises(RuntimeError, match="data has 4 bytes, and the buffer's size is 8"):
        buffer.copy_from_host(bytes(4))
    assert buffer.copy_to_host() == b"\xff" * 8
    buffer.zeros()
    assert (buffer.copy_to_host(), dnn.DeviceBuffer(0).copy_to_host()) == (bytes(8), b"")
    assert dnn.hip_get_device_count() >= 1


def test_tensors_by_name_and_the_check_of_their_uids():
    x = Tensor.create([2], DataType.FLOAT).set_name("x").set_uid(5)
    y = pointwise(graph := float_graph(), "NEG", x).set_name("y")
    assert (graph.getTensorsByName(), graph.getTensorsByUid()) == ({"x": x, "y": y}, {5: x})
    error = graph.checkTensorUidsSet()
    assert error.get_code() is ErrorCode.ATTRIBUTE_NOT_SET and error.get_message().endswith("no UID: y")
    y.set_uid(6)
    assert graph.checkTensorUidsSet().is_good()


def test_a_compiled_plan_keeps_its_engine_and_its_checks(negation):
    negation.graph.build_plan_at_index(1).check()
    data, negation.workspace = negation.graph.to_compiled_plan_binary(), dnn.DeviceBuffer(1 << 12)
    negation.graph = graph = dnn.Graph()
    graph.from_compiled_plan_binary(negation.handle, data).check()
    assert "holds no compiled plan" in graph.from_compiled_plan_binary(negation.handle, graph.to_binary()).get_message()
    assert "truncated" in graph.from_compiled_plan_binary(negation.handle, data[:-1]).get_message()
    assert "needs 48 bytes" in negation.execute({negation.y: dnn.DeviceBuffer(4)}).get_message()
    negation.execute().check()
    assert graph.get_plan_name() == KERNELS and negation.is_done()


@pytest.mark.parametrize("plan", [0, 1])
def test_a_repeated_execution_reads_its_runtime_scalar_again(handle, plan):
    x, factor = Tensor.create([3, 4], DataType.FLOAT), dnn.Graph.tensor_scalar(2.0, dnn.ScalarType.RUNTIME_PARAM)
    y = pointwise(graph := float_graph(), "MUL", x, factor).set_output(True)
    graph.build(handle).check()
    graph.build_plan_at_index(plan).check()
    pack, workspace = {x: upload(VALUES), y: upload(VALUES)}, dnn.DeviceBuffer(graph.get_workspace_size())
    graph.execute(handle, pack, workspace).check()
    assert (download(pack[y]) == 2 * VALUES.ravel()).all()
    given = ctypes.c_float()
    for given.value in (3, 0.0, -0.0):
        graph.execute(handle, {**pack, factor: ctypes.addressof(given)}, workspace).check()
        assert download(pack[y]).tobytes() == (VALUES * np.float32(given.value)).tobytes()
