"""`cudnn.Graph`: a graph that is described with arrays inside a `with` block, and then called like a function."""

from __future__ import annotations

import functools
import importlib
import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from hip import check, dnn, hip
from hip._dnn_model import scalars
from hip.dnn import Tensor, memory
from hip_python_as_cuda.cudnn import datatypes, handles
from hip_python_as_cuda.cudnn.frontend import pygraph

if TYPE_CHECKING:
    from typing_extensions import Self

_RESERVED = ("build", "check_support", "create_execution", "deselect", "execute", "select", "validate")
_HEURISTICS = (dnn.HeuristicMode.A, dnn.HeuristicMode.FALLBACK)
# cuDNN's names for the results whose names differ from hipDNN's, by the operation and hipDNN's name.
_RESULT_NAMES = {
    "batchnorm": {"NEXT_RUNNING_VARIANCE": "NEXT_RUNNING_VAR"},
    "rmsnorm": {"INV_RMS": "INV_VARIANCE"},
    "rmsnorm_backward": {"DSCALE": "Dscale", "DBIAS": "Dbias"},
    "sdpa": {"STATS": "Stats"},
    "sdpa_backward": {"DQ": "dQ", "DK": "dK", "DV": "dV"},
}


@functools.cache
def _default_handle(thread: int, device: int) -> int:
    return handles.create_handle()


def get_default_handle(stream: Any = None) -> int:
    """This thread's handle for the current device, set to `stream` or else to PyTorch's current stream."""
    handle, torch = _default_handle(threading.get_ident(), check(hip.hipGetDevice())), sys.modules.get("torch")
    if stream is None and torch and torch.cuda.is_available():
        stream = torch.cuda.current_stream()
    handles.set_stream(handle, getattr(stream, "cuda_stream", stream))
    return handle


def _allocate(tensor: Tensor, like: Any) -> Any:
    """A NumPy array if `like` is one, and otherwise a PyTorch tensor."""
    name = datatypes.DTYPE_NAMES[datatypes._library_type(tensor.data_type)]
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(like, numpy.ndarray):
        strides = [scalars.size_in_bytes(tensor.data_type, each) for each in tensor.strides]
        return numpy.ndarray(tensor.dims, name, numpy.zeros(tensor.nbytes, "u1"), strides=strides)
    if not datatypes.is_torch_available():
        raise RuntimeError("Graph: allocating results on the device needs PyTorch; pass them in a dict instead")
    torch, device = importlib.import_module("torch"), like.device if memory.is_torch(like) else "cuda"
    return torch.empty_strided(tensor.dims, tensor.strides, dtype=getattr(torch, name), device=device)


