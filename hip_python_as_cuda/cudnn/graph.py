"""A context manager and decorators for functions that make graphs."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, ParamSpec, TypeVar

from hip import dnn
from hip_python_as_cuda.cudnn.enums import data_type
from hip_python_as_cuda.cudnn.frontend import pygraph

P = ParamSpec("P")
T = TypeVar("T")


@contextlib.contextmanager
def graph(
    handle: int | None,
    name: str = "cudnn_graph",
    io_data_type: Any = data_type.HALF,
    intermediate_data_type: Any = data_type.FLOAT,
    compute_data_type: Any = data_type.FLOAT,
) -> Iterator[tuple[pygraph, list[dnn.Tensor]]]:
    """Gives a new graph, and an empty list in which to collect its tensors."""
    yield pygraph(name, io_data_type, intermediate_data_type, compute_data_type, handle), []


def jit(
    heur_modes: dnn.HeuristicMode | Sequence[dnn.HeuristicMode] = dnn.HeuristicMode.A, **ignored: Any
) -> Callable[[Callable[P, tuple[pygraph, Iterable[dnn.Tensor]]]], Callable[P, tuple[pygraph, list[int]]]]:
    """Makes a function that returns a graph and tensors return the built graph and those tensors' UIDs."""
    modes = [heur_modes] if isinstance(heur_modes, dnn.HeuristicMode) else heur_modes

    def decorate(make: Callable[P, tuple[pygraph, Iterable[dnn.Tensor]]]) -> Callable[P, tuple[pygraph, list[int]]]:
        @functools.wraps(make)
        def make_and_build(*args: P.args, **kwargs: P.kwargs) -> tuple[pygraph, list[int]]:
            made, tensors = make(*args, **kwargs)
            if not made.get_execution_plan_count():
                made.build(modes)
            return made, [each.get_uid() for each in tensors]

        return make_and_build

    return decorate


def graph_cache(key_fn: Callable[..., Hashable], maxsize: int = 256) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Caches a function's results by what `key_fn` makes of its arguments. Past `maxsize`, the oldest is dropped."""

    def decorate(make: Callable[P, T]) -> Callable[P, T]:
        results: dict[Hashable, T] = {}
        lock = threading.RLock()

        @functools.wraps(make)
        def cached(*args: P.args, **kwargs: P.kwargs) -> T:
            key = key_fn(*args, **kwargs)
            with lock:
                if key not in results:
                    results[key] = make(*args, **kwargs)
                result = results[key]
                if len(results) > maxsize:
                    del results[next(iter(results))]
                return result

        return cached

    return decorate
