"""Descriptions as JSON, one declaration a line, so that an upgrade is a readable diff."""

from __future__ import annotations

import dataclasses
import json
import re
from pathlib import Path
from typing import Any, get_args

from codegen.description import ctype, model
from codegen.errors import GenerationError

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "api"

_KINDS = {kind.__name__.lower(): kind for kind in get_args(model.Declaration)}
_NESTED = {"fields": model.Field, "params": model.Param}
# These values are pasted into generated code, so they must be C identifiers.
_WORD_KEYS = {"name", "renamed", "target", "keyword", "number"}
_WORDS = re.compile(r"[\w ]*", re.ASCII)


def _encode(value: Any) -> Any:
    if isinstance(value, ctype.CType):
        return str(value)
    if isinstance(value, tuple):
        return [_encode(each) for each in value]
    if not dataclasses.is_dataclass(value):
        return value
    given = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: _encode(each) for field, each in given if each != field.default}


def _decode(kind: Any, data: dict[str, Any]) -> Any:
    values = dict(data)
    for key, value in data.items():
        if key in ("type", "result"):
            values[key] = ctype.parse(value)
        elif key in _NESTED:
            values[key] = tuple(_decode(_NESTED[key], each) for each in value)
        elif kind is not model.Skipped and key in (*_WORD_KEYS, "members", "values"):
            words = [value] if key in _WORD_KEYS else value
            if not all(_WORDS.fullmatch(word) for word in words):
                raise ValueError(f"{key} {value!r} is not made of C identifiers")
    return kind(**values)


def dumps(description: model.Description) -> str:
    head = {
        "format": FORMAT,
        "library": description.library,
        "version": description.version,
        "depends": [each.library for each in description.dependencies],
    }
    lines = [
        json.dumps({"kind": type(each).__name__.lower(), **_encode(each)}, separators=(",", ":"))
        for each in description.declarations
    ]
    return json.dumps(head)[:-1] + ', "declarations": [\n' + ",\n".join(lines) + "\n]}\n"


class Store:
    """A folder of descriptions, each read once."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.folder = folder
        self._loaded: dict[str, model.Description] = {}

    def path(self, library: str) -> Path:
        return self.folder / f"{library}.json"

    def text_of(self, description: model.Description) -> str:
        """The text that this store writes to a file for `description`."""
        return dumps(description)

    def __contains__(self, library: str) -> bool:
        return self.path(library).is_file()

    def __getitem__(self, library: str) -> model.Description:
        if library not in self._loaded:
            try:
                self._loaded[library] = self._read(library)
            except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
                raise GenerationError(f"{self.path(library)}: not a readable description: {error}") from None
        return self._loaded[library]

    def _read(self, library: str) -> model.Description:
        data = json.loads(self.path(library).read_text(encoding="utf-8-sig"))
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']}, and this release reads {FORMAT}")
        declarations = tuple(_decode(_KINDS[each.pop("kind")], each) for each in data["declarations"])
        return model.Description(library, data["version"], declarations, tuple(self[n] for n in data["depends"]))
