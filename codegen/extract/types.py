"""Converting libclang's types to the model's. Each named type is declared when it is first reached."""

from __future__ import annotations

import re
from collections.abc import Container

from clang import cindex
from clang.cindex import Cursor, CursorKind, Type, TypeKind

from codegen.description import ctype, model
from codegen.description.ctype import Array, CType, Named, Pointer
from codegen.extract.parser import evaluate

_ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)
_FUNCTIONS = (TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO)
VECTOR_TEMPLATE = re.compile(r"HIP_vector_type<([\w ]+), ([1-4])U?>")


class Unsupported(Exception):
    """The declaration cannot be described in C; the message is the reason that is listed."""


def _has_tag(cursor: Cursor) -> bool:
    """libclang reports a typedef's name for a type that has no tag, so the type's USR is consulted instead."""
    return not cursor.is_anonymous() and not re.search(r"@[SUE][Aa]@[^@]*$", cursor.get_usr())


def _is_anonymous_member(field: Cursor) -> bool:
    return not field.spelling.isidentifier()


def _default(param: Cursor) -> int | float | None:
    """A default argument, with a pointer as its address."""
    # An array's length is a child expression too.
    expressions = [child for child in param.get_children() if child.kind.is_expression()]
    if not expressions or param.type.kind in _ARRAYS:
        return None
    value = evaluate(expressions[-1])
    if value is None and param.type.get_canonical().kind == TypeKind.POINTER:
        *_, innermost = expressions[-1].walk_preorder()
        if innermost.kind in (CursorKind.GNU_NULL_EXPR, CursorKind.CXX_NULL_PTR_LITERAL_EXPR):
            return 0
        value = evaluate(innermost) if innermost.kind == CursorKind.INTEGER_LITERAL else None
    return None if isinstance(value, str) else value


