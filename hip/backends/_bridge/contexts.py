"""The handle that most libraries have, and its four usual functions."""

from __future__ import annotations

from dataclasses import dataclass

from hip.backends._bridge.abi import Pointer, known
from hip.backends._bridge.handles import Handles
from hip.backends._bridge.library import Call, Library


@dataclass
class Context:
    modes: dict[str, str]
    stream: int = 0

    @property
    def scalars_on_host(self) -> bool:
        return self.modes["Pointer"].endswith("HOST")


def export_contexts(library: Library, prefix: str, modes: dict[str, str], null_status: str) -> Handles[Context]:
    """`modes` has the first value of each `Set<name>Mode`; `null_status` is for creating into NULL."""
    contexts = Handles[Context]("handle of this library")

    @library.function(f"{prefix}Create")
    def create(handle: Pointer) -> str | None:
        if not handle:
            return null_status
        contexts.create(handle, Context(dict(modes)))
        return None

    @library.function(f"{prefix}Destroy")
    def destroy(handle: Pointer) -> None:
        contexts.destroy(handle)

    @library.function(f"{prefix}SetStream")
    def set_stream(handle: Pointer, stream: Pointer) -> None:
        contexts[handle].stream = stream

    @library.function(f"{prefix}GetStream")
    def get_stream(handle: Pointer, stream: Pointer) -> None:
        stream.store(contexts[handle].stream)

    @library.family(f"{prefix}(?P<verb>Get|Set)(?P<name>{'|'.join(modes)})Mode")
    def access_mode(call: Call) -> None:
        handle, mode = call.arguments.values()
        if call.match["verb"] == "Get":
            mode.store(contexts[handle].modes[call.match["name"]])
        else:
            contexts[handle].modes[call.match["name"]] = known("mode", mode)

    return contexts
