import time

import numpy as np
import pytest
from scipy import stats

from hip import check, hip, hiprand
from tests.support.backend import ON_ROCM
from tests.support.queues import held

Status = hiprand.hiprandStatus
KINDS = ["DEFAULT", "XORWOW", "MRG32K3A", "MTGP32", "MT19937", "PHILOX4_32_10"]
DISTRIBUTIONS = {
    "Uniform": ((), stats.uniform()),
    "Normal": ((1.5, 2.0), stats.norm(1.5, 2.0)),
    "LogNormal": ((0.5, 0.25), stats.lognorm(0.25, scale=np.exp(0.5))),
}
COUNT = 20000
two_kinds = pytest.mark.parametrize("kind", ["DEFAULT", "PHILOX4_32_10"])


@pytest.fixture
def generator():
    made = []

    def create(kind="DEFAULT", seed=11, host=False):
        make = hiprand.hiprandCreateGeneratorHost if host else hiprand.hiprandCreateGenerator
        made.append(check(make(hiprand.hiprandRngType[f"HIPRAND_RNG_PSEUDO_{kind}"])))
        check(hiprand.hiprandSetPseudoRandomGeneratorSeed(made[-1], seed))
        return made[-1]

    yield create
    for each in made:
        check(hiprand.hiprandDestroyGenerator(each))


@pytest.fixture
def draw(upload):
    def numbers(generator, name="", dtype=np.uint32, *parameters, count=COUNT):
        output = upload(np.full(count + 1, 77, dtype))
        check(getattr(hiprand, f"hiprandGenerate{name}")(generator, output, count, *parameters))
        assert output.get()[-1] == 77
        return output.get()[:-1]

    return numbers


@pytest.mark.device_results
@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_decides_the_numbers(generator, draw, kind):
    first, again, other = generator(kind, 1), generator(kind, 1), generator(kind, 2)
    check(hiprand.hiprandGenerateSeeds(again))
    numbers = draw(first)
    assert stats.kstest(numbers / 2**32, "uniform").pvalue > 1e-4
    assert (numbers == draw(again)).all()
    assert (numbers != draw(other)).mean() > 0.99
    assert (numbers != draw(first)).mean() > 0.99


@pytest.mark.device_results
@pytest.mark.parametrize(("suffix", "dtype"), [("", np.float32), ("Double", np.float64)])
@pytest.mark.parametrize("name", DISTRIBUTIONS)
@two_kinds
def test_distribution(generator, draw, kind, name, suffix, dtype):
    parameters, distribution = DISTRIBUTIONS[name]
    numbers = draw(generator(kind), name + suffix, dtype, *parameters)
    assert stats.kstest(numbers, distribution.cdf).pvalue > 1e-4
    assert abs(np.corrcoef(numbers[1:], numbers[:-1])[0, 1]) < 0.04
    assert name != "Uniform" or 0 < numbers.min() <= numbers.max() <= 1


@pytest.mark.device_results
@pytest.mark.parametrize("mean", [0.5, 30.0, 5000.0])
@two_kinds
def test_poisson(generator, draw, kind, mean):
    numbers = draw(generator(kind), "Poisson", np.uint32, mean)
    assert abs(numbers.mean() - mean) < 5 * np.sqrt(mean / COUNT)
    assert numbers.var() == pytest.approx(mean, rel=0.1)


def test_poisson_needs_a_positive_mean(generator, upload):
    status = hiprand.hiprandGeneratePoisson(generator(), upload(np.zeros(4, np.uint32)), 4, -1.0)[0]
    assert status == Status.HIPRAND_STATUS_OUT_OF_RANGE


@pytest.mark.device_results
@pytest.mark.parametrize("kind", ["XORWOW", "MRG32K3A"])
def test_an_offset_skips_numbers(generator, draw, kind):
    skipping = generator(kind)
    check(hiprand.hiprandSetGeneratorOffset(skipping, 1001))
    np.testing.assert_array_equal(draw(skipping, count=500), draw(generator(kind))[1001:1501])


@pytest.mark.device_results
def test_a_host_generator_gives_the_devices_numbers(generator, draw):
    on_host, on_device, numbers = generator("XORWOW", host=True), generator("XORWOW"), np.zeros(COUNT, np.uint32)
    for each in (on_host, on_device):
        check(hiprand.hiprandSetGeneratorOrdering(each, hiprand.HIPRAND_ORDERING_PSEUDO_DEFAULT))
    check(hiprand.hiprandGenerate(on_host, numbers, COUNT))
    np.testing.assert_array_equal(numbers, draw(on_device))


@pytest.mark.device_results
@two_kinds
def test_numbers_come_in_the_streams_order(generator, upload, stream, kind):
    source, output = generator(kind), upload(np.zeros(100))
    check(hiprand.hiprandSetStream(source, stream))
    check(hiprand.hiprandGenerateUniformDouble(source, output, 50))
    check(hip.hipStreamSynchronize(stream))
    with held(stream):
        check(hiprand.hiprandGenerateUniformDouble(source, output, 100))
        assert not output.get()[50:].any()
    assert output.get().all()


def test_freeing_the_output_waits_for_the_numbers(generator):
    source, output = generator("PHILOX4_32_10"), check(hip.hipMalloc(16))
    check(hip.hipLaunchHostFunc(None, lambda _: time.sleep(0.05), None))
    check(hiprand.hiprandGenerate(source, output, 4))
    check(hip.hipFree(output))
    assert hip.hipDeviceSynchronize()[0] == hip.hipSuccess


@pytest.mark.device_results
def test_an_unread_error_of_the_runtime_fails_the_next_launch_on_rocm(generator, upload):
    source, output = generator("PHILOX4_32_10"), upload(np.zeros(4, np.uint32))
    hip.hipSetDevice(-1)
    expected = Status.HIPRAND_STATUS_LAUNCH_FAILURE if ON_ROCM else Status.HIPRAND_STATUS_SUCCESS
    assert hiprand.hiprandGenerate(source, output, 4)[0] == expected
    hip.hipGetLastError()
    check(hiprand.hiprandGenerate(source, output, 4))
    assert output.get().all()


def test_a_pseudo_random_generator_has_no_dimensions(generator):
    assert hiprand.hiprandSetQuasiRandomGeneratorDimensions(generator(), 2)[0] == Status.HIPRAND_STATUS_TYPE_ERROR


def test_version():
    assert check(hiprand.hiprandGetVersion()) > 0
