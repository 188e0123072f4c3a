"""Type stubs with CUDA Python's types."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.cuda.cuda_on_hip.entries import Number, TwoForms, Undescribed
from codegen.cuda.cuda_on_hip.surface import PACKAGE, shared_graphics_types
from codegen.emit.docstrings import Docstrings
from codegen.emit.stubs import StubWriter, documented
from codegen.plan.functions import FunctionPlan, ParamPlan
from codegen.plan.records import RecordPlan
from codegen.plan.schema import Alias, Entry, Function, Value

_UNLISTED = ("__all__", "HIP_PYTHON", "hip", "hip_python_mod", "sizeof")
SAME_AS_CUDA = "".join(f"from {PACKAGE}.cuda import {each}\n" for each in ["*", *(f"{n} as {n}" for n in _UNLISTED)])


def _extras(module: str) -> list[str]:
    """What every module has beside its plans."""
    hip = "hiprtc" if module == "nvrtc" else "hip"
    lines = [f"from hip import {hip} as {hip}", f"hip_python_mod = {hip}", "HIP_PYTHON: bool"]
    lines += ["def sizeof(objType: type) -> int: ..."]
    return lines


class CudaStubWriter(StubWriter):
    head = f"{StubWriter.head}from {PACKAGE} import _values\n"
    bases = "_values"
    keywords = ("*", "_ptr: int = ...")

    def __init__(self, docs: Docstrings, entries: dict[str, Entry]) -> None:
        super().__init__(docs)
        self.entries = entries

    def given(self, value: Value) -> str:
        if value.name:
            return self.class_name(value.module, value.name)
        if value.loads_as_list and value.item:
            return f"list[{self.given(value.item)}]"
        if value.loads_as_bytes:
            return "builtins.bytes"
        return "int" if value.loads_as_int else super().given(value)

    def result(self, param: ParamPlan) -> str:
        """`Any` stands for the None of a failed call, so that a program which checks the status need not check it."""
        return "Any" if param.name == "data" else f"{super().result(param)} | Any"

    def function(self, plan: FunctionPlan, doc: str) -> Iterator[str]:
        if isinstance(self.entries.get(plan.function.name), Function | TwoForms):
            yield from super().function(plan, doc)

    def record(self, name: str, plan: RecordPlan) -> Iterator[str]:
        yield from super().record(name, plan)
        if name == "cudaDeviceProp":
            yield "    @property\n    def gcnArchName(self) -> str: ..."

    def body(self) -> Iterator[str]:
        yield from super().body()
        yield from _extras(self.plan.library.name)
        for name in shared_graphics_types(self.plan.library.name):
            yield f"from {PACKAGE}.bindings.driver import {name} as {name}"
        for name, entry in self.entries.items():
            if isinstance(entry, Number):
                yield f"class {name}(_values.Number): ..."
            elif isinstance(entry, Undescribed) and self.plan.status:
                results = ", ".join([self.plan.status.name, *["Any"] * entry.results])
                params = ", ".join(f"{each}: object" for each in entry.params)
                yield documented(f"def {name}({params}) -> tuple[{results}]", entry.doc)

    def module(self) -> str:
        return self.text([name for name in self.entries if not name.startswith("_")])


class _Elsewhere(CudaStubWriter):
    def name(self, module: str, name: str) -> str:
        return f"_{module.rpartition('.')[2]}.{name}"


def older_module(module: str, entries: dict[str, Entry], forms: list[tuple[Docstrings, FunctionPlan]]) -> str:
    """A module with CUDA 12's name: the `forms` of that release, and CUDA 13's for the rest."""
    aliases = {name: entry for name, entry in entries.items() if isinstance(entry, Alias)}
    lines = [CudaStubWriter.head, f"from {PACKAGE}.bindings import driver as _driver, runtime as _runtime"]
    lines += [f"from {entry.module} import {entry.name} as {name}" for name, entry in aliases.items()]
    lines += [f"__all__ = {[name for name in entries if not name.startswith('_')]!r}", *_extras(module)]
    lines += [line for docs, form in forms for line in _Elsewhere(docs, entries).function(form, docs.of_form(form))]
    return "\n".join([*lines, ""])
