"""Tables from which the CPU back end gives Python functions their C signatures. `hip.backends._bridge.abi` reads them.

A type is spelled as a NumPy name, `void`, `@<enum>`, `#<record>`, or any of those after `*` or `&` (pointer to const).
"""

from __future__ import annotations

import json

from codegen.description import ctype, model
from codegen.targets import Build, Target

# C has no such number types, so the headers pass them as integers and records.
_DISGUISED = {
    **dict.fromkeys(["hipblasHalf", "half"], "float16"),
    "hipblasBfloat16": "bfloat16",
    **dict.fromkeys(["hipComplex", "hipFloatComplex"], "complex64"),
    "hipDoubleComplex": "complex128",
}


class Table:
    def __init__(self, description: model.Description) -> None:
        self.description = description
        self.records: dict[str, dict[str, object]] = {}

    def spell(self, type_: ctype.CType) -> str:
        if not isinstance(type_, ctype.Named):
            inner = type_.to if isinstance(type_, ctype.Pointer) else type_.of
            return ("&" if self.description.resolve(inner).const else "*") + self.spell(inner)
        if type_.name in _DISGUISED:
            return _DISGUISED[type_.name]
        match self.description.types.get(type_.name):
            case model.Typedef(type=target):
                return self.spell(target)
            case model.Enum(name=name):
                return f"@{name}"
            case model.Callback():
                return "*void"
            case model.Record() as record if not record.opaque:
                offsets = {field.name: field.offset for field in record.fields if not field.bits}
                self.records[record.name] = {"size": record.size, "offsets": offsets}
                return f"#{record.name}"
        return ctype.NUMBERS.get(type_.name, "void")

    def text(self) -> str:
        description = self.description
        functions = {
            each.symbol: " ".join([self.spell(each.result), *(f"{p.name}:{self.spell(p.type)}" for p in each.params)])
            for each in description.functions.values()
        }
        table = {
            "functions": functions,
            "enums": {each.name: each.members for each in description.all(model.Enum)},
            "constants": {each.name: each.value for each in description.all(model.Constant)},
            "records": self.records,
            "depends": [each.library for each in description.dependencies],
        }
        return json.dumps(table, indent=0)


def targets(build: Build) -> list[Target]:
    for name, description in build.descriptions.items():
        build.install(f"hip/backends/_bridge/tables/{name}.json", Table(description).text())
    return []
