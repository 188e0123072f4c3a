"""Descriptions from a few lines of C."""

from codegen.description.catalogue import Library
from codegen.extract.library import read


def read_text(folder, text, dependencies=(), name="demo", **settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.h").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read(Library(name, [f"{name}.h"], [f"{name}.h"], **settings), [folder], dependencies)


def describe(folder, text, **settings):
    """`text` has C linkage."""
    return read_text(folder, f'#include <stddef.h>\nextern "C" {{\n{text}\n}}\n', **settings).description