class TypeReader:
    def __init__(self, shared: Container[str]) -> None:
        """`shared` holds the names that the library's dependencies declare."""
        self.declarations: dict[str, model.Declaration] = {}
        self._shared = shared
        self._open: set[str] = set()
        self._given_names: dict[int, str] = {}

    def add(self, declaration: model.Declaration) -> None:
        self.declarations.setdefault(declaration.name, declaration)

    def _known(self, name: str) -> bool:
        return name in self.declarations or name in self._shared or name in self._open

    def read(self, type_: Type, context: str) -> CType:
        """`context` is used to make up a name for an unnamed type."""
        const, kind = type_.is_const_qualified(), type_.kind
        if kind == TypeKind.ELABORATED:
            inner = self.read(type_.get_named_type(), context)
            return ctype.with_const(inner, const or inner.const)
        if kind == TypeKind.TYPEDEF:
            return ctype.with_const(self.typedef(type_.get_declaration()), const)
        if kind == TypeKind.POINTER:
            if type_.get_pointee().get_canonical().kind in _FUNCTIONS:
                return Named(self._callback(context, type_.get_pointee(), [], unnamed=True), const)
            return Pointer(self.read(type_.get_pointee(), context), const)
        if kind == TypeKind.CONSTANTARRAY:
            element = self.read(type_.element_type, context)
            return Array(ctype.with_const(element, const or element.const), type_.element_count)
        if kind == TypeKind.RECORD:
            return Named(self.record(type_.get_declaration(), context), const)
        if kind == TypeKind.ENUM:
            return Named(self.enum(type_.get_declaration(), context), const)
        name = type_.get_canonical().spelling.removeprefix("const ").removeprefix("volatile ")
        if name != "void" and name not in ctype.NUMBERS:
            raise Unsupported(f"C has no portable form of {name}")
        return Named(name, const)

    def param(self, type_: Type, context: str) -> CType:
        """As in C, an array parameter decays to a pointer."""
        if type_.kind in _ARRAYS:
            element = self.read(type_.element_type, context)
            return Pointer(ctype.with_const(element, element.const or type_.is_const_qualified()))
        result = ctype.with_const(self.read(type_, context), False)
        if type_.get_canonical().kind in _ARRAYS:
            return self.param(type_.get_canonical(), context)
        return result

    def params(self, cursors: list[Cursor], owner: str) -> tuple[model.Param, ...]:
        names = [cursor.spelling or f"arg{i}" for i, cursor in enumerate(cursors)]
        return tuple(
            model.Param(name, self.param(cursor.type, f"{owner}_{name}"), _default(cursor))
            for name, cursor in zip(names, cursors, strict=True)
        )

    def _callback(self, name: str, function: Type, cursors: list[Cursor], unnamed: bool) -> str:
        if not self._known(name):
            if function.get_canonical().is_function_variadic():
                raise Unsupported("variadic")
            types = function.get_canonical().argument_types()
            params = self.params(cursors, name) or tuple(
                model.Param(f"arg{i}", self.param(each, f"{name}_arg{i}")) for i, each in enumerate(types)
            )
            self.add(model.Callback(name, self.read(function.get_result(), f"{name}_result"), params, unnamed))
        return name

    def typedef(self, cursor: Cursor) -> CType:
        name, target = cursor.spelling, cursor.underlying_typedef_type
        if name in ctype.NUMBERS or self._known(name):
            return Named(name)
        canonical = target.get_canonical()
        vector = VECTOR_TEMPLATE.fullmatch(canonical.spelling)
        if vector and target.get_declaration().kind not in (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL):
            self._vector(name, canonical, vector[1], int(vector[2]))
            return Named(name)
        if target.kind == TypeKind.POINTER and canonical.get_pointee().kind in _FUNCTIONS:
            params = [child for child in cursor.get_children() if child.kind == CursorKind.PARM_DECL]
            return Named(self._callback(name, target.get_pointee(), params, unnamed=False))
        described = self.read(target, f"{name}_target")
        if described != Named(name):
            self.add(model.Typedef(name, described))
        return Named(name)

    def _vector(self, name: str, type_: Type, element: str, count: int) -> None:
        """libclang cannot list the fields that a template inherits, but HIP fixes them as x, y, z and w."""
        step = int(ctype.NUMBERS[element][1])
        fields = tuple(model.Field(axis, Named(element), i * step) for i, axis in enumerate("xyzw"[:count]))
        self.add(model.Record(name, size=type_.get_size(), align=type_.get_align(), fields=fields))

    def _name(self, cursor: Cursor, context: str) -> str:
        if cursor.is_anonymous():
            return self._given_names.setdefault(cursor.hash, context)
        if not cursor.spelling.isidentifier() or "<" in cursor.type.spelling:
            raise Unsupported("C++ template")
        if cursor.semantic_parent.kind == CursorKind.NAMESPACE:
            raise Unsupported("in a C++ namespace")
        return str(cursor.spelling)

    def enum(self, cursor: Cursor, context: str) -> str:
        name = self._name(cursor, context)
        if not self._known(name):
            members = {
                m.spelling: m.enum_value for m in cursor.get_children() if m.kind == CursorKind.ENUM_CONSTANT_DECL
            }
            self.add(model.Enum(name, members, cursor.enum_type.get_canonical().spelling, _has_tag(cursor)))
        return name

    def record(self, cursor: Cursor, context: str) -> str:
        name = self._name(cursor, context)
        if self._known(name):
            return name
        keyword = "union" if cursor.kind == CursorKind.UNION_DECL else "struct"
        definition = cursor.get_definition()
        # The fields of a FILE are private to the C library and differ between its versions, so it is opaque here.
        if definition is None or name == "_IO_FILE":
            self.add(model.Record(name, keyword, tagged=True))
            return name
        if any(child.kind == CursorKind.CXX_BASE_SPECIFIER for child in definition.get_children()):
            raise Unsupported("C++ class with a base")
        self._open.add(name)
        try:
            fields = self._fields(definition.type, name)
        finally:
            self._open.remove(name)
        # C++ scopes a nested type's tag to its parent, so C code cannot use that tag.
        unnamed = cursor.is_anonymous() or cursor.semantic_parent.kind in (
            CursorKind.STRUCT_DECL,
            CursorKind.UNION_DECL,
        )
        size, align = definition.type.get_size(), definition.type.get_align()
        self.add(model.Record(name, keyword, _has_tag(cursor) and not unnamed, unnamed, size, align, fields))
        return name

    def _fields(self, record: Type, owner: str) -> tuple[model.Field, ...]:
        fields = []
        counts = {"struct": 0, "union": 0}
        for cursor in record.get_fields():
            name = "" if _is_anonymous_member(cursor) else cursor.spelling
            context = f"{owner}_{name}"
            element = cursor.type.get_canonical()
            while element.kind == TypeKind.CONSTANTARRAY:
                element = element.element_type
            if element.kind == TypeKind.RECORD and element.get_declaration().is_anonymous():
                # hip-python's names for these types, which its programs may use.
                keyword = "union" if element.get_declaration().kind == CursorKind.UNION_DECL else "struct"
                context = f"{owner}_{keyword}_{counts[keyword]}"
                counts[keyword] += 1
            offset = cindex.conf.lib.clang_Cursor_getOffsetOfField(cursor)
            bits = cursor.get_bitfield_width() if cursor.is_bitfield() else 0
            fields.append(model.Field(name, self.read(cursor.type, context), offset if bits else offset // 8, bits))
        return tuple(fields)
