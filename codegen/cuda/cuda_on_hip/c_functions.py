"""The C++ of the driver's and the runtime's functions, around the helpers in `hip_python_as_cuda/native/`."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Container, Iterator

from codegen.cuda.cuda_on_hip.routes import Call, Routes
from codegen.cuda.cuda_on_hip.surface import PACKAGE, functions_by_name
from codegen.cuda.mapping.conversions import Conversions
from codegen.cuda.mapping.relations import Enums, Irreconcilable, Pointers, Records, Scalars
from codegen.description import ctype, model
from codegen.description.ctype import Named
from codegen.emit import c_header, thunks
from codegen.emit.c_text import declare, literal, parameters, prototype
from codegen.files import ROOT
from codegen.plan.annotations import Note

PREFIX = "hipc_"  # of CUDA's names, where they may meet other declarations
# Each may use those before it.
_HELPERS = [
    "errors", "contexts", "devices", "streams", "memory", "pools", "copies", "images", "jit", "modules", "functions",
    "launches", "graphs",
]  # fmt: skip


class Definitions:
    def __init__(self, routes: Routes) -> None:
        self.routes, self.sides = routes, routes.sides
        self.conversions = Conversions("", "")
        self.texts: dict[str, str] = {}  # of the functions that are supported
        for ours, theirs in routes.conversions:
            relation = self.sides.relate(Named(ours), Named(theirs))
            assert isinstance(relation, Enums | Records)
            self.conversions.get(relation, True)
            self.conversions.get(relation, False)
        for function in self.functions():
            try:
                self.texts[function.name] = f"static {prototype(function)} {{ {self._body(function)} }}"
            except Irreconcilable:
                continue

    def functions(self) -> list[model.Function]:
        return [each for scope in self.sides.cuda.closure for each in scope.functions.values()]

    def _body(self, function: model.Function) -> str:
        if function.name in self.routes.bodies:
            return self.routes.bodies[function.name]
        if helper := self.routes.helpers.get(function.name):
            status = f"{helper}({', '.join(param.name for param in function.params)})"
        elif call := self.routes.call(function):
            status = self._status(call)
        else:
            raise Irreconcilable("HIP has no counterpart")
        return f"return reported<{declare(function.result)}>({status});"

    def _status(self, call: Call) -> str:
        before, after = [call.before], list[str]()
        arguments = ", ".join(self._argument(call, param, before, after) for param in call.hip.params)
        status = f"hip_status({call.hip.name}({arguments}))"
        if not any(before):
            return status
        steps = [*before, f"hipError_t status = {status};", *after, "return status;"]
        return "[&]() -> hipError_t {\n    " + "\n    ".join(filter(None, steps)) + "\n}()"

    def _argument(self, call: Call, param: model.Param, before: list[str], after: list[str]) -> str:
        if param.name in call.given:
            return f"({declare(param.type)})({call.given[param.name]})"
        source = call.sources[param.name]
        name, copy = source.name, f"hip_{source.name}"
        if source.type == Named("CUcontext"):
            return f"{'hip_context' if param.type == Named('hipCtx_t') else 'device_of'}({name})"
        if param.type == Named("hipStream_t"):
            return f"hip_stream({name})"
        if param.type == Named("hipMemPool_t"):
            before.append(f"if (is_host_pool({name})) return hipErrorNotSupported;")
        relation = self.sides.relate(param.type, source.type)
        if isinstance(relation, Scalars) or (isinstance(relation, Pointers) and relation.identical):
            return f"({declare(param.type)}){name}"
        if isinstance(relation, Enums | Records):
            self.conversions.get(relation, False)
            before.append(f"{declare(param.type, copy).removeprefix('const ')}; CONVERT({name}, {copy});")
            return copy
        if not isinstance(relation, Pointers) or not isinstance(relation.to, Enums | Records):
            raise Irreconcilable(f"{source.type} cannot be converted")
        note, kind = call.notes.get(param.name, Note()), ctype.with_const(relation.hip, False)
        returned = note.role in ("result", "optional")
        self.conversions.get(relation.to, returned)
        if note.count:
            count = next(call.sources[each].name for each in note.count.split() if each in call.sources)
            before.append(f"std::vector<{declare(kind)}> {copy}; TRY(convert_all({name}, {count}, {copy}));")
            return f"{name} ? {copy}.data() : nullptr"
        before.append(f"{declare(kind, copy)}{{}};")
        if returned:
            after.append(f"if ({name} && !status) CONVERT({copy}, *{name});")
        else:
            before.append(f"if ({name}) CONVERT(*{name}, {copy});")
        if note.role == "out":
            after.append(f"if ({name}) give_back({copy}, *{name});")
        return f"{name} ? &{copy} : nullptr"


def _types(routes: Routes) -> Iterator[str]:
    """Both sides' types under their own names. The vector types, which both declare, are HIP's."""
    for scope in routes.sides.hip.closure:
        yield from c_header.types(scope)
    for scope in routes.sides.cuda.closure:
        own = tuple(each for each in scope.declarations if each.name not in routes.sides.hip.types)
        yield from c_header.types(dataclasses.replace(scope, declarations=own, dependencies=(routes.sides.hip, scope)))


def _hip_functions(hip: model.Description, used: Container[str], unusable: Container[str]) -> Iterator[str]:
    for scope in hip.closure:
        for each in (each for each in scope.functions.values() if each.name in used):
            params, arguments = parameters(each.params, named=False), (f"a{i}" for i in range(len(each.params)))
            name = "nullptr" if each.name in unusable else literal(each.name)
            call = f"{each.result}, {each.name}, ({params}), ({', '.join(arguments)})"
            yield f'HIP_FUNCTION("hip.c{scope.library}", {name}, {call})'


def _switch(head: str, cases: dict[int, str], default: str) -> str:
    body = "".join(f"case {literal(value)}: return {result}; " for value, result in cases.items())
    return f"static {head} {{ switch ((int)value) {{ {body}default: return {default}; }} }}"


def _members(scope: model.Description, name: str) -> dict[int, str]:
    enum = scope.declaration(Named(name))
    assert isinstance(enum, model.Enum)
    return {value: member for member, value in reversed(enum.members.items())}


def _names(scope: model.Description, name: str) -> dict[int, str]:
    return {value: literal(member) for value, member in _members(scope, name).items()}


def _tables(routes: Routes) -> Iterator[str]:
    scope = routes.sides.cuda
    for name in ("CUresult", "cudaError_t"):
        yield _switch(f"const char *name_of({name} value)", _names(scope, name), "nullptr")
    for name in ("CUdevice_attribute", "cudaDeviceAttr"):
        features = {value: "true" for value, member in _members(scope, name).items() if routes.features.search(member)}
        yield _switch(f"bool is_feature({name} value)", features, "false")


def source(definitions: Definitions, unusable: Container[str]) -> str:
    """A call of an `unusable` HIP function returns the not-supported status."""
    routes, folder = definitions.routes, f"{PACKAGE}/native"
    code = [*definitions.texts.values(), *(path.read_text() for path in (ROOT / folder).glob("*.h"))]
    used = set(re.findall(r"\bhip\w+", "\n".join(code)))
    overloads = [
        f"static inline conversion_result convert(const {each.source} &from, {each.target} &to) "
        f"{{ return {each.name}(&from, &to); }}"
        for each in definitions.conversions.all()
    ]
    served = {
        name: each.name if each.name in definitions.texts else f"not_supported<{each.result}>"
        for scope in routes.sides.cuda.closure
        for name, each in functions_by_name(scope).items()
    }
    served |= {each.name: each.name for each in routes.sides.cuda.all(model.Constructor)}
    lines = [
        "// Generated: do not edit.",
        *_types(routes),
        definitions.conversions.text(),
        f'#include "{folder}/support.h"',
        *overloads,
        *_hip_functions(routes.sides.hip, used, unusable),
        *_tables(routes),
        *(f"static {prototype(each)};" for each in definitions.functions() if each.name in definitions.texts),
        *(f'#include "{folder}/{name}.h"' for name in _HELPERS),
        *definitions.texts.values(),
        "const Entry ENTRIES[] = {",
        *(f"{{{literal(name)}, (void *){function}}}," for name, function in served.items()),
        "{}};",
    ]
    return "\n".join(lines) + "\n"


def thunks_header(apis: dict[str, model.Description], signatures: list[str]) -> str:
    types = [line for scope in apis.values() for line in c_header.types(scope, PREFIX)]
    statuses = _names(apis["nvrtc"], "nvrtcResult")
    status_name = _switch(f"const char *{PREFIX}nvrtc_status_name(int value)", statuses, '"NVRTC_ERROR unknown"')
    return "\n".join([*types, status_name, *thunks.table(signatures, PREFIX), ""])