class Graph:
    """It has `pygraph`'s operations, which here also take arrays, and it is built when its `with` block ends.

    A tensor is known by its name, its UID, itself, the array that described it, or "operation::parameter". Call the
    graph with the arrays of `inputs` to get those of `outputs`, or with a dict, to which missing results are added.
    """

    def __init__(
        self,
        *,
        handle: int | str | None = None,
        inputs: Sequence[Any] | None = None,
        outputs: Sequence[Any] | None = None,
        heuristics: Sequence[dnn.HeuristicMode] | None = None,
        workspace_alloc: bool = True,
        **options: Any,
    ) -> None:
        """`handle` may be "auto", which follows PyTorch's current stream. `options` are those of `pygraph`."""
        self._built, self._handle, self._heuristics = False, handle, heuristics or _HEURISTICS
        self._graph = pygraph(handle=None if isinstance(handle, str) else handle, **options)
        self._allocates_workspace = workspace_alloc
        self._arrays: dict[int, tuple[Any, Tensor]] = {}  # by id(), which holding the array keeps unique
        self._ports: dict[str, Tensor] = {}  # by "operation::parameter"
        self._results: dict[Tensor, str] = {}
        self._calls: Counter[str] = Counter()
        self._operation_names: set[str] = set()
        self._order: tuple[list[Any], list[Any]] | None = None
        if inputs or outputs:
            self.set_io_tuples(inputs or [], outputs or [])

    def __enter__(self) -> Self:
        if self._built:
            raise RuntimeError("Graph: it is already built")
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if failure:
            return
        self._graph.build(self._heuristics)
        self._built = True
        # The arrays only gave their layout, so their memory is released.
        self._arrays = {key: (None, tensor) for key, (_, tensor) in self._arrays.items()}
        if self._order:
            self.set_io_tuples(*self._order)

    def __reduce__(self) -> NoReturn:
        raise TypeError("cannot copy or pickle a cudnn.Graph: it holds a handle and a workspace; use serialize")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name.startswith(_RESERVED):
            raise RuntimeError(f"Graph: it builds and executes itself, so use pygraph to call {name}")
        method = getattr(self._graph, name)
        # The operations are those methods that `pygraph` inherits.
        if name in vars(pygraph) or not callable(method):
            return method
        return functools.partial(self._add_operation, name, method)

    def _connect(self, port: str, value: Any) -> Any:
        """Replaces each array in an argument with its tensor, and remembers the tensors by their ports."""
        items = value if isinstance(value, tuple | list) else ()
        if any(isinstance(each, Tensor) or memory.has_dlpack(each) for each in items):
            return tuple(self._connect(f"{port}::{number}", each) for number, each in enumerate(items))
        if memory.has_dlpack(value):
            if id(value) not in self._arrays:
                self._arrays[id(value)] = value, self._graph.tensor_like(value)
            value = self._arrays[id(value)][1]
        if isinstance(value, Tensor):
            self._ports[port] = value
        return value

    def _add_operation(self, kind: str, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._built:
            raise RuntimeError(f"{kind}: the graph is already built")
        name = kwargs.setdefault("name", f"{kind}.{self._calls[kind]}")
        if name in self._operation_names:
            raise ValueError(f"{kind}: another operation is already called {name!r}")
        self._calls[kind] += 1
        self._operation_names.add(name)
        positional = [self._connect(f"{name}::{number}", each) for number, each in enumerate(args)]
        returned = method(*positional, **{key: self._connect(f"{name}::{key}", each) for key, each in kwargs.items()})
        operation = self._graph.graph.operations[-1]
        for role, tensor in operation.tensors("output"):
            port = f"{name}::{_RESULT_NAMES.get(operation.label, {}).get(role.upper(), role.upper())}"
            self._ports[port], self._results[tensor] = tensor, port
            if tensor.virtual:
                tensor.name = port
        return returned

    def _find(self, key: Any) -> Tensor | None:
        if isinstance(key, str):
            return self._ports.get(key) or self._graph.graph.get_tensors_by_name().get(key)
        if isinstance(key, int):
            return self._graph.graph.get_tensors_by_uid().get(key)
        if isinstance(key, Tensor):
            return key
        return self._arrays.get(id(key), (None, None))[1]

    def _needing_memory(self) -> list[Tensor]:
        return [each for each in self._graph.graph.get_tensors_by_uid().values() if not each.virtual]

    def _label(self, tensor: Tensor) -> str:
        return next((port for port, each in self._ports.items() if each is tensor), str(tensor))

    def set_io_tuples(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """Sets the order of a call's arguments and results."""
        if not isinstance(inputs, list | tuple) or not isinstance(outputs, list | tuple):
            raise ValueError("set_io_tuples: inputs and outputs must be lists or tuples")
        if not self._built:
            self._order = list(inputs), list(outputs)
            return
        found: list[Tensor] = []
        for key in (*inputs, *outputs):
            tensor = self._find(key)
            if not tensor or tensor.virtual:
                raise ValueError(f"set_io_tuples: {key!r:.80} is not a tensor of this graph that has memory")
            if tensor in found:
                raise ValueError(f"set_io_tuples: {self._label(tensor)} is listed twice")
            found.append(tensor)
        for tensor in self._needing_memory():
            if tensor not in found and tensor.value is None:
                raise ValueError(f"set_io_tuples: {self._label(tensor)} is neither an input nor an output")
        self._order = found[: len(inputs)], found[len(inputs) :]

    def _own_workspace(self) -> dnn.DeviceBuffer:
        """Each thread has its own, since calls that run at once would overwrite each other's intermediate results."""
        by_thread: dict[int, dnn.DeviceBuffer] = vars(self).setdefault("_workspaces", {})
        if (thread := threading.get_ident()) not in by_thread:
            by_thread[thread] = dnn.DeviceBuffer(self._graph.get_workspace_size())
        return by_thread[thread]

    def _execute(self, pack: dict[Tensor, Any], results: list[Tensor], options: dict[str, Any]) -> list[Any]:
        """Returns the arrays that it has allocated for `results`."""
        # The largest input shows where the results belong, as a scalar may be on the host when the rest are not.
        like = pack[max(pack, key=Tensor.get_volume)] if pack else None
        made = [_allocate(each, like) for each in results]
        handle = options.pop("handle", self._handle)
        if "workspace" not in options:
            if not self._allocates_workspace:
                raise RuntimeError("Graph: workspace_alloc is False, so a call needs workspace")
            options["workspace"] = self._own_workspace()
        pack |= dict(zip(results, made, strict=True))
        self._graph.execute(pack, handle=get_default_handle() if handle == "auto" else handle, **options)
        return made

    def _call_with_dict(self, given: dict[Any, Any], options: dict[str, Any]) -> dict[Any, Any]:
        pack = {tensor: each for key, each in given.items() if (tensor := self._find(key)) and not tensor.virtual}
        missing = [each for each in self._needing_memory() if each not in pack and each.value is None]
        if inputs := [self._label(each) for each in missing if each not in self._results]:
            raise RuntimeError(f"Graph: the dict lacks the inputs {inputs}")
        given.update(zip(map(self._results.get, missing), self._execute(pack, missing, options), strict=True))
        return given

    def __call__(self, *arrays: Any, **options: Any) -> Any:
        """`options` may be `handle` and `workspace`."""
        if not self._built:
            raise RuntimeError("Graph: call it after its with block has ended")
        if len(arrays) == 1 and isinstance(arrays[0], dict):
            return self._call_with_dict(arrays[0], options)
        if not self._order:
            raise ValueError("Graph: call set_io_tuples first, or pass a dict")
        inputs, outputs = self._order
        if len(arrays) != len(inputs):
            raise ValueError(f"Graph: it has {len(inputs)} inputs, and was given {len(arrays)}")
        results = self._execute(dict(zip(inputs, arrays, strict=True)), outputs, options)
        return results[0] if len(results) == 1 else results
