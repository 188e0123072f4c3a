"""The reference: a page for each library, from what `help()` shows."""

from __future__ import annotations

import enum
import importlib
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from docstring_html import Page

from codegen.description import catalogue, generations
from codegen.emit.typedefs import usual_names
from codegen.files import write_if_changed
from codegen.plan import annotations as annotation_files
from codegen.plan.values import Values
from hip import types

_TITLES = ("Overview", "Functions", "Structs and handles", "Enums", "Constants", "Other names")


def _raw(html: str) -> str:
    """Sphinx would take minutes to parse thousands of docstrings as markup, so they are given to it as HTML."""
    return f".. raw:: html\n\n{textwrap.indent(html, '   ')}\n"


def _entry(directive: str, head: str, html: str) -> str:
    return f".. py:{directive}:: {head}\n\n{textwrap.indent(_raw(html), '   ')}"


def _typedefs(library: str) -> dict[str, str]:
    """The name that programs write for each of the library's classes, by the class's own name."""
    scope = generations.shipped()[library]
    usual = usual_names(Values(scope, annotation_files.load(scope)))
    return {kind.name: known_as.name for kind, known_as in usual.items() if kind.module == f"hip.{library}"}


def _main_names(module: ModuleType, typedefs: dict[str, str]) -> dict[str, str]:
    """For each name of the module, the one under which its object is described."""
    own_names = {name: getattr(getattr(module, name), "__name__", name) for name in module.__all__}
    return {name: typedefs[own] if typedefs.get(own) in own_names else own for name, own in own_names.items()}


def _sections(module: ModuleType, main_names: dict[str, str], page: Page) -> Iterator[tuple[str, str]]:
    for name in sorted(main_names, key=lambda name: (name.startswith("_"), name.lower())):
        value = getattr(module, name)
        if main_names[name] != name:
            yield "Other names", f"* ``{name}`` is ``{main_names[name]}``"
        elif inspect.isroutine(value):
            head = f"{name}({', '.join(inspect.signature(value).parameters)})"
            yield "Functions", _entry("function", head, page.docstring(value.__doc__ or ""))
        elif isinstance(value, enum.EnumMeta):
            members = [f"{key} = {each.value}" for key, each in value.__members__.items()]  # type: ignore[var-annotated]
            yield "Enums", _entry("class", name, page.docstring(value.__doc__ or "") + page.code(members))
        elif isinstance(value, type):
            yield "Structs and handles", _entry("class", name, page.docstring(value.__doc__ or ""))
        elif not isinstance(value, enum.Enum) or value.name != name:
            yield "Constants", f"* ``{name} = {value if isinstance(value, enum.Enum) else repr(value)}``"


def _library_page(library: str, module: ModuleType) -> str:
    main_names = _main_names(module, _typedefs(library))
    described = [name for name, main in main_names.items() if name == main and callable(getattr(module, name))]
    page = Page(module.__name__, described)
    parts: dict[str, list[str]] = {title: [] for title in _TITLES}
    # The overview keeps the headers' order, which groups the functions by topic, but has the `make_*` helpers last.
    ordered = sorted(described, key=lambda name: name.startswith("make_"))
    functions = {name: each.__doc__ or "" for name in ordered if inspect.isroutine(each := getattr(module, name))}
    parts["Overview"].append(_raw(page.overview(functions)))
    for title, text in _sections(module, main_names, page):
        parts[title].append(text)
    body = [f"{title}\n{'-' * len(title)}\n\n" + "\n".join(texts) for title, texts in parts.items() if texts]
    head = [f"{module.__name__}\n{'=' * 40}", f".. py:module:: {module.__name__}"]
    return "\n\n".join([*head, _raw(page.docstring(module.__doc__ or "")), *body]) + "\n"


def _types_page() -> str:
    page, entries = Page("hip.types", types.__all__), []
    for name in types.__all__:
        kind = getattr(types, name)
        members = [(key, inspect.getdoc(getattr(kind, key)) or "") for key in vars(kind) if not key.startswith("_")]
        entries.append(_entry("class", name, page.docstring(inspect.getdoc(kind) or "") + page.definitions(members)))
    return "hip.types\n=========\n\n.. py:module:: hip.types\n\n" + "\n".join(entries)


def write(folder: Path) -> None:
    write_if_changed(folder / "types.rst", _types_page())
    for name in catalogue.load():
        try:
            module = importlib.import_module(f"hip.{name}")
        except ModuleNotFoundError:
            continue  # left out of this build
        write_if_changed(folder / f"{name}.rst", _library_page(name, module))
