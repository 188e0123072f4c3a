import numpy as np
import pytest

from hip import check, hip, hipfft
from tests.support.operands import PRECISIONS, assert_close, random
from tests.support.queues import captured

Result = hipfft.hipfftResult
KINDS = ["C2C", "Z2Z", "R2C", "D2Z", "C2R", "Z2D"]
FORWARD, BACKWARD = hipfft.HIPFFT_FORWARD, hipfft.HIPFFT_BACKWARD


def problem(rng, kind, lengths, batch, direction=FORWARD):
    """The input and the output, each with the batch as its first axis."""
    source, target = (PRECISIONS[letter.replace("R", "S")] for letter in kind[::2])
    axes = range(1, len(lengths) + 1)
    if kind in ("C2R", "Z2D"):
        signal = random(rng, (batch, *lengths), target)
        return np.fft.rfftn(signal, axes=axes, norm="forward").astype(source), signal
    signal = random(rng, (batch, *lengths), source)
    if kind in ("R2C", "D2Z"):
        return signal, np.fft.rfftn(signal, axes=axes).astype(target)
    spectrum = np.fft.fftn(signal, axes=axes) if direction == FORWARD else np.fft.fftn(signal.conj(), axes=axes).conj()
    return signal, spectrum.astype(target)


def execute(kind, plan, source, target, direction=FORWARD):
    check(getattr(hipfft, f"hipfftExec{kind}")(plan, source, target, *[direction] * (kind[0] == kind[2])))
    check(hip.hipDeviceSynchronize())
    check(hipfft.hipfftDestroy(plan))


def simple_plan(kind, lengths, in_two_steps):
    """Of a batch of 3 in one dimension, and of one transform in more."""
    shape, arguments = f"{len(lengths)}d", (*lengths, hipfft.hipfftType[f"HIPFFT_{kind}"], *[3] * (len(lengths) == 1))
    if not in_two_steps:
        return check(getattr(hipfft, f"hipfftPlan{shape}")(*arguments))
    plan = check(hipfft.hipfftCreate())
    assert check(getattr(hipfft, f"hipfftEstimate{shape}")(*arguments)) >= 0
    assert check(getattr(hipfft, f"hipfftGetSize{shape}")(plan, *arguments)) >= 0
    assert check(getattr(hipfft, f"hipfftMakePlan{shape}")(plan, *arguments)) == check(hipfft.hipfftGetSize(plan))
    return plan


@pytest.mark.device_results
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("lengths", [(16,), (15,), (6, 9), (4, 5, 6)], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_basic_layout(upload, rng, kind, lengths, in_place):
    direction = BACKWARD if len(lengths) == 2 else FORWARD
    given, expected = problem(rng, kind, lengths, 3 if len(lengths) == 1 else 1, direction)
    if in_place and given.dtype.kind == "f":
        given = np.pad(given, [(0, 0)] * len(lengths) + [(0, 2 - lengths[-1] % 2)])
    source = upload(given, "C")
    target = source if in_place else upload(np.zeros_like(expected), "C")
    execute(kind, simple_plan(kind, lengths, in_two_steps=in_place), source, target, direction)
    assert_close(target.get().view(expected.dtype)[..., : expected.shape[-1]], expected)


def embedded(rng, values):
    """`values` spread over noise: the storage, a function that finds them in it, and the layout's three arguments."""
    batch, *lengths = values.shape
    room, stride = [length + int(rng.integers(3)) for length in lengths], int(rng.integers(1, 4))
    size = int(np.prod(room)) * stride
    storage = random(rng, (batch, size + 2 + size % 2), values.dtype)

    def inside(array):
        return array[:, :size:stride].reshape(batch, *room)[(..., *map(slice, lengths))]

    inside(storage)[...] = values
    return storage, inside, (room, stride, storage.shape[1])


@pytest.mark.device_results
@pytest.mark.parametrize("how", ["PlanMany", "MakePlanMany", "MakePlanMany64"])
@pytest.mark.parametrize("lengths", [(10,), (4, 7), (3, 4, 6)], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_advanced_layout(upload, rng, kind, lengths, how):
    given, expected = problem(rng, kind, lengths, batch=2)
    (source, _, source_layout), (target, inside, target_layout) = embedded(rng, given), embedded(rng, 0 * expected)
    arguments = len(lengths), list(lengths), *source_layout, *target_layout, hipfft.hipfftType[f"HIPFFT_{kind}"], 2
    if how == "PlanMany":
        assert check(hipfft.hipfftEstimateMany(*arguments)) >= 0
        plan = check(hipfft.hipfftPlanMany(*arguments))
    else:
        plan = check(hipfft.hipfftCreate())
        assert check(getattr(hipfft, "hipfft" + how.replace("MakePlan", "GetSize"))(plan, *arguments)) >= 0
        check(getattr(hipfft, f"hipfft{how}")(plan, *arguments))
    output = upload(target, "C")
    execute(kind, plan, upload(source, "C"), output)
    assert_close(inside(output.get()), expected)


@pytest.mark.device_results
def test_without_embeddings_the_strides_are_ignored(upload, rng):
    given, expected = problem(rng, "Z2Z", (4, 6), batch=2)
    plan, data = (
        check(hipfft.hipfftPlanMany(2, [4, 6], None, 5, 1, None, 5, 1, hipfft.HIPFFT_Z2Z, 2)),
        upload(given, "C"),
    )
    execute("Z2Z", plan, data, data)
    assert_close(data.get(), expected)


@pytest.mark.device_results
def test_a_work_area_of_the_callers(upload, rng):
    given, expected = problem(rng, "Z2Z", (101,), batch=1)
    plan, data = check(hipfft.hipfftCreate()), upload(given)
    check(hipfft.hipfftSetAutoAllocation(plan, 0))
    size = check(hipfft.hipfftMakePlan1d(plan, 101, hipfft.HIPFFT_Z2Z, 1))
    check(hipfft.hipfftSetWorkArea(plan, upload(np.zeros(size + 1, np.uint8))))
    execute("Z2Z", plan, data, data)
    assert_close(data.get(), expected)


@pytest.mark.device_results
def test_a_graph_repeats_the_transform(upload, rng, stream):
    signal = random(rng, 8, np.complex128)
    plan, data = check(hipfft.hipfftPlan1d(8, hipfft.HIPFFT_Z2Z, 1)), upload(signal)
    check(hipfft.hipfftSetStream(plan, stream))
    with captured(stream, launches=4):
        check(hipfft.hipfftExecZ2Z(plan, data, data, FORWARD))
    check(hipfft.hipfftDestroy(plan))
    assert_close(data.get(), 8**2 * signal)


def test_a_negative_length_is_refused():
    assert hipfft.hipfftPlan1d(-4, hipfft.HIPFFT_C2C, 1)[0] == Result.HIPFFT_INVALID_SIZE


def test_the_version_begins_with_its_major_part():
    major = check(hipfft.hipfftGetProperty(hipfft.HIPFFT_MAJOR_VERSION))
    assert str(check(hipfft.hipfftGetVersion())).startswith(str(major))
