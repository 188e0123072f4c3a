"""The modules of `rocm.bindings`, which give a library the names and forms of AMD's hip-python 10."""

from __future__ import annotations

from dataclasses import replace

from codegen.description import model
from codegen.emit.docstrings import Docstrings
from codegen.emit.stubs import StubWriter
from codegen.plan.functions import FunctionPlan
from codegen.plan.library import LibraryPlan

_GENERATED = "# Generated: do not edit."
_HAS_SYMBOL = "def has_symbol(name: str | builtins.bytes | bytearray) -> bool: ..."

_ERRNO_RESULTS = [
    ("errno", "int", "The C library's `errno` if `value` is negative, and otherwise 0."),
    ("hip_error", "int", "HIP's last error if `value` is negative, and otherwise 0."),
]


def _given_status(plan: LibraryPlan) -> list[str]:
    """AMD gives success to each function that returns no status, if others of its library return one."""
    lacking = [name for name, each in plan.functions.items() if not each.status]
    return lacking if len(lacking) < len(plan.functions) else []


def _callback_names(plan: LibraryPlan) -> dict[str, str]:
    """From AMD's name to ours, for each function pointer type that is spelled out in a parameter or a field."""
    unnamed = {each.name for each in plan.scope.all(model.Callback) if each.unnamed}
    owners = {each.name: [param.type for param in each.params] for each in plan.scope.functions.values()}
    owners |= {each.name: [field.type for field in each.fields] for each in plan.scope.all(model.Record)}
    found: dict[str, str] = {}
    for owner, types in owners.items():
        callbacks = [str(each) for each in types if str(each) in unnamed]
        found |= {f"{owner}_anon_funptr_{number}": name for number, name in enumerate(callbacks)}
    return found


def _as_amd_has_it(function: FunctionPlan, plan: LibraryPlan) -> FunctionPlan:
    renamed = plan.library.amd_keywords.get(function.function.name, {})
    params = tuple(replace(each, name=renamed.get(each.name, each.name)) for each in function.params)
    return replace(function, params=params, status=plan.status if _given_status(plan) else function.status)


def _differing(docs: Docstrings) -> dict[str, str]:
    """The docstring of each function whose form is not that of its namesake in `hip`."""
    plan, library = docs.plan, docs.plan.library
    names = {*_given_status(plan), *library.sets_errno, *library.amd_keywords} & plan.functions.keys()
    return {
        name: docs.of_form(
            _as_amd_has_it(plan.functions[name], plan), _ERRNO_RESULTS if name in library.sets_errno else ()
        )
        for name in sorted(names)
    }


def _module(plan: LibraryPlan, differing: dict[str, str]) -> str:
    library = plan.library
    return f'''{_GENERATED}
"""`{plan.module}`, with the calling forms of AMD's hip-python 10."""

from hip._rocm_names.modules import fill as _fill

_fill(
    globals(),
    library={library.name!r},
    status={library.status!r},
    given_status={_given_status(plan)!r},
    given_errno={library.sets_errno!r},
    keywords={library.amd_keywords!r},
    aliases={_callback_names(plan)!r},
    docs={differing!r},
)
'''


def _stub(writer: StubWriter, public: list[str], differing: dict[str, str]) -> str:
    plan, library, definitions = writer.plan, writer.plan.library, [_HAS_SYMBOL]
    for name, doc in differing.items():
        for line in writer.function(_as_amd_has_it(plan.functions[name], plan), doc):
            if name in library.sets_errno:
                line = line.replace("-> tuple[int]", "-> tuple[int, int, int]")
            definitions.append(line)
    definitions += [f"{amds} = {ours}" for amds, ours in _callback_names(plan).items()]
    imports = [f"import {module} as _{module.replace('.', '_')}" for module in sorted(writer.imports)]
    imports += [f"from {plan.module} import {name} as {name}" for name in public if name not in differing]
    return "\n".join([writer.head, *imports, "", f"__all__ = {[*public, 'has_symbol']!r}", "", *definitions, ""])


def _c_layer_module(library: str) -> str:
    return f"""{_GENERATED}
import sys

from hip import c{library}

# A thread that waits for this import is given the module that is replaced here.
__getattr__ = c{library}.__getattribute__
sys.modules[__name__] = c{library}
"""


def files(docs: Docstrings, public: list[str]) -> dict[str, str]:
    """The text of each file in `rocm/bindings`. `public` are the names of the library's module in `hip`."""
    plan, differing = docs.plan, _differing(docs)
    ours, name = plan.library.name, plan.library.amd_name or plan.library.name
    return {
        f"{name}.py": _module(plan, differing),
        f"{name}.pyi": _stub(StubWriter(docs), public, differing),
        f"{name}.pxd": f"{_GENERATED}\nfrom hip.{ours} cimport *\n",
        f"cy{name}.pxd": f"{_GENERATED}\nfrom hip.c{ours} cimport *\n",
        f"cy{name}.py": _c_layer_module(ours),
    }
