"""The reference: a page for each library, from what `help()` shows."""

from __future__ import annotations

import enum
import importlib
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from codegen.description import catalogue
from codegen.files import write_if_changed
from hip import types


def _entry(directive: str, head: str, text: str) -> str:
    text = "\n".join(textwrap.fill(line, 84, subsequent_indent=" " * 8) for line in text.splitlines())
    return f".. py:{directive}:: {head}\n\n   .. code-block:: text\n\n{textwrap.indent(text, ' ' * 6)}\n"


def _sections(module: ModuleType) -> Iterator[tuple[str, str]]:
    for name in sorted(module.__all__):
        value = getattr(module, name)
        own_name = getattr(value, "__name__", name)
        if own_name != name:
            yield "Other names", f"* ``{name}`` is ``{own_name}``"
        elif inspect.isroutine(value):
            yield (
                "Functions",
                _entry("function", f"{name}({', '.join(inspect.signature(value).parameters)})", value.__doc__ or ""),
            )
        elif isinstance(value, enum.EnumMeta):
            members = "\n".join(f"{key} = {each.value}" for key, each in value.__members__.items())  # type: ignore[var-annotated]
            yield "Enums", _entry("class", name, members or "No members.")
        elif isinstance(value, type):
            yield "Structs and handles", _entry("class", name, value.__doc__ or "")
        elif not isinstance(value, enum.Enum) or value.name != name:
            yield "Constants", f"* ``{name} = {value if isinstance(value, enum.Enum) else repr(value)}``"


def _library_page(module: ModuleType) -> str:
    parts: dict[str, list[str]] = {
        key: [] for key in ("Functions", "Enums", "Structs and handles", "Constants", "Other names")
    }
    for title, text in _sections(module):
        parts[title].append(text)
    body = [f"{title}\n{'-' * len(title)}\n\n" + "\n".join(texts) for title, texts in parts.items() if texts]
    return (
        "\n\n".join(
            [f"{module.__name__}\n{'=' * 40}", f".. py:module:: {module.__name__}", module.__doc__ or "", *body]
        )
        + "\n"
    )


def _types_page() -> str:
    entries = []
    for name in types.__all__:
        kind = getattr(types, name)
        members = {key: getattr(kind, key).__doc__ for key in vars(kind) if not key.startswith("_")}
        lines = [f"\n{key}" + f": {' '.join(text.split())}" if text else f"\n{key}" for key, text in members.items()]
        entries.append(_entry("class", name, "\n".join([inspect.getdoc(kind) or name, *lines])))
    return "hip.types\n=========\n\n.. py:module:: hip.types\n\n" + "\n".join(entries)


def write(folder: Path) -> None:
    write_if_changed(folder / "types.rst", _types_page())
    for name in catalogue.load():
        try:
            module = importlib.import_module(f"hip.{name}")
        except ModuleNotFoundError:
            continue  # left out of this build
        write_if_changed(folder / f"{name}.rst", _library_page(module))
