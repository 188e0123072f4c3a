"""C functions that convert enums and records between HIP and CUDA, in either direction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.cuda.mapping.relations import Arrays, Enums, Pointers, Records, Relation
from codegen.emit.c_text import literal

PRELUDE = """\
#include <stdint.h>
#include <string.h>
typedef enum { CONVERTED, NO_COUNTERPART, NOT_A_VALUE } conversion_result;
#define CONVERT_OR_RETURN(call) do { conversion_result step = call; if (step) return step; } while (0)"""


@dataclass(frozen=True)
class Conversion:
    """`conversion_result name(const source *from, target *to)`."""

    name: str
    source: str
    target: str
    relation: Enums | Records
    to_cuda: bool


class Conversions:
    """Collects the conversions that are asked for, and those that they need.

    A record's fields that the source lacks become zero, and those that the target lacks are left out. A pointer to
    data that would itself need converting has no counterpart unless it is null.
    """

    def __init__(self, hip_prefix: str, cuda_prefix: str) -> None:
        """The prefixes are those that the two sides' C headers were generated with."""
        self._prefixes = (hip_prefix, cuda_prefix)
        self._texts: list[str] = []
        self._by_types: dict[tuple[str, str], Conversion] = {}

    def get(self, relation: Enums | Records, to_cuda: bool) -> Conversion:
        hip, cuda = self._prefixes[0] + relation.hip.name, self._prefixes[1] + relation.cuda.name
        source, target = (hip, cuda) if to_cuda else (cuda, hip)
        if (source, target) not in self._by_types:
            made = Conversion(f"convert_{source}_to_{target}", source, target, relation, to_cuda)
            body = _enum(made, relation) if isinstance(relation, Enums) else self._record(relation, to_cuda)
            head = f"static inline conversion_result {made.name}(const {source} *from, {target} *to) {{"
            self._texts.append("\n    ".join([head, *body]) + "\n}")
            self._by_types[source, target] = made
        return self._by_types[source, target]

    def all(self) -> list[Conversion]:
        return list(self._by_types.values())

    def text(self) -> str:
        """The C definitions, which must follow both sides' headers."""
        return "\n".join([PRELUDE, *self._texts]) + "\n"

    def _record(self, relation: Records, to_cuda: bool) -> Iterator[str]:
        if relation.identical:
            yield "memcpy(to, from, sizeof *to);"
        else:
            yield "memset(to, 0, sizeof *to);"
            selector = f"{'from' if to_cuda else 'to'}->{relation.selector}"
            for field in sorted(relation.fields, key=lambda each: bool(each.case)):
                source, target = (field.hip, field.cuda) if to_cuda else (field.cuda, field.hip)
                statement = self._assignment(field.relation, f"from->{source}", f"to->{target}", to_cuda)
                yield (
                    f"if ({selector} == {self._prefixes[0]}{field.case}) {{ {statement} }}" if field.case else statement
                )
            for case in relation.refused_cases:
                yield f"if ({selector} == {self._prefixes[0]}{case}) return NO_COUNTERPART;"
        yield "return CONVERTED;"

    def _assignment(self, relation: Relation, source: str, target: str, to_cuda: bool) -> str:
        if relation.identical:
            return f"memcpy(&{target}, &{source}, sizeof {target});"
        if isinstance(relation, Enums | Records):
            return f"CONVERT_OR_RETURN({self.get(relation, to_cuda).name}(&{source}, &{target}));"
        if isinstance(relation, Arrays):
            items = (f"[{index}]" for index in range(relation.length))
            return " ".join(self._assignment(relation.of, source + item, target + item, to_cuda) for item in items)
        if isinstance(relation, Pointers):
            return f"if ({source}) return NO_COUNTERPART;"
        return f"{target} = {source}; if ((__typeof__({source})){target} != {source}) return NO_COUNTERPART;"


def _enum(conversion: Conversion, relation: Enums) -> Iterator[str]:
    source, values = (relation.hip, relation.to_cuda) if conversion.to_cuda else (relation.cuda, relation.to_hip)
    lacking = sorted(set(source.members.values()) - set(values))
    yield f"switch (({source.number})*from) {{"
    for value, converted in sorted(values.items()) if not relation.identical else ():
        yield f"case {literal(value)}: *to = ({conversion.target}){literal(converted)}; return CONVERTED;"
    if lacking:
        yield "".join(f"case {literal(value)}: " for value in lacking) + "return NO_COUNTERPART;"
    # Where the numbers agree, other values are passed on for the library to check, so combined flags work.
    passed = f"*to = ({conversion.target})*from; return CONVERTED;"
    yield f"default: {passed if relation.identical else 'return NOT_A_VALUE;'}"
    yield "}"
