"""What AMD's wheels say of a library: declarations from their `cy*.pxd`, values and sizes from their built modules."""

import json
import re
import sys
from dataclasses import dataclass, field

from codegen.description import ctype
from tests.support.processes import python

VALUES = """
    import enum, importlib, json, sys
    sys.path.insert(0, sys.argv[1])
    members, constants, sizes = {}, {}, {}
    for name, each in vars(importlib.import_module(f"rocm.bindings.{sys.argv[2]}")).items():
        if isinstance(each, enum.EnumMeta):
            members |= {member: int(value) for member, value in each.__members__.items()}
        elif isinstance(each, type) and hasattr(each, "c_sizeof"):
            sizes[name] = each().c_sizeof()
        elif type(each) in (int, float, bytes):
            constants[name] = each.decode() if isinstance(each, bytes) else each
    print(json.dumps([members, constants, sizes]))
"""
_CYTHON_NUMBERS = {"_Bool": "bool", "bint": "bool", "ssize_t": "long"}
_FUNCTION = re.compile(r"cdef (.*?)(\w+)\((.*)\) (?:except|noexcept|nogil).*")
_CALLBACK = re.compile(r"ctypedef .*?\(\*(\w+)\)")
_BLOCK = re.compile(r"(?:cdef|ctypedef) (struct|union|enum) (\w+)(?: \S+)?:")
_POINTER_TO_ARRAY = re.compile(r"(.*)\((\*+)(\w+)\)(\[\d+\])")
_VARIABLE = re.compile(r'(.*?)(\w+)(?: "(\w+)")?((?:\[\d*\])*)')


def values(folder, library):
    """The enum members, the constants and the sizes of records, each by name."""
    return json.loads(python(VALUES, folder, library, command=(sys.executable, "-I", "-S"))[0])


def _variable(text):
    """The name and the type in a declaration such as `const char *names[4]`."""
    if to_array := _POINTER_TO_ARRAY.fullmatch(text.strip()):
        element, stars, name, dimensions = to_array.groups()
        return name, element + dimensions + stars
    spelling, name, c_name, dimensions = _VARIABLE.fullmatch(text.strip()).groups()
    return c_name or name, spelling + dimensions


@dataclass
class Declarations:
    """Types are kept as AMD spells them."""

    functions: dict = field(default_factory=dict)  # the result, and each parameter's name and type
    records: dict = field(default_factory=dict)  # each field's name and type
    typedefs: dict = field(default_factory=dict)
    enums: set = field(default_factory=set)
    callbacks: set = field(default_factory=set)

    def read(self, text):
        fields, depth = [], 0
        for line in text.splitlines():
            code = line.partition("#")[0].strip()
            indent = len(line) - len(line.lstrip())
            if not code or code == "pass":
                continue
            if depth and indent >= depth:
                fields.append(_variable(code))
                continue
            depth = 0
            if block := _BLOCK.fullmatch(code):
                fields, depth = [], indent + 1
                if block[1] == "enum":
                    self.enums.add(block[2])
                else:
                    self.records[block[2]] = fields
            elif callback := _CALLBACK.match(code):
                self.callbacks.add(callback[1])
            elif (function := _FUNCTION.fullmatch(code)) and not function[2].endswith("_has_symbol"):
                self.functions[function[2]] = function[1], [_variable(each) for each in function[3].split(",") if each]
            elif code.startswith("ctypedef "):
                name, spelling = _variable(code.removeprefix("ctypedef "))
                self.typedefs[name] = spelling

    def shape(self, spelling):
        """The type as the machine sees it: its array lengths and `*`, outermost first, and what is under them."""
        groups = reversed(re.findall(r"\*|(?:\[\d*\])+", spelling))
        layers = [layer for group in groups for layer in re.findall(r"\*|\d+|\[\]", group)]
        name = " ".join(word for word in re.findall(r"[A-Za-z_]\w*", spelling) if word not in ("const", "volatile"))
        name = _CYTHON_NUMBERS.get(name, name)
        if name in self.typedefs and name not in ctype.NUMBERS:
            inner, leaf = self.shape(self.typedefs[name])
            return layers + inner, leaf
        if name in self.callbacks:
            return layers, "callback"
        return layers, ctype.NUMBERS.get(name, name)


def declarations(folder, library, dependencies):
    """The library's own, and the same with its dependencies' beside them."""
    own, visible = Declarations(), Declarations()
    for name in [*dependencies, library]:
        text = (folder / f"rocm/bindings/cy{name}.pxd").read_text()
        visible.read(text)
    own.read(text)
    return own, visible
