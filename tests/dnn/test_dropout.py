import numpy as np
import pytest

from hip import dnn
from hip.dnn import DataType
from hip_python_as_cuda import cudnn
from tests.dnn.harness import KERNELS, gradient, upload
from tests.dnn.program import Program
from tests.dnn.test_attention import SCALE, both_attributes, scores, visibility

DIMS = (2, 2, 3, 4)
VISIBLE = visibility("causal", 3, 4, [(3, 4)] * 2)


def split_mix(seed, place):
    bits = (seed + (place + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def test_the_reference_generator_gives_split_mix_64_s_published_numbers():
    assert [split_mix(1234567, place) for place in (0, 1)] == [6457827717110365317, 3203168211198807973]


def kept(seed, offset, probability):
    stream = split_mix(split_mix(seed, 0), offset)
    return np.reshape([split_mix(stream, place) / 2**64 >= probability for place in range(np.prod(DIMS))], DIMS)


def attend(q, k, v, factors):
    powers = np.exp(scores(q, k, 0, VISIBLE))
    return (powers / powers.sum(3, keepdims=True) * factors) @ v


def check(case, forward, backward, factors):
    (q, qs), (k, ks), (v, vs), (do, dos) = (case.input([2, 2, rows, 8]) for rows in (3, 4, 4, 3))
    o, stats = case.graph.sdpa(q, k, v, forward)
    case.expect(o, attend(qs, ks, vs, factors))
    for which, tensor in enumerate(case.graph.sdpa_backward(q, k, v, o, do, stats, backward)):
        case.expect(tensor, gradient(lambda *given: attend(*given, factors), [qs, ks, vs], which, dos))
    case.run()


@pytest.mark.parametrize("case", [("FLOAT", "any"), ("HALF", "packed"), ("FLOAT", "packed", KERNELS)], indirect=True)
def test_both_passes_drop_the_weights_that_the_seed_and_offset_choose(case):
    # A double cannot hold either number.
    seed, offset = dnn.Tensor().set_value(-(2**60) - 1), dnn.Tensor.create([1, 1, 1, 1], DataType.INT64)
    case.pack[offset] = upload(np.int64([2**55 + 1]))
    forward, backward = (each.set_dropout(0.25, seed, offset) for each in both_attributes("causal"))
    mask = kept(-(2**60) - 1, 2**55 + 1, 0.25)
    case.expect(dump := dnn.Tensor(), mask.astype(float))
    check(case, forward.set_rng_dump(dump), backward, mask / 0.75)


def test_a_given_mask_and_scale(case):
    mask, masks = case.given(case.random.integers(2, size=(1, 2, 3, 4)))
    check(case, *both_attributes("causal", dropout_mask=mask, dropout_scale=dnn.Tensor().set_value(2.0)), masks * 2)


def test_the_share_that_is_dropped_through_cudnn_s_names():
    graph = (program := Program()).graph
    (q, _), seed, offset = program.input(1, 1, 128, 8), program.given(np.int64([7])), program.given(np.int32([0]))
    dump = graph.tensor([1, 1, 128, 128], [128**2, 128**2, 128, 1])
    graph.sdpa(q, q, q, True, SCALE, dropout=(0.1, seed, offset), rng_dump=dump)
    (first,) = program.results({dump: dump.get_dim()})
    program.pack[offset][0] = 1
    (second,) = program.results({dump: dump.get_dim()})
    assert abs(first.mean() - 0.9) < 0.01 and abs((first * second).mean() - 0.81) < 0.01
    graph.sdpa(q, q, q, dropout=(1.0, seed, offset))
    with pytest.raises(cudnn.cudnnGraphNotSupportedError, match="below 1"):
        graph.build()
