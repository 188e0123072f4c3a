"""Handles, their streams and their engines."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import hip
from hip import hip as runtime
from hip import hipdnn
from hip._dnn_model.enums import ErrorCode, PluginLoadingMode
from hip._dnn_model.errors import require
from hip.dnn.descriptors import Shared, checked
from hip.dnn.library import names

_LONGEST_TEXT = 1024


@dataclass(frozen=True)
class EngineInfo:
    """An engine that a handle has loaded."""

    engine_id: int
    engine_name: str
    plugin_name: str
    version: str
    type: str


class Handle(Shared):
    """hipDNN's context. Graphs execute in the order of its stream, which is the null stream by default."""

    def __init__(self, stream: Any = None) -> None:
        self._address = int(checked(hipdnn.hipdnnCreate()))
        self._destroy = weakref.finalize(self, hipdnn.hipdnnDestroy, self._address)
        self._destroy.atexit = False
        if stream is not None:
            self.set_stream(stream)

    def get(self) -> int:
        """The address of the `hipdnnHandle_t`."""
        require(self._destroy.alive, "the handle has been destroyed", ErrorCode.HANDLE_ERROR)
        return self._address

    __int__ = __index__ = get

    def set_stream(self, stream: Any) -> None:
        """Choose the stream in which graphs execute: a `hipStream_t` or its address."""
        checked(hipdnn.hipdnnSetStream(self.get(), stream))

    def get_stream(self) -> int:
        """The address of the stream in which graphs execute. It is 0 for the null stream."""
        return int(checked(hipdnn.hipdnnGetStream(self.get())) or 0)

    def get_engines(self) -> list[EngineInfo]:
        """The engines that this handle has loaded."""
        engines = []
        for index in range(checked(hipdnn.hipdnnGetEngineCount_ext(self.get()))):
            texts: Any = [ctypes.create_string_buffer(_LONGEST_TEXT) for _ in range(4)]
            arguments = [each for text in texts for each in (text, ctypes.c_size_t(len(text)))]
            engine_id = checked(hipdnn.hipdnnGetEngineInfo_ext(self.get(), index, *arguments))
            engines.append(EngineInfo(engine_id, *(text.value.decode(errors="replace") for text in texts)))
        return engines

    def get_engine_info(self, engine_id: int) -> EngineInfo:
        """The loaded engine that has this ID. Raises `IndexError` if there is none."""
        for engine in self.get_engines():
            if engine.engine_id == engine_id:
                return engine
        raise IndexError(f"get_engine_info: no loaded engine has the engine_id {engine_id}")

    def engine_id_to_name(self, engine_id: int) -> str:
        """The name of the loaded engine that has this ID."""
        return self.get_engine_info(engine_id).engine_name

    def __repr__(self) -> str:
        return f"<hip.dnn.Handle {f'at {self._address:#x}' if self._destroy.alive else '(destroyed)'}>"


def live(handle: Handle, function: str) -> Handle:
    """Raises, rather than returns, the error of a wrong or destroyed handle."""
    if not isinstance(handle, Handle):
        raise TypeError(f"{function}: handle must be a Handle, not {type(handle).__name__}")
    if not handle._destroy.alive:
        raise RuntimeError(f"{function}: the handle has been destroyed")
    return handle


def create_handle(stream: Any = None) -> Handle:
    """Create a `Handle` whose graphs execute in `stream`, or in the null stream."""
    return Handle(stream)


def destroy_handle(handle: Handle) -> None:
    """Destroy a handle now, rather than when it is collected. Destroying it again does nothing."""
    if not isinstance(handle, Handle):
        raise TypeError(f"destroy_handle: handle must be a Handle, not {type(handle).__name__}")
    handle._destroy()


def set_stream(handle: Handle, stream: Any) -> None:
    """Choose the stream in which a handle's graphs execute."""
    live(handle, "set_stream").set_stream(stream)


def get_stream(handle: Handle) -> int:
    """The address of the stream in which a handle's graphs execute."""
    return live(handle, "get_stream").get_stream()


def set_engine_plugin_paths(
    paths: Iterable[str | os.PathLike[str]], mode: PluginLoadingMode = PluginLoadingMode.ADDITIVE
) -> None:
    """Choose where hipDNN looks for engine plugins, before any handle is made. Only ROCm's library loads plugins."""
    if isinstance(paths, str | bytes):
        raise TypeError("set_engine_plugin_paths: paths must be a list of paths")
    encoded = [os.fsencode(each) for each in paths]
    number: Any = names().number(f"PLUGIN_LOADING_{mode.name}")
    checked(hipdnn.hipdnnSetEnginePluginPaths_ext(len(encoded), encoded, number))


def hip_get_device_count() -> int:
    """The number of devices, which is 0 if HIP finds none."""
    status, count = runtime.hipGetDeviceCount()
    return 0 if status else count


def hip_device_synchronize() -> None:
    """Wait until the current device has finished all its work. Raises `hip.Error` if that fails."""
    hip.check(runtime.hipDeviceSynchronize())
