"""cuDNN's library, handles and descriptors."""

from __future__ import annotations

import ctypes
import struct
import threading
import weakref
from functools import cache, partial
from typing import Any, NamedTuple

from hip._loader import discovery
from hip.backends._bridge.errors import Failed, Unsupported
from hip.backends._hipdnn import runtime
from hip.backends.nvidia import libraries
from hip.backends.nvidia.hipdnn.numbers import NUMBERS

_POINTER, _INT, _COUNT = ctypes.c_void_p, ctypes.c_int, ctypes.c_int64
_PARAMETERS: dict[str, list[Any]] = {
    "cudnnCreate": [_POINTER],
    "cudnnSetStream": [_POINTER, _POINTER],
    "cudnnBackendCreateDescriptor": [_INT, _POINTER],
    "cudnnBackendDestroyDescriptor": [_POINTER],
    "cudnnBackendFinalize": [_POINTER],
    "cudnnBackendSetAttribute": [_POINTER, _INT, _INT, _COUNT, _POINTER],
    "cudnnBackendGetAttribute": [_POINTER, _INT, _INT, _COUNT, _POINTER, _POINTER],
    "cudnnBackendExecute": [_POINTER, _POINTER, _POINTER],
    "cudnnGetLastErrorString": [_POINTER, ctypes.c_size_t],
}
_FORMATS = {
    "BOOLEAN": "?", "INT64": "q", "FLOAT": "f", "DOUBLE": "d", "BACKEND_DESCRIPTOR": "Q",
    "HANDLE": "Q", "VOID_PTR": "Q",
}  # fmt: skip
_PLAIN_TYPES = {bool: "BOOLEAN", int: "INT64", float: "DOUBLE"}
_NUMERICAL_NOTES = {
    name.removeprefix("NUMERICAL_NOTE_"): number
    for name, number in NUMBERS.items()
    if name.startswith("NUMERICAL_NOTE_")
}
_streams: dict[int, int] = {}  # the stream that each handle was last given
_lock = threading.Lock()  # a cuDNN handle serves one thread at a time


class Declined(Exception):
    """cuDNN cannot run this, or is not trusted to."""


class Typed(NamedTuple):
    """A value whose Python type does not tell its type in cuDNN. A string names a member of an enum."""

    type: str
    value: Any


@cache
def library() -> ctypes.CDLL:
    try:
        loaded = discovery.open_library(["libcudnn.so.9"], libraries.folders())
    except discovery.NotFound as error:
        raise Unsupported(f"{error}\nInstall it with `pip install nvidia-cudnn-cu13`.") from None
    if (found := loaded.cudnnGetVersion()) // 10000 != 9:
        raise Unsupported(f"{discovery.path_of(loaded)} is cuDNN {found}, and version 9 is needed")
    for name, parameters in _PARAMETERS.items():
        getattr(loaded, name).argtypes = parameters
    return loaded


def version() -> int:
    return int(library().cudnnGetVersion())


def _explain(name: str, status: int) -> str:
    library().cudnnGetLastErrorString(message := ctypes.create_string_buffer(512), len(message))
    return f"{name} gave status {status}: {message.value.decode(errors='replace').strip()}"


def _call(name: str, *arguments: Any, failure: type[Exception] = Declined) -> None:
    if status := getattr(library(), name)(*arguments):
        raise failure(_explain(name, status))


@cache
def _device_handle(device: int) -> int:
    _call("cudnnCreate", ctypes.byref(created := ctypes.c_size_t()), failure=Failed)
    return created.value


def handle() -> Typed:
    """The current device's, which lasts as long as the process."""
    return Typed("HANDLE", _device_handle(runtime.current_device()))


