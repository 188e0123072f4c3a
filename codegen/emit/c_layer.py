"""`c<library>.pxd` and `.pyx`: the C layer that Cython code cimports."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from codegen.description import abi, ctype, generations, model
from codegen.description.catalogue import Library
from codegen.description.ctype import VOID, CType, Named, Pointer
from codegen.emit import c_header, c_translation
from codegen.emit.c_text import PREFIX, declare, parameters, prefixed
from codegen.names import cython_name

BUILT_INTO_CYTHON = {"ssize_t"}  # typedefs of the C library that must not be declared again
_CYTHON_NUMBERS = {"bool": "hipb_bool"}


def _cython(type_: CType, name: str = "") -> str:
    return declare(type_, name, lambda each: _CYTHON_NUMBERS.get(each, each))


@dataclass(frozen=True)
class Naming:
    prefix: str = PREFIX  # of every name in C
    modules: str = "hip.c"  # followed by a library's name

    def both(self, name: str, c_name: str = "") -> str:
        return f'{cython_name(name)} "{self.prefix}{c_name or name}"'


def _params(params: Iterable[model.Param]) -> str:
    return ", ".join(_cython(param.type, cython_name(param.name)) for param in params)


def _lenient(param: model.Param) -> model.Param:
    """Modules written for hip-python pass `unsigned long *` for `size_t *`. They are one type to C, which still
    checks the argument, and two to Cython."""
    if isinstance(param.type, Pointer) and ctype.with_const(param.type.to, False) == Named("size_t"):
        return replace(param, type=Pointer(ctype.with_const(VOID, param.type.to.const)))
    return param


def _failure(function: model.Function, scope: model.Description, library: Library, names: Naming) -> tuple[str, str]:
    """The value that the C function returns with an exception set, and the matching `except` clause."""
    result, found = scope.resolve(function.result), scope.declaration(function.result)
    spelled = declare(function.result, "", prefixed(names.prefix))
    if isinstance(found, model.Enum):
        member = library.not_supported if library.not_supported in found.members else list(found.members)[-1]
        return names.prefix + member, f"except? {member}"
    if isinstance(found, model.Record):
        return f"HIPB_ZERO({spelled})", "except *"
    if isinstance(result, Pointer) or found:
        return "NULL", "except? NULL"
    return f"({spelled})-1", "except? -1"


def _definitions(scope: model.Description, library: Library, names: Naming) -> Iterator[str]:
    spell = prefixed(names.prefix)
    yield from c_header.types(scope, names.prefix)
    for each in scope.functions.values():
        arguments = ", ".join(f"a{i}" for i in range(len(each.params)))
        call = f'"{names.modules}{library.name}", "{each.name}", {names.prefix}{each.name}, '
        call += f"({parameters(each.params, spell, False)}), ({arguments})"
        if each.result == VOID:
            yield f"HIPB_PROCEDURE({call})"
        else:
            failure, _ = _failure(each, scope, library, names)
            yield f"HIPB_FUNCTION({call}, {declare(each.result, '', spell)}, {failure})"


def _function(function: model.Function, name: str, scope: model.Description, library: Library, names: Naming) -> str:
    head = f"{names.both(name, function.name)}({_params(map(_lenient, function.params))})"
    if function.result == VOID:
        return f"int {head} except -1"
    return f"{_cython(function.result, head)} {_failure(function, scope, library, names)[1]}"


def _declarations(scope: model.Description, library: Library, names: Naming) -> Iterator[str]:
    yield from (
        f"ctypedef {each.keyword} {names.both(each.name)}" for each in scope.all(model.Record) if not each.opaque
    )
    for record in scope.all(model.Record):
        if record.opaque:
            yield f"ctypedef {record.keyword} {names.both(record.name)}:\n    pass"
    for each in scope.declarations:
        if isinstance(each, model.Enum):
            members = "".join(f"\n    {names.both(member)}" for member in each.members) or "\n    pass"
            yield f"ctypedef enum {names.both(each.name)}:{members}"
        elif isinstance(each, model.Record) and not each.opaque:
            fields = [_cython(f.type, f'{cython_name(f.name)} "{f.name}"') for f in scope.flat_fields(each)]
            fields = [_without_plain_c_name(field) for field in fields] or ["pass"]
            yield f"ctypedef {each.keyword} {names.both(each.name)}:" + "".join(f"\n    {field}" for field in fields)
        elif isinstance(each, model.Typedef) and each.name not in BUILT_INTO_CYTHON:
            yield "ctypedef " + _without_plain_c_name(_cython(each.type, names.both(each.name)))
        elif isinstance(each, model.Callback):
            yield f"ctypedef {_cython(each.result, f'(*{names.both(each.name)})({_params(each.params)})')} noexcept"
        elif isinstance(each, model.Constant | model.Initializer):
            yield _cython(each.type, names.both(each.name))
        elif isinstance(each, model.Constructor):
            yield _cython(each.result, f"{names.both(each.name)}({_params(each.params)})")
        elif isinstance(each, model.Function):
            yield _function(each, each.name, scope, library, names)
    for alias in scope.all(model.Alias):
        if alias.target in scope.functions:
            yield _function(scope.functions[alias.target], alias.name, scope, library, names)
        elif alias.target in scope.members:
            yield _cython(Named(scope.members[alias.target].name), names.both(alias.name, alias.target))
        else:
            yield f"ctypedef {alias.target} {names.both(alias.name, alias.target)}"


def _without_plain_c_name(declaration: str) -> str:
    """Drops the quoted C name from a declaration if it equals the Cython name."""
    before, c_name, after = declaration.split('"')
    return before.rstrip() + after if before.split()[-1].lstrip("*(") == c_name else declaration


def pxd(scope: model.Description, library: Library, naming: Naming | None = None) -> str:
    names = naming or Naming()
    head = [
        f"# The C API of {library.name} {scope.version}. Generated: do not edit.",
        "# A function finds its symbol at its first call, and raises in its caller if there is none.",
        "# cython: language_level=3",
        "",
        "from libc.stdint cimport *",
        "from hip._loader.first_call cimport hipb_bool",
        *(f"from {names.modules}{each.library} cimport *" for each in scope.dependencies),
        "",
        "cdef extern from * nogil:",
    ]
    verbatim = "\n".join(['r"""', *_definitions(scope, library, names), '"""'])
    body = "\n".join([verbatim, *_declarations(scope, library, names)])
    return "\n".join(head) + "\n" + textwrap.indent(body, "    ") + "\n"


def pyx(scope: model.Description, library: Library, rocm: str) -> str:
    """`rocm` names the generation of the headers, such as "7.2"."""
    others = "".join(
        f"\n        Generation{(each.rocm, each.soname, each.difference.changed, each.difference.symbols)!r},"
        for each in generations.others(library, scope, rocm)
    )
    back_ends = abi.compare(scope, committed := generations.of_back_ends(library, scope))
    translated, translators = c_translation.translators(scope, committed, library)
    backend_symbols = back_ends.symbols | {
        name: committed.functions[name].symbol if name in translated else "" for name in back_ends.changed
    }
    verbatim = textwrap.indent("\n".join(['"""', *translators, '"""']), "    ")
    status = scope.declaration(Named(library.status)) if library.status else None
    code = status.members.get(library.not_supported, 1) if isinstance(status, model.Enum) else 1
    functions = scope.functions.values()
    statusless = [each.name for each in functions if status is None or scope.declaration(each.result) is not status]
    version_call = library.version_call if library.version_call in scope.functions else ""
    return f'''# Generated: do not edit.
"""Where the symbols of {library.name} come from. Set `DLL` before the first call to choose the library's file."""

from hip._loader.first_call cimport hipb_library

from hip._loader.catalogue import Entry, Generation
from hip._loader.library import Library

DLL = {library.sonames[-1].encode()!r}


cdef extern from *:
{verbatim}
    void *hipb_translate(const char *function, void *target)


def _translate(bytes function, size_t target):
    return <size_t>hipb_translate(function, <void *>target)


cdef int not_supported() noexcept nogil:
    return {code}


_entry = Entry(
    name={library.name!r},
    version={scope.version!r},
    rocm={rocm!r},
    soname={generations.soname(library, scope)!r},
    version_call={version_call!r},
    symbols={ {each.name: each.symbol for each in functions if each.renamed}!r},
    statusless={statusless!r},
    not_supported=<size_t><void *>not_supported,
    other_generations=[{others}
    ],
    backend_symbols={backend_symbols!r},
    translate=_translate,
    other_sonames={library.other_sonames!r},
)
_library = Library(_entry, lambda: DLL)
hipb_library(b"hip.c{library.name}")  # cached now, for a first call while Python exits
'''
