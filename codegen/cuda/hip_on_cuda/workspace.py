"""Workspaces in hipSOLVER's own API, which counts them in bytes where cuSOLVER counts elements, and which finds one
itself when it is given none. The `Dn` family follows cuSOLVER and needs none of this."""

from __future__ import annotations

from codegen.cuda.hip_on_cuda.calls import CUDA_PREFIX, Call, cuda_type
from codegen.cuda.mapping.relations import Irreconcilable
from codegen.description import ctype, model

_QUERY = "_bufferSize"


def _parameter(call: Call, hip_name: str) -> model.Param | None:
    return next((param for param in call.cuda.params if call.sources.get(param.name) == hip_name), None)


def _element_size(function: model.Function, cuda: model.Description) -> int:
    """The size of an element of `function`'s workspace; 1 where cuSOLVER counts bytes too."""
    work = next(param for param in function.params if param.name.lower() in ("work", "workspace", "dworkspace"))
    return cuda.sizeof(ctype.base(work.type)) or 1


def _size_query(call: Call, query: model.Function) -> str:
    """The call of `query` with the arguments that `call` has."""
    known = {name.lower(): value for name, value in call.arguments.items()}
    known |= {ours.lower(): call.arguments[theirs] for theirs, ours in call.sources.items()}
    known |= {"lwork": "&needed", "lwork_bytes": "&needed"}
    if missing := [param.name for param in query.params if param.name.lower() not in known]:
        raise Irreconcilable(f"{query.name} needs {', '.join(missing)}")
    return f"{CUDA_PREFIX}{query.name}({', '.join(known[param.name.lower()] for param in query.params)})"


def adapt(call: Call, cuda: model.Description) -> None:
    size = _element_size(cuda.functions[call.cuda.name.removesuffix(_QUERY)], cuda)
    if call.cuda.name.endswith(_QUERY):
        call.after.append(f"if (__builtin_mul_overflow(*lwork, {size}, lwork)) return HIPSOLVER_STATUS_ALLOC_FAILED;")
        return
    query = cuda.functions[call.cuda.name + _QUERY]
    count = next(ctype.base(param.type) for param in query.params if param.name.lower().startswith("lwork"))
    call.before += [
        f"{cuda_type(count, 'needed')} = 0;",
        f"TRY(status({_size_query(call, query)}));",
        "Workspace workspace;",
        f"TRY(workspace.provide(handle, work, lwork, (size_t)needed * {size}));",
    ]
    if work := _parameter(call, "work"):
        call.arguments[work.name] = f"({cuda_type(work.type)})workspace.address"
    if length := _parameter(call, "lwork"):
        call.arguments[length.name] = "needed"
