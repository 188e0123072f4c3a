"""How each function of one of ROCm's libraries is served, and the C++ of those that are generated."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from codegen.cuda.hip_on_cuda import workspace
from codegen.cuda.hip_on_cuda.calls import CUDA_PREFIX, Call, reconcile
from codegen.cuda.hip_on_cuda.routes import Rules
from codegen.cuda.mapping.conversions import Conversions
from codegen.cuda.mapping.correspondence import Correspondence
from codegen.cuda.mapping.relations import Enums, Irreconcilable, Records
from codegen.description import model
from codegen.description.catalogue import Library
from codegen.description.ctype import Named
from codegen.description.storage import Store
from codegen.emit.c_text import literal, prototype

_PER_THREAD = "_spt"
_NEEDS_NO_CONTEXT = re.compile(r"cu(Init|Device\w+|Ctx(Push|Set)Current)")


def _streams(function: model.Function) -> list[str]:
    return [param.name for param in function.params if param.type == Named("hipStream_t")]


class Translation:
    def __init__(self, library: Library, hip: model.Description, cuda: Store, rules: Rules, by_hand: Container[str]):
        """`by_hand` holds the symbols that are defined elsewhere."""
        self.library, self.hip, self.rules = library, hip, rules
        self.sides = [Correspondence(hip, cuda[name]) for name in rules.libraries]
        self.calls: dict[str, Call] = {}
        self.bodies: dict[str, str] = {}  # of the functions that do not call CUDA themselves
        self.refused: dict[str, str] = {}  # the reason for each
        self._namesakes: dict[str, list[tuple[model.Function, Correspondence]]] = {}
        for sides in self.sides:
            for ours, theirs in sides.functions():
                self._namesakes.setdefault(ours.name, []).append((theirs, sides))
        for function in hip.functions.values():
            try:
                if function.symbol not in by_hand:
                    self._translate(function)
            except Irreconcilable as reason:
                self.refused[function.name] = str(reason)

    def _translate(self, function: model.Function) -> None:
        route = self.rules.route(function.name)
        if route.body or function.name.endswith(_PER_THREAD):
            body = route.expanded(route.body, function.name)
            self.bodies[function.name] = body or self._on_per_thread_stream(function)
            return
        candidates = self._namesakes.get(function.name, [])
        if route.to:
            target = route.expanded(route.to, function.name)
            candidates = [(each.cuda.functions[target], each) for each in self.sides if target in each.cuda.functions]
        reason = Irreconcilable("CUDA has no counterpart")
        for cuda, sides in [] if self.rules.forbids(function.name) else candidates:
            try:
                call = reconcile(function, cuda, sides, self.rules, self.library.status)
            except Irreconcilable as error:
                reason = error
                continue
            if route.workspace:
                workspace.adapt(call, sides.cuda)
            if sides.cuda.library == "driver":
                call.before.append(f"TRY({'initialise' if _NEEDS_NO_CONTEXT.fullmatch(cuda.name) else 'enter'}());")
            if self.rules.queues(function.name):
                call.before.append(f"NullStreamOrder order({next(iter(_streams(function)), 'nullptr')});")
            self.calls[function.name] = call
            return
        raise reason

    def _on_per_thread_stream(self, function: model.Function) -> str:
        """An `_spt` function calls the plain one, with the per-thread stream in place of the null stream. If that takes
        no stream, its asynchronous form is run on the per-thread stream and waited for."""
        plain = function.name.removesuffix(_PER_THREAD)
        streams = _streams(function)
        arguments = [
            f"{p.name} ? {p.name} : hipStreamPerThread" if p.name in streams else p.name for p in function.params
        ]
        if streams:
            return f"return {plain}({', '.join(arguments)});"
        if f"{plain}Async" not in self.hip.functions:
            raise Irreconcilable("it has no form that takes a stream")
        queued = f"{plain}Async({', '.join(arguments)}, hipStreamPerThread)"
        return f"TRY({queued}); return hipStreamSynchronize(hipStreamPerThread);"

    def relations(self, statuses: dict[str, str]) -> Iterator[Enums | Records]:
        """Every pair of types that is converted. `statuses` names the status of each CUDA library."""
        for call in self.calls.values():
            yield from call.conversions
        named = [[self.library.status, statuses[name]] for name in self.rules.libraries if self.library.status]
        for ours, theirs in named + self.rules.conversions:
            relation = self.sides[0].relate(Named(ours), Named(theirs))
            assert isinstance(relation, Enums | Records)
            yield relation

    def header(self, statuses: dict[str, str]) -> str:
        """The header that the library's generated and hand-written functions both include."""
        conversions = Conversions("", CUDA_PREFIX)
        for relation in self.relations(statuses):
            conversions.get(relation, True)
            conversions.get(relation, False)
        includes = [f"hip_abi/{self.hip.library}.h", *(f"nvidia/cuda/{name}.h" for name in self.rules.libraries)]
        lines = ["#pragma once", *(f'#include "{name}"' for name in includes), conversions.text()]
        lines += ['#include "hip/backends/nvidia/native/translation.h"']
        lines += [
            f"static inline conversion_result convert(const {each.source} &from, {each.target} &to) "
            f"{{ return {each.name}(&from, &to); }}"
            for each in conversions.all()
        ]
        if self.library.status:
            lines += self._status_functions(statuses)
        return "\n".join(lines) + "\n"

    def _status_functions(self, statuses: dict[str, str]) -> list[str]:
        status = self.hip.types[self.library.status]
        assert isinstance(status, model.Enum)
        names = {value: name for name, value in reversed(status.members.items())}
        cases = "".join(f"case {literal(value)}: return {literal(name)}; " for value, name in sorted(names.items()))
        return [
            f"DEFINE_REFUSED({status.name}, {self.library.not_supported}, {self.rules.invalid})",
            *(
                f"DEFINE_STATUS({status.name}, {CUDA_PREFIX}{statuses[name]}, {self.rules.unknown})"
                for name in self.rules.libraries
            ),
            f"static inline const char *status_name({status.name} value) "
            f"{{ switch ((int)value) {{ {cases}default: return nullptr; }} }}",
        ]

    def definitions(self) -> list[str]:
        others = [f"{prototype(self.hip.functions[name])} {{ {body} }}" for name, body in self.bodies.items()]
        return [*(call.definition() for call in self.calls.values()), *others]
