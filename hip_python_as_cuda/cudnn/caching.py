"""Kernel caches, and the descriptions of devices."""

from __future__ import annotations

import json
from collections.abc import Hashable
from functools import cached_property
from typing import Any

from hip import check, dnn, hip
from hip.dnn.descriptors import Descriptor
from hip_python_as_cuda.cudnn import errors
from hip_python_as_cuda.cudnn.planning import Graph


def _read(text: str, key: str, class_: type, function: str) -> Any:
    try:
        found = json.loads(text)[key]
    except (ValueError, KeyError, TypeError, RecursionError):
        found = None
    if not isinstance(found, class_):
        raise ValueError(f"{function}: the text is not what this package's serialize() writes")
    return found


class kernel_cache:
    """Graphs that are given the same cache, and that are equal, share one built plan for as long as it lives."""

    @property
    def plans(self) -> dict[tuple[str, Hashable], list[Descriptor]]:
        """By the graph's JSON, and by what else the plan depends on. Threads that race to make it get the same one."""
        found: dict[tuple[str, Hashable], list[Descriptor]] = vars(self).setdefault("_plans", {})
        return found

    @cached_property
    def handle(self) -> dnn.Handle:
        """For the graphs that are given none."""
        return dnn.Handle()

    def __reduce__(self) -> tuple[Any, ...]:
        """Plans belong to one process, so a copy starts empty."""
        return kernel_cache, ()

    def serialize(self) -> str:
        """The graphs that it holds plans for, as JSON."""
        return json.dumps({"graphs": list(dict.fromkeys(graph for graph, _ in self.plans.copy()))})

    def deserialize(self, text: str) -> None:
        """Builds the plans of those graphs now."""
        for described in _read(text, "graphs", list, "deserialize"):
            graph = Graph()
            graph.cache = self
            errors.check(graph.from_json(described))
            errors.check(graph.build(self.handle))


def create_kernel_cache() -> kernel_cache:
    return kernel_cache()


class device_properties:
    """`pygraph` accepts one and needs none: it builds for the current device, and its stored graphs suit any."""

    def __init__(self, device: dict[str, Any]) -> None:
        self._device = device

    def serialize(self) -> str:
        return json.dumps({"device": self._device})


def create_device_properties(device: int | str = -1) -> device_properties:
    """From a device's index, where -1 is the current device, or from what `serialize` wrote."""
    if isinstance(device, str):
        return device_properties(_read(device, "device", dict, "create_device_properties"))
    found = check(hip.hipGetDeviceProperties(check(hip.hipGetDevice()) if device < 0 else device))
    return device_properties(
        {
            "name": bytes(found.name).decode(errors="replace"),
            "architecture": bytes(found.gcnArchName).decode(errors="replace"),
            "multiprocessors": found.multiProcessorCount,
        }
    )
