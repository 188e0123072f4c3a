"""Reading one library's headers into its description."""

from __future__ import annotations

import dataclasses
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from clang.cindex import AvailabilityKind, Cursor, CursorKind, LinkageKind, TranslationUnit

from codegen.description import ctype, model
from codegen.description.catalogue import Library
from codegen.extract import headers
from codegen.extract.comments import Comments
from codegen.extract.macros import Macro, read_initializer, read_macros
from codegen.extract.parser import Parser, evaluate
from codegen.extract.types import VECTOR_TEMPLATE, TypeReader, Unsupported

_RECORDS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_DECL)
_TYPEDEFS = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
_TYPES = (*_TYPEDEFS, CursorKind.ENUM_DECL)
_TEMPLATES = (CursorKind.FUNCTION_TEMPLATE, CursorKind.CLASS_TEMPLATE, CursorKind.TYPE_ALIAS_TEMPLATE_DECL)


@dataclasses.dataclass(frozen=True)
class Extracted:
    description: model.Description
    documentation: dict[str, str]  # by function
    files: list[Path]  # every header that was read


@cache
def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase("/".join(Path(path).parts[-1 - each.count("/") :]), each) for each in patterns)


def _top_level(parent: Cursor) -> Iterator[Cursor]:
    for cursor in parent.get_children():
        if cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from _top_level(cursor)
        elif cursor.location.file:
            yield cursor


def _parse(parser: Parser, shared: Container[str]) -> tuple[TranslationUnit, list[Cursor]]:
    """A template has no layout until it is instantiated, so vector types that are not in `shared` are instantiated."""
    unit = parser.parse()
    cursors = list(_top_level(unit.cursor))
    vectors = [
        cursor.spelling
        for cursor in cursors
        if cursor.kind in _TYPEDEFS
        and cursor.spelling not in shared
        and VECTOR_TEMPLATE.fullmatch((type_ := cursor.underlying_typedef_type.get_canonical()).spelling)
        and type_.get_size() < 0
    ]
    if not vectors:
        return unit, cursors
    unit = parser.parse("".join(f"static_assert(sizeof({name}));\n" for name in vectors))
    return unit, list(_top_level(unit.cursor))


