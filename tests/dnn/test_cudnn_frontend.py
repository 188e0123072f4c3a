"""The parts of cuDNN's frontend around `pygraph`'s operations: its names, decorators, wrapper, notes and cache."""

import functools
from pathlib import Path

import numpy as np
import pytest

from hip import dnn
from hip.dnn import plans
from hip_python_as_cuda import cudnn
from tests.dnn.harness import KERNELS
from tests.dnn.program import FLOAT, Program

NAMES = [each.split() for each in Path(__file__).with_name("cudnn_names.txt").read_text().split("\n\n")[1:]]
NotSupported = cudnn.cudnnGraphNotSupportedError
TYPES = {"io_data_type": FLOAT, "intermediate_data_type": FLOAT, "compute_data_type": FLOAT}
A, B = np.arange(-3, 3, dtype="f4").reshape(2, 3), np.arange(12, dtype="f4").reshape(3, 4)


def negation(width=3, **options):
    program = Program(**options)
    x, program.values = program.input(2, width)
    program.y = program.graph.neg(x).set_output(True)
    return program


def planned():
    graph = negation().graph
    graph.build_operation_graph()
    graph.create_execution_plans([cudnn.heur_mode.B, cudnn.heur_mode.OPENSOURCE])
    return graph


@pytest.mark.parametrize("names", NAMES, ids=lambda names: names[0])
def test_every_public_name_exists(names):
    owner = functools.reduce(getattr, names[0].split(".")[1:], cudnn)
    owner = owner() if owner is cudnn.knob else owner
    assert [name for name in names[1:] if not hasattr(owner, name)] == []


@pytest.mark.parametrize(
    ("words", "use"),
    {
        "sdpa_fp8: .*8-bit": lambda g: g.sdpa_fp8(q=None),
        "moe_grouped_matmul: ": lambda g: cudnn.experimental.ops.moe_grouped_matmul(),
        "block_scale_quantize: ": lambda g: g.block_scale_quantize(None, 32),
        "populate_cuda_graph: .*capture": lambda g: g.populate_cuda_graph(0, {}, 0, 0),
        "GemmAmaxSm100 .*Blackwell": lambda g: cudnn.GemmAmaxSm100,
        "is_override_shape_enabled": lambda g: cudnn.pygraph(is_override_shape_enabled=True),
        "execute: .*overridden": lambda g: g.execute({}, 0, None, [1], [[2]], [[1]]),
        "reordered as F16x16": lambda g: (
            g.neg(g.tensor([1], [1], reordering_type=cudnn.tensor_reordering.F16x16)),
            g.build(),
        ),
        "vectorised": lambda g: (g.neg(g.tensor([1], [1]).set_vector_count_and_dimension(4, 1)), g.build()),
    }.items(),
)
def test_what_cannot_be_done_says_why(words, use):
    with pytest.raises(NotSupported, match=words):
        use(Program().graph)


def test_the_keywords_that_only_guide_cudnn_are_accepted():
    device = cudnn.create_device_properties(cudnn.create_device_properties(0).serialize())
    program = negation(sm_count=8, sm_version=90, device_property=device, is_dynamic_shape_enabled=True)
    program.run({program.y: -program.values})


def test_data_type_conversions():
    assert cudnn.datatypes._library_type(np.float16) is cudnn.data_type.HALF
    assert cudnn.datatypes._torch_to_cudnn_data_type("torch.bfloat16") is cudnn.data_type.BFLOAT16
    assert cudnn.datatypes._torch_to_cudnn_data_type(FLOAT) is None


def test_jit_builds_once_and_the_cache_drops_its_oldest_graph():
    @cudnn.jit(heur_modes=cudnn.heur_mode.A)
    @cudnn.graph_cache(key_fn=lambda width: width, maxsize=2)
    def rectifier(width):
        with cudnn.graph(None) as (graph, tensors):
            tensors.append(graph.tensor([width], [1]))
            tensors.append(graph.relu(tensors[0]).set_output(True))
        return graph, tensors

    (graph, (x, y)), result = rectifier(2), np.zeros(2, "f2")
    graph.execute({x: np.float16([-1, 3]), y: result}, np.empty(graph.get_workspace_size(), "u1"))
    assert result.tolist() == [0, 3] and rectifier(width=2)[0] is graph
    assert rectifier(3)[0] is not rectifier(4)[0] and rectifier(2)[0] is not graph


def test_equal_graphs_have_one_key_and_asking_for_it_changes_nothing():
    first, second, wider = negation(), negation(), negation(4)
    second.graph.build()
    assert first.graph.key() == second.graph.key() != wider.graph.key()
    assert not first.y.has_uid()


def test_a_kernel_cache_spares_building_an_equal_graph_again(monkeypatch):
    builds, build = [], plans.Lowered.build
    monkeypatch.setattr(plans.Lowered, "build", lambda *given: builds.append(build(*given)))
    cache, restored = cudnn.create_kernel_cache(), cudnn.create_kernel_cache()
    for width, count in [(3, 1), (3, 1), (4, 2)]:
        (program := negation(width, kernel_cache=cache)).run({program.y: -program.values})
        assert len(builds) == count
    restored.deserialize(cache.serialize())
    builds.clear()
    (program := negation(4, kernel_cache=restored)).run({program.y: -program.values})
    assert not builds
    with pytest.raises(ValueError, match="deserialize: the text is not"):
        restored.deserialize("[]")


