"""hipRAND's pseudo-random generators, all on NumPy's Philox, keyed by seed and type.

Every number uses one 64-bit draw, so an offset counts numbers, and two calls continue one sequence.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.special

from hip.backends._bridge.abi import Pointer, known
from hip.backends._bridge.errors import Failed, Invalid, InvalidEnum, InvalidHandle, Refused, Unsupported
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library
from hip.backends.cpu import memory, streams
from hip.backends.cpu.memory import Array


class WrongType(Refused):
    pass


library = Library(
    "hiprand",
    "HIPRAND_STATUS_SUCCESS",
    {
        Invalid: "HIPRAND_STATUS_OUT_OF_RANGE",
        InvalidEnum: "HIPRAND_STATUS_TYPE_ERROR",
        WrongType: "HIPRAND_STATUS_TYPE_ERROR",
        InvalidHandle: "HIPRAND_STATUS_NOT_INITIALIZED",
        Unsupported: "HIPRAND_STATUS_NOT_IMPLEMENTED",
        Failed: "HIPRAND_STATUS_LAUNCH_FAILURE",
        MemoryError: "HIPRAND_STATUS_ALLOCATION_FAILED",
        Exception: "HIPRAND_STATUS_INTERNAL_ERROR",
    },
)
resolve = library.resolve
_CHUNK = 1 << 16  # numbers made at a time, which bounds the scratch memory
_DRAWS_PER_COUNT = 4  # of Philox


@dataclass
class Sequence:
    """It advances when the work runs, so each launch of a graph gets new numbers."""

    key: int
    position: int
    lock: threading.Lock = field(default_factory=threading.Lock)

    def take(self, count: int) -> Array:
        with self.lock:
            counter, skipped = divmod(self.position, _DRAWS_PER_COUNT)
            self.position += count
        return np.random.Philox(key=self.key, counter=counter).random_raw(skipped + count)[skipped:]


class Generator:
    def __init__(self, kind: str, on_host: bool) -> None:
        self.kind, self.on_host, self.stream = kind, on_host, 0
        self.restart(seed=0, offset=0)

    def restart(self, seed: int, offset: int) -> None:
        self.seed, self.offset = seed, offset
        self.sequence = Sequence(library.abi.values[self.kind] << 64 | seed, offset)


_generators = Handles[Generator]("hipRAND generator")


@library.family("hiprandCreateGenerator(Host)?")
def create(call: Call) -> None:
    result, kind = call.arguments.values()
    if "PSEUDO" not in known("rng_type", kind):
        raise Unsupported(f"rng_type is {kind}")
    _generators.create(result, Generator(kind.replace("DEFAULT", "XORWOW"), on_host=bool(call.match[1])))


@library.function("hiprandDestroyGenerator")
def destroy(generator: Pointer) -> None:
    _generators.destroy(generator)


@library.function("hiprandSetStream")
def set_stream(generator: Pointer, stream: Pointer) -> None:
    _generators[generator].stream = stream


@library.function("hiprandSetPseudoRandomGeneratorSeed")
def set_seed(handle: Pointer, seed: int) -> None:
    generator = _generators[handle]
    generator.restart(seed, generator.offset)


@library.function("hiprandSetGeneratorOffset")
def set_offset(handle: Pointer, offset: int) -> None:
    generator = _generators[handle]
    if generator.kind.endswith(("MTGP32", "MT19937")):
        raise WrongType(f"a generator of type {generator.kind} has no offset")
    generator.restart(generator.seed, offset)


@library.function("hiprandSetGeneratorOrdering")
def set_ordering(generator: Pointer, order: str) -> None:
    """Orderings differ in how a GPU's threads share a sequence out, so here they are all alike."""
    _generators[generator]
    if "PSEUDO" not in order:
        raise Invalid(f"order is {order}, and the generator is pseudo-random")


@library.function("hiprandGenerateSeeds")
def prepare(generator: Pointer) -> None:
    """A counter-based generator has no state to fill."""
    _generators[generator]


@library.function("hiprandSetQuasiRandomGeneratorDimensions|hiprandGenerateLongLong")
def for_quasi_random(generator: Pointer, *_: object) -> None:
    raise WrongType(f"generator is of type {_generators[generator].kind}, and this is for quasi-random ones")


@library.function("hiprandGetVersion")
def get_version(version: Pointer) -> None:
    version.store(library.abi.constants["HIPRAND_VERSION"])


def _fill(handle: Pointer, output: Pointer, count: int, distribution: Callable[[Array], Array]) -> None:
    generator = _generators[handle]
    region, sequence = memory.vector(output, count, on_host=generator.on_host), generator.sequence

    def work() -> None:
        view = region.view()
        for start in range(0, count, _CHUNK):
            view[start : start + _CHUNK] = distribution(sequence.take(min(_CHUNK, count - start)))

    if generator.on_host:
        work()
    else:
        streams.submit(generator.stream, work)


def _top(draws: Array, bits: int) -> Array:
    return draws >> np.uint64(64 - bits)


@library.function("hiprandGenerate(Char|Short)?")
def integers(generator: Pointer, output: Pointer, count: int) -> None:
    _fill(generator, output, count, lambda draws: _top(draws, 8 * output.element.itemsize))


@library.function("hiprandGenerateUniform(Double|Half)?")
def uniform(generator: Pointer, output: Pointer, count: int) -> None:
    """Above 0, up to and including 1."""
    bits = min(53, 12 * output.element.itemsize)  # in half precision, 2 ** -24 is the least number above zero
    _fill(generator, output, count, lambda draws: (_top(draws, bits) + 1.0) * 2.0**-bits)


def _normal(draws: Array, mean: float, deviation: float) -> Array:
    return np.asarray(mean + deviation * scipy.special.ndtri((_top(draws, 52) + 0.5) * 2.0**-52))


@library.function("hiprandGenerateNormal(Double|Half)?")
def normal(generator: Pointer, output: Pointer, count: int, mean: float, deviation: float) -> None:
    _fill(generator, output, count, lambda draws: _normal(draws, mean, deviation))


@library.function("hiprandGenerateLogNormal(Double|Half)?")
def log_normal(generator: Pointer, output: Pointer, count: int, mean: float, deviation: float) -> None:
    _fill(generator, output, count, lambda draws: np.exp(_normal(draws, mean, deviation)))


@library.function("hiprandGeneratePoisson")
def poisson(generator: Pointer, output: Pointer, count: int, mean: float) -> None:
    """Sampling takes a varying number of draws, so they come from a generator that the sequence seeds."""
    if not 0 < mean <= 2**31:
        raise Invalid(f"lambda is {mean}; it must be above 0 and at most 2**31")
    _fill(generator, output, count, lambda draws: np.random.default_rng(int(draws[0])).poisson(mean, len(draws)))