class Descriptor:
    """Names lack their prefixes `CUDNN_BACKEND_`, `CUDNN_ATTR_` and `CUDNN_TYPE_`."""

    def __init__(self, kind: str) -> None:
        _call("cudnnBackendCreateDescriptor", NUMBERS[f"BACKEND_{kind}_DESCRIPTOR"], ctypes.byref(made := _POINTER()))
        self.address = made.value
        self.held: list[object] = []  # cuDNN may refer to other descriptors without owning them
        weakref.finalize(self, library().cudnnBackendDestroyDescriptor, self.address).atexit = False

    def set(self, attribute: str, given: Any) -> None:
        type_, value = given if isinstance(given, Typed) else ("", given)
        values = value if isinstance(value, list) else [value]
        if isinstance(values[0], Descriptor):
            self.held.append(values)
            type_, values = "BACKEND_DESCRIPTOR", [each.address for each in values]
        type_ = type_ or _PLAIN_TYPES[type(values[0])]
        numbers = [NUMBERS[each] if isinstance(each, str) else each for each in values]
        data = struct.pack(f"={len(values)}{_FORMATS.get(type_, 'i')}", *numbers)
        arguments = NUMBERS[f"ATTR_{attribute}"], NUMBERS[f"TYPE_{type_}"], len(values), data
        _call("cudnnBackendSetAttribute", self.address, *arguments)

    def get(self, attribute: str, type_: str, room: Any = ()) -> int:
        """Fills the ctypes array `room`, and returns how many elements there are."""
        count = _COUNT()
        arguments = NUMBERS[f"ATTR_{attribute}"], NUMBERS[f"TYPE_{type_}"], len(room), ctypes.byref(count), room or None
        _call("cudnnBackendGetAttribute", self.address, *arguments)
        return count.value

    def get_descriptors(self, attribute: str, kind: str, count: int) -> list[Descriptor]:
        made = [Descriptor(kind) for _ in range(count)]
        for each in made:
            each.held.append(self)
        return made[
            : count and self.get(attribute, "BACKEND_DESCRIPTOR", (_POINTER * count)(*(d.address for d in made)))
        ]


def make(kind: str, prefix: str, **attributes: Any) -> Descriptor:
    """A finalised descriptor, with each attribute `<prefix>_<keyword>` whose value is not None."""
    descriptor = Descriptor(kind)
    for name, value in attributes.items():
        if value is not None:
            descriptor.set(f"{prefix}_{name}", value)
    _call("cudnnBackendFinalize", descriptor.address)
    return descriptor


def _numerical_notes(configuration: Descriptor) -> frozenset[str]:
    (engine,) = configuration.get_descriptors("ENGINECFG_ENGINE", "ENGINE", 1)
    count = engine.get("ENGINE_NUMERICAL_NOTE", "NUMERICAL_NOTE", room := (_INT * 32)())
    return frozenset(note for note, number in _NUMERICAL_NOTES.items() if number in room[:count])


def plan(operations: list[Descriptor], unwanted_notes: list[str]) -> tuple[Descriptor, int, frozenset[str]]:
    """The first execution plan that cuDNN's heuristics offer and that builds, its workspace's size and its notes."""
    with _lock:
        graph = make("OPERATIONGRAPH", "OPERATIONGRAPH", OPS=operations, HANDLE=handle())
        reason = "cuDNN has no engine for it"
        for mode in ("HEUR_MODE_A", "HEUR_MODE_FALLBACK"):
            try:
                found = make("ENGINEHEUR", "ENGINEHEUR", OPERATION_GRAPH=graph, MODE=Typed("HEUR_MODE", mode))
                count = found.get("ENGINEHEUR_RESULTS", "BACKEND_DESCRIPTOR")
                configurations = found.get_descriptors("ENGINEHEUR_RESULTS", "ENGINECFG", count)
            except Declined as error:
                reason, configurations = str(error), []
            for each in configurations:
                try:
                    if (notes := _numerical_notes(each)).isdisjoint(unwanted_notes):
                        built = make("EXECUTION_PLAN", "EXECUTION_PLAN", HANDLE=handle(), ENGINE_CONFIG=each)
                        built.get("EXECUTION_PLAN_WORKSPACE_SIZE", "INT64", size := (_COUNT * 1)())
                        return built, size[0], notes
                except Declined as error:
                    reason = str(error)
        raise Declined(reason)


def variant_pack(pointers: dict[int, int], workspace: int) -> Descriptor:
    data, space = Typed("VOID_PTR", list(pointers.values())), Typed("VOID_PTR", workspace)
    return make("VARIANT_PACK", "VARIANT_PACK", UNIQUE_IDS=list(pointers), DATA_POINTERS=data, WORKSPACE=space)


class Launcher:
    """Executes a plan with a variant pack, both of which it keeps alive."""

    def __init__(self, own_handle: int, built: Descriptor, pack: Descriptor) -> None:
        self._handle, self._held = own_handle, (built, pack)
        self._execute = partial(
            library().cudnnBackendExecute, *map(_POINTER, (own_handle, built.address, pack.address))
        )

    def launch(self, stream: int) -> None:
        with _lock:
            # A destroyed stream's address may be reused, so only the null stream is known to be the same as before.
            if stream or _streams.get(self._handle) != 0:
                _call("cudnnSetStream", self._handle, stream, failure=Failed)
                _streams[self._handle] = stream
            if status := self._execute():
                raise Failed(_explain("cudnnBackendExecute", status))