def test_plans_are_chosen_by_their_notes():
    compiled, strict = cudnn.behavior_note.RUNTIME_COMPILATION, cudnn.numerical_note.STRICT_NAN_PROP
    graph = planned().select_behavior_notes([compiled]).select_numeric_notes([strict])
    graph.deselect_numeric_notes([cudnn.numerical_note.NONDETERMINISTIC]).build_plans()
    assert graph.get_behavior_notes() == graph.get_behavior_notes_for_plan_at_index(1) == [compiled]
    assert graph.get_numerical_notes_for_plan_at_index(1) == [strict]
    with pytest.raises(NotSupported, match="deselected"):
        planned().deselect_behavior_notes([compiled]).build_plan_at_index(1)
    with pytest.raises(NotSupported, match="deselected"):
        planned().select_numeric_notes([cudnn.numerical_note.FFT]).check_support()
    with pytest.raises(TypeError, match="select_numeric_notes: notes must be a numerical_note"):
        graph.select_numeric_notes([compiled])


def test_a_plan_for_a_chosen_engine():
    (graph := negation().graph).build_operation_graph()
    (knob,) = graph.get_knobs_for_engine(1)
    assert graph.get_engine_count() == 2
    for value in range(knob.min_value, knob.max_value + 1, knob.stride):
        graph.create_execution_plan(1, {knob.type: value})
    with pytest.raises(NotSupported, match="knobs can only"):
        graph.create_execution_plan(1, {cudnn.knob_type.TILE_M: 64})
    assert (graph.get_execution_plan_count(), graph.get_plan_name_at_index(0)) == (1, KERNELS)
    with pytest.raises(ValueError, match="engine_id is 2"):
        graph.create_execution_plan(2, {})


def test_pointwise_results_keep_their_input_s_gaps_so_that_slices_can_be_updated_in_place():
    whole, graph = np.arange(12, dtype="f4").reshape(2, 6), Program().graph
    left, right, expected = whole[:, :2], whole[:, 2:4], whole.copy()
    x, y = graph.tensor_like(left), graph.tensor_like(right)
    total, difference = (graph.neg(each).set_output(True) for each in (graph.add(x, y), graph.sub(x, y)))
    expected[:, :2], expected[:, 2:4] = -(left + right), right - left
    graph.build()
    graph.execute({x: left, y: right, total: left, difference: right}, dnn.DeviceBuffer(graph.get_workspace_size()))
    assert (whole == expected).all()


def product(**options):
    with cudnn.Graph(**TYPES, **options) as graph:
        y = graph.relu(graph.matmul(A, B=B, name="mm")).set_output(True).set_name("y")
    return graph, y


def test_the_wrapper_is_called_with_arrays_in_a_chosen_order():
    graph, y = product(inputs=["mm::B", "mm::0"], outputs=["relu.0::OUT_0"], handle="auto")
    assert (graph(B, -A) == np.maximum(-A @ B, 0)).all()
    for outputs in (["y"], [y], [y.get_uid()]):
        graph.set_io_tuples([A, B], outputs)
        assert (graph(A, B, handle=cudnn.create_handle()) == np.maximum(A @ B, 0)).all()


def test_the_wrapper_takes_numpy_scalars_as_numbers():
    with cudnn.Graph(**TYPES, inputs=[A], outputs=["y"]) as graph:
        leaky = graph.leaky_relu(A, negative_slope=np.float32(0.5))
        turned = graph.transpose(leaky, permutation=list(np.arange(A.ndim)[::-1]))
        turned.set_output(True).set_name("y")
    assert (graph(A) == np.maximum(A, A / 2).T).all()


def test_the_wrapper_adds_missing_results_to_a_dict():
    graph, _ = product(workspace_alloc=False)
    workspace, result = dnn.DeviceBuffer(graph.get_workspace_size()), np.zeros((2, 4), "f4")
    graph({"mm::0": A, "mm::B": B, "y": result}, workspace=workspace)
    assert (graph({"mm::0": A, "mm::B": B}, workspace=workspace)["relu.0::OUT_0"] == result).all()
    assert (result == np.maximum(A @ B, 0)).all()


def test_the_wrapper_has_cudnn_s_names_for_results():
    scale, epsilon = np.ones((1, 3), "f4"), np.zeros((1, 1), "f4")
    with cudnn.Graph(**TYPES, inputs=[A, scale, epsilon], outputs=["n::INV_VARIANCE", "n::Y"]) as graph:
        for each in graph.rmsnorm(cudnn.norm_forward_phase.TRAINING, A, scale, epsilon=epsilon, name="n"):
            each.set_output(True)
    inverse, y = graph(A, scale, epsilon)
    np.testing.assert_allclose(inverse, (A**2).mean(1, keepdims=True) ** -0.5, 1e-5)
    np.testing.assert_allclose(y, A * inverse, 1e-5)


@pytest.mark.parametrize(
    ("words", "use"),
    {
        "call set_io_tuples first": lambda g: g(A, B),
        "mm::B is neither": lambda g: g.set_io_tuples([A], ["y"]),
        "mm::0 is listed twice": lambda g: g.set_io_tuples([A, "mm::0"], ["y"]),
        "'mm::C' is not a tensor": lambda g: g.set_io_tuples([A, B], ["mm::C"]),
        "has 2 inputs, and was given 1": lambda g: (g.set_io_tuples([A, B], ["y"]), g(A)),
        "lacks the inputs .*mm::B": lambda g: g({"mm::0": A}),
        "needs workspace": lambda g: g({"mm::0": A, "mm::B": B}),
        "already built": lambda g: g.neg(A),
        "use pygraph to call build": lambda g: g.build(),
    }.items(),
)
def test_the_wrapper_explains_misuse(words, use):
    with pytest.raises((ValueError, RuntimeError), match=words):
        use(product(workspace_alloc=False)[0])
