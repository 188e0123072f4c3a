"""`rocm.bindings.<library>`: the objects of `hip.<library>`, but for the few functions whose form differs."""

from __future__ import annotations

import importlib
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _has_symbol(library: str, name: str | bytes | bytearray) -> bool:
    if not isinstance(name, str | bytes | bytearray):
        raise TypeError(f"has_symbol() argument 'name': expected str or bytes, got {type(name).__name__}")
    text = name if isinstance(name, str) else os.fsdecode(bytes(name))
    loader = importlib.import_module(f"hip.c{library}")._library
    try:
        return text.isascii() and text.isidentifier() and loader.address(text) != loader.entry.not_supported
    except RuntimeError:
        return False


def fill(
    variables: dict[str, Any],
    library: str,
    status: str,
    given_status: list[str],
    given_errno: list[str],
    keywords: dict[str, dict[str, str]],
    aliases: dict[str, str],
    docs: dict[str, str],
) -> None:
    """Makes the module with these `variables` take each name from `hip.<library>` when it is first asked for.

    The functions in `given_status` gain the success of the enum `status` in front of their results, and those in
    `given_errno` gain `errno` and HIP's last error after them. `keywords` maps our names of parameters to AMD's,
    and `aliases` maps AMD's names of classes to ours. `docs` has the docstrings of the functions that differ.
    """
    source = importlib.import_module(f"hip.{library}")

    def has_symbol(name: str | bytes | bytearray) -> bool:
        """Whether the function can be called: the library or the back end has it, with the bindings' ABI."""
        return _has_symbol(library, name)

    def attribute(name: str) -> Any:
        if name == "__all__":
            return [*source.__all__, "has_symbol"]
        if name.startswith("__") and name.endswith("__") and name.islower():
            raise AttributeError(f"module {variables['__name__']!r} has no attribute {name!r}", name=name)
        found = getattr(source, aliases.get(name, name))
        if name in given_status or name in given_errno or name in keywords:
            from hip._rocm_names import forms

            if name in given_status:
                found = forms.with_status(found, getattr(source, status)(0))
            if name in given_errno:
                found = forms.with_errno(found)
            if name in keywords:
                found = forms.with_keywords(found, keywords[name])
            found.__module__, found.__doc__ = variables["__name__"], docs.get(name)
        return variables.setdefault(name, found)

    variables.update(has_symbol=has_symbol, __getattr__=attribute, __dir__=lambda: sorted({*variables, *dir(source)}))