class _Extraction:
    def __init__(self, library: Library, parser: Parser, dependencies: tuple[model.Description, ...]) -> None:
        self.library, self.parser, self.dependencies = library, parser, dependencies
        self.reader = TypeReader(self.description(()).types)
        self.skipped: dict[str, str] = {}
        self.comments = Comments()
        self.documentation: dict[str, str] = {}  # by symbol

    def description(self, declarations: tuple[model.Declaration, ...], version: str = "") -> model.Description:
        return model.Description(self.library.name, version, declarations, self.dependencies)

    def scope(self) -> model.Description:
        return self.description(tuple(self.reader.declarations.values()))

    def run(self) -> Extracted:
        owns, borrows = tuple(self.library.owns), tuple(self.library.borrows)
        macros: dict[str, Macro] = {}
        unit, cursors = _parse(self.parser, self.scope().types)
        for cursor in cursors:
            path = cursor.location.file.name
            if not (_matches(path, owns) or (cursor.kind in _TYPES and _matches(path, borrows))):
                continue
            if cursor.kind == CursorKind.MACRO_DEFINITION:
                macros[cursor.spelling] = Macro.read(cursor)
                continue
            try:
                self._declaration(cursor)
            except Unsupported as reason:
                self.skipped.setdefault(cursor.spelling, str(reason))
        self._macros(macros)
        for name, why in self.skipped.items():
            self.reader.add(model.Skipped(name, why))
        found = self.reader.declarations
        parts = [
            str(each.value) for name in self.library.version if isinstance(each := found.get(name), model.Constant)
        ]
        description = self.description(tuple(found.values()), ".".join(parts))
        documentation = {name: self.documentation.get(each.symbol, "") for name, each in description.functions.items()}
        files = dict.fromkeys(Path(each.include.name) for each in unit.get_includes())
        return Extracted(description, {name: text for name, text in documentation.items() if text}, list(files))

    def _declaration(self, cursor: Cursor) -> None:
        kind = cursor.kind
        if kind == CursorKind.FUNCTION_DECL:
            self._function(cursor)
        elif kind in _TYPEDEFS:
            self.reader.typedef(cursor)
        elif kind == CursorKind.ENUM_DECL and cursor.is_anonymous():
            for member in cursor.get_children():
                if member.kind == CursorKind.ENUM_CONSTANT_DECL:
                    type_ = ctype.Named(cursor.enum_type.get_canonical().spelling)
                    self.reader.add(model.Constant(member.spelling, type_, member.enum_value))
        elif kind == CursorKind.ENUM_DECL:
            self.reader.enum(cursor, "")
        elif kind in _RECORDS and not cursor.is_anonymous():
            self.reader.record(cursor, "")
        elif kind == CursorKind.VAR_DECL:
            value = evaluate(cursor) if cursor.type.is_const_qualified() else None
            if value is None:
                raise Unsupported("variable")
            type_of_value = ctype.with_const(self.reader.read(cursor.type, cursor.spelling), False)
            self.reader.add(model.Constant(cursor.spelling, type_of_value, value))
        elif kind in _TEMPLATES:
            raise Unsupported("C++ template")
        elif kind == CursorKind.NAMESPACE and cursor.spelling:
            raise Unsupported("C++ namespace")

    def _function(self, cursor: Cursor) -> None:
        name = cursor.spelling
        inline = cursor.get_definition() is not None or cursor.linkage != LinkageKind.EXTERNAL
        if inline and not name.startswith("make_"):
            raise Unsupported("inline only")
        symbol = cursor.mangled_name
        if not inline and symbol != name and name not in self.library.mangled:
            raise Unsupported("C++ linkage")
        if cursor.type.get_canonical().is_function_variadic():
            raise Unsupported("variadic")
        result = ctype.with_const(self.reader.read(cursor.result_type, f"{name}_result"), False)
        params = self.reader.params(list(cursor.get_arguments()), name)
        if inline:
            self._constructor(model.Constructor(name, result, params))
        else:
            deprecated = cursor.availability == AvailabilityKind.DEPRECATED
            renamed = "" if symbol == name else symbol
            self.reader.add(model.Function(name, result, params, renamed, deprecated))
            self.documentation[symbol] = self.documentation.get(symbol) or self.comments.of(cursor)

    def _constructor(self, helper: model.Constructor) -> None:
        scope = self.scope()
        record = scope.declaration(helper.result)
        fields = record.fields if isinstance(record, model.Record) else ()
        if not fields or [scope.sizeof(f.type) for f in fields] != [scope.sizeof(p.type) for p in helper.params]:
            raise Unsupported("inline only")
        self.reader.add(helper)

    def _macros(self, macros: dict[str, Macro]) -> None:
        identities = {macro.name for macro in macros.values() if macro.is_identity}
        for macro in list(macros.values()):
            if self._rename(macro.unwrapped(identities)):
                del macros[macro.name]
        scope = self.scope()
        for name, type_name in self.library.initializers.items():
            record = scope.declaration(ctype.Named(type_name))
            if name in macros and isinstance(record, model.Record):
                try:
                    self.reader.add(read_initializer(name, type_name, record, self.parser))
                except Unsupported as reason:
                    self.skipped[name] = str(reason)
                del macros[name]
        read_macros(list(macros.values()), self.parser, self.reader, {*scope.types, *scope.members, *scope.functions})

    def _rename(self, macro: Macro) -> bool:
        """`#define f f_v2` makes `f` the function's name and `f_v2` only its symbol."""
        found = self.reader.declarations
        function = found.get(macro.target or "")
        if not isinstance(function, model.Function) or macro.params is not None:
            return False
        if function.name == macro.name or not function.name.startswith(macro.name):
            return False
        renamed = dataclasses.replace(function, name=macro.name, renamed=function.name)
        found.pop(macro.name, None)
        kept = (renamed if each is function else each for each in found.values())
        self.reader.declarations = {each.name: each for each in kept}
        return True


def read(library: Library, include_dirs: list[Path], dependencies: tuple[model.Description, ...] = ()) -> Extracted:
    """Reads `library` from the headers under `include_dirs`, sharing the types of `dependencies`."""
    parser = Parser(headers.of_library(library, include_dirs), include_dirs, library.flags)
    return _Extraction(library, parser, dependencies).run()


def extract(
    library: Library, include_dirs: list[Path], dependencies: tuple[model.Description, ...] = ()
) -> model.Description:
    return read(library, include_dirs, dependencies).description


def read_all(libraries: list[Library], include_dirs: list[Path]) -> tuple[dict[str, Extracted], dict[str, str]]:
    """The libraries that were found, and why each other is absent. A user of an absent library's types adopts them."""
    found: dict[str, Extracted] = {}
    absent = {}
    for library in libraries:
        present = tuple(found[name].description for name in library.depends if name in found)
        try:
            found[library.name] = read(library, include_dirs, present)
        except headers.MissingHeader as missing:
            absent[library.name] = str(missing)
    return found, absent


def extract_all(libraries: list[Library], include_dirs: list[Path]) -> list[model.Description]:
    """The descriptions of `libraries`. It is an error if one is absent."""
    found, absent = read_all(libraries, include_dirs)
    if absent:
        raise headers.MissingHeader("; ".join(f"{name}: {reason}" for name, reason in absent.items()))
    return [each.description for each in found.values()]
