"""Which of the project's modules import which, read from the Python and Cython sources, generated ones included."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

# Functions that import the module which their first argument names.
_IMPORTERS = ("import_module", "__import__", "import_late", "hipb_library")
_CYTHON_FROM = re.compile(r"^[ \t]*from\s+([\w.]+)\s+c?import\s+(\([^)]*\)|[^\n#]*)", re.M)
_CYTHON_IMPORT = re.compile(r"^[ \t]*c?import\s+([^\n#]+)", re.M)
_CYTHON_CALL = re.compile(rf"""(?<!object )(?<!\*)\b(?:{"|".join(_IMPORTERS)})\((?:b?"([\w.]+)"[,)])?""")
_CYTHON_INCLUDE = re.compile(r'^include "(.+)"', re.M)
_DOCSTRING = re.compile(r'""".*?"""', re.S)

COMPUTED = "<a computed name>"


@dataclass(frozen=True)
class Import:
    importer: str
    imported: str  # a module, or COMPUTED


def _is_for_type_checkers(node):
    return isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")


def _running_nodes(node):
    yield node
    for child in node.orelse if _is_for_type_checkers(node) else ast.iter_child_nodes(node):
        yield from _running_nodes(child)


def _names_in_python(path, package):
    for node in _running_nodes(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _IMPORTERS:
            yield node.args[0].value if isinstance(node.args[0], ast.Constant) else COMPUTED


def _first_words(names):
    return [each.split()[0] for each in names.strip("()").split(",") if each.strip()]


def _names_in_cython(path):
    text = _DOCSTRING.sub("", path.read_text())
    for module, names in _CYTHON_FROM.findall(text):
        yield from (f"{module}.{name}" for name in _first_words(names))
    for names in _CYTHON_IMPORT.findall(text):
        yield from _first_words(names)
    yield from (name or COMPUTED for name in _CYTHON_CALL.findall(text))
    for included in _CYTHON_INCLUDE.findall(text):
        yield from _names_in_cython(path.parent / included)


def sources(root: Path, packages):
    """Each module's files. A Cython module may have two."""
    found = {}
    for package in packages:
        for path in sorted((root / package).rglob("*")):
            if path.suffix in (".py", ".pyx", ".pxd"):
                name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
                found.setdefault(name, []).append(path)
    return found


def _module_of(name, modules):
    """The module that holds `name`. For anything outside the project, its top-level package."""
    while name not in modules and "." in name:
        name = name.rpartition(".")[0]
    return name


def imports(root: Path, packages):
    modules, found = sources(root, packages), set()
    for module, paths in modules.items():
        for path in paths:
            package = ".".join(path.parent.relative_to(root).parts)
            names = _names_in_python(path, package) if path.suffix == ".py" else _names_in_cython(path)
            found.update(Import(module, _module_of(name, modules)) for name in names)
    return {each for each in found if each.importer != each.imported}
