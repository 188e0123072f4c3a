"""Fills a library's module from its plan file. Each name is made at its first use, which keeps the import fast.

The file's first line is an index of where each name's line starts. `codegen/plan/schema.py` defines the lines.
"""

from __future__ import annotations

import os
import sys

from hip._imports import import_late, revive
from hip._runtime import core

TYPE_CHECKING = False
if TYPE_CHECKING:
    import mmap
    from collections.abc import Callable
    from typing import Any

    Plan = dict[str, Any]


def find(module: str, name: str) -> Any:
    return getattr(import_late(module), name)


# cloudpickle knows only the exact class of modules, and falls back on this for a subclass.
core.complete_class(core.LazyModule, {"__reduce__": lambda module: (import_late, (module.__name__,))})


class _Unsigned(int):
    """An unsigned macro too large for an int. As in C, it equals the negative int with its bits, which is the value
    that hip-python gives it."""

    def __eq__(self, other: object) -> bool:
        return other in (int(self), int(self) - 2**32)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__


class Namespace:
    def __init__(
        self, variables: dict[str, Any], plans: str, thunk: Callable[[str], int], resolve: Callable[[str], int]
    ) -> None:
        """`variables` are the module's globals, and `plans` is the plan file's path from the module's folder.

        `thunk` gives the address of the thunk for a C signature, and `resolve` the address of a function by its name.
        """
        self._variables, self._thunk, self._resolve = variables, thunk, resolve
        self._module: str = variables["__name__"]
        self._path = os.path.join(os.path.dirname(variables["__file__"]), plans)
        self._opened: tuple[mmap.mmap, bytes] | None = None
        # A compiled class is hidden until its plan has given it its fields.
        compiled = [k for k, v in variables.items() if isinstance(v, type) and v.__module__ == self._module]
        self._compiled = {name: variables.pop(name) for name in compiled}
        variables.update(__getattr__=self.attribute, __dir__=self.names)
        if self._module in sys.modules:
            sys.modules[self._module].__class__ = core.LazyModule

    def _file(self) -> tuple[mmap.mmap, bytes]:
        revive()
        import mmap

        if self._opened is None:
            with open(self._path, "rb") as file:
                index = file.readline()
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._opened = data, index
        return self._opened

    def plan(self, name: str) -> Plan | None:
        data, index = self._file()
        # Searching the index is far quicker than parsing it, and most programs use only a few names.
        key = b'"%s":' % name.encode(errors="replace")
        found = index.find(key)
        offset = index[found + len(key) : found + len(key) + 20].replace(b"}", b",").partition(b",")[0]
        if found < 0 or not name.isidentifier() or not offset.isdigit():
            return None
        start = len(index) + int(offset)
        line = data[start : data.find(b"\n", start)]
        return core.parse_json(line)  # type: ignore[no-any-return]

    def _own_names(self) -> list[str]:
        return list(core.parse_json(self._file()[1])["own"])

    def names(self) -> list[str]:
        return sorted({*self._variables, *self._own_names()})

    def attribute(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in self._own_names() if not each.startswith("_")]
        # The import system probes for names such as __path__, which should not cause the file to be read.
        plan = None if name.startswith("__") and name.islower() and name.endswith("__") else self.plan(name)
        if plan is None:
            raise AttributeError(f"module {self._module!r} has no attribute {name!r}", name=name)
        made = getattr(self, f"_make_{plan['kind']}")(name, plan)
        # If threads race here, all of them get the object that was stored first. Without the GIL, every look-up that
        # passes a key would contend for its reference count, unless it is interned.
        return self._variables.setdefault(sys.intern(str(name)), made)

    def _make_function(self, name: str, plan: Plan) -> Any:
        symbol = plan["symbol"]

        def resolve(wanted: str) -> int:
            revive()
            return self._resolve(symbol if wanted == name else wanted)

        function = core.Function(name, plan, self._thunk(plan["signature"]), resolve)
        adapter = find(*plan["adapter"].rsplit(".", 1)) if plan["adapter"] else None
        return core.builtin(function, self._module, adapter, plan["adapt_while"])

    def _make_enum(self, name: str, plan: Plan) -> Any:
        from hip._runtime import enums

        return enums.make(name, self._module, plan)

    def _make_member(self, name: str, plan: Plan) -> Any:
        return find(plan["module"], plan["enum"])[name]

    def _make_alias(self, name: str, plan: Plan) -> Any:
        target = find(plan["module"], plan["name"]) if plan["name"] else import_late(plan["module"])
        for old_name, member in plan["old_members"].items():
            if old_name not in target.__members__:
                setattr(target, old_name, target[member])
        return target

    def _make_constant(self, name: str, plan: Plan) -> Any:
        value = plan["value"]
        if isinstance(value, str):
            return value.encode()
        return core.load_value(plan["type"], value.to_bytes(8, "little")) if plan["type"] else value

    def _make_unsigned(self, name: str, plan: Plan) -> Any:
        return _Unsigned(plan["value"])

    def _make_initializer(self, name: str, plan: Plan) -> Any:
        return find(plan["module"], plan["name"])(**plan["values"])

    def _make_constructor(self, name: str, plan: Plan) -> Any:
        from hip._runtime import records

        return records.constructor(name, self._module, find(plan["module"], plan["name"]), plan)

    def _class(self, name: str, base: type) -> type:
        attributes = {"__slots__": (), "__module__": self._module}
        return self._compiled.get(name) or core.immortal(type(name, (base,), attributes))

    def _make_handle(self, name: str, plan: Plan) -> type:
        kind = self._class(name, core.Handle)
        attributes: Plan = {"__doc__": plan["doc"], "_stands_for": tuple(plan["stands_for"])}
        attributes["_is_address"] = plan["is_address"]
        if plan["stream"]:
            attributes["__cuda_stream__"] = lambda self: (0, int(self))
        core.complete_class(kind, attributes)
        return kind

    def _make_struct(self, name: str, plan: Plan) -> type:
        from hip._runtime import records

        kind = self._class(name, core.Struct)
        core.complete_class(kind, records.attributes(kind, plan))
        return kind

    def _make_callback(self, name: str, plan: Plan) -> type:
        kind = self._class(name, core.Pointer)
        core.complete_class(kind, {"__doc__": plan["doc"]})
        return kind
