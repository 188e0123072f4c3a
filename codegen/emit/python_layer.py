"""`<library>.pxd` and `.pyx`: the classes that Cython code can cimport, and the thunks. The rest is in the plans."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from codegen.description import model
from codegen.emit import thunks
from codegen.emit.docstrings import literal
from codegen.plan.library import LibraryPlan


@dataclass(frozen=True)
class _Method:
    head: str  # `{owner}` stands for an optional argument's default
    body: str
    static: bool = True


def _classes(plan: LibraryPlan) -> Iterator[tuple[str, list[_Method]]]:
    """Each class's head and methods. A class with no C name that users could write is made at run time."""
    callbacks = [each.name for each in plan.scope.all(model.Callback)]
    for c_name in [*plan.handles, *plan.records, *callbacks]:
        record, name = plan.records.get(c_name), plan.values.class_name(c_name)
        if c_name.startswith("__") or (record and record.record.unnamed):
            continue
        c_type = f"c{plan.library.name}.{c_name}"
        pointer = f"{c_type} *" if isinstance(plan.scope.types[c_name], model.Record) else c_type
        methods = [
            _Method(f"{pointer} getElementPtr(self) noexcept", f"<{pointer}>self._ptr", static=False),
            _Method(f"{name} fromPtr(void *ptr, bint owner={{owner}})", f"<{name}>core.wrap({name}, ptr, owner)"),
            _Method(f"{name} fromPyobj(object pyobj)", f"<{name}>core.convert({name}, pyobj)"),
        ]
        if record:
            methods.append(_Method(f"{name} new()", f"<{name}>core.new_struct({name}, NULL)"))
            methods.append(_Method(f"{name} fromValue({c_type} other)", f"<{name}>core.new_struct({name}, &other)"))
        base = "Struct"
        if not record:
            base = "Pointer" if c_name in callbacks else "Handle"
        yield f"cdef class {name}(core.{base}):", methods


def _class_text(plan: LibraryPlan, bodies: bool) -> str:
    lines = []
    for head, methods in _classes(plan):
        lines += ["", "", head]
        for method in methods:
            if method.static:
                lines.append("    @staticmethod")
            if bodies:
                lines += [f"    cdef {method.head.format(owner='False')}:", f"        return {method.body}"]
            else:
                lines.append(f"    cdef {method.head.format(owner='*')}")
    return "\n".join(lines) + "\n"


def pxd(plan: LibraryPlan) -> str:
    """Cython does not list a module as a dependency when it is cimported with `from package cimport module`."""
    name = plan.library.name
    memory = [each.name for each in plan.scope.all(model.Typedef) if plan.values.note(each.name).memory]
    aliases = "".join(f"from hip._runtime.core cimport Pointer as {each}\n" for each in memory)
    return f"""# The classes of {plan.module}. Generated: do not edit.
# cython: language_level=3

cimport hip._runtime.core as core
cimport hip.c{name} as c{name}
{aliases}{_class_text(plan, bodies=False)}"""


def pyx(plan: LibraryPlan, doc: str) -> str:
    name = plan.library.name
    table = thunks.table([thunks.signature(each, plan.scope) for each in plan.scope.functions.values()])
    return f'''# Generated: do not edit.
{literal(doc)}

from hip._runtime.slots cimport Thunk


cdef extern from *:
    """
{textwrap.indent(chr(10).join(table), "    ")}
    """
    Thunk hipb_find_thunk(const char *signature)


def _thunk(str signature):
    cdef Thunk found = hipb_find_thunk(signature.encode())
    if found == NULL:
        raise ImportError("{plan.module} is older than its plans: build it again")
    return <size_t><void *>found


def _address(name):
    from hip.c{name} import _library
    return _library.address(name)
{_class_text(plan, bodies=True)}

from hip._runtime.namespace import Namespace as _Namespace

_namespace = _Namespace(globals(), "_plans/{name}.jsonl", _thunk, _address)
'''
