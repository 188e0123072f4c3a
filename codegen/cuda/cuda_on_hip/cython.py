"""The `.pxd` files that Cython code cimports."""

from __future__ import annotations

from collections.abc import Iterator

from codegen.cuda.cuda_on_hip import surface
from codegen.cuda.cuda_on_hip.c_functions import PREFIX
from codegen.cuda.cuda_on_hip.surface import OLDER
from codegen.description import model
from codegen.emit import c_layer
from codegen.names import cython_name

_MODULES = f"{surface.PACKAGE}.bindings.cy"


def _older_imports(scope: model.Description) -> Iterator[str]:
    names = [each.name for each in scope.declarations if not isinstance(each, model.Skipped)]
    names += [member for each in scope.all(model.Enum) for member in each.members]
    known = dict.fromkeys(map(cython_name, names))
    sources = {name: name + OLDER if name + OLDER in known else name for name in known}
    yield f"from {_MODULES}{scope.library} cimport ("
    for name, source in (sources | surface.suffixed_names(scope)).items():
        yield f"    {name}," if source == name else f"    {source} as {name},"
    yield ")"


def files(apis: dict[str, model.Description]) -> dict[str, str]:
    """By their paths within the package."""
    naming = c_layer.Naming(PREFIX, _MODULES)
    found = {f"bindings/cy{k}.pxd": c_layer.pxd(scope, surface.libraries()[k], naming) for k, scope in apis.items()}
    for name, libraries in surface.OLDER_MODULES.items():
        lines = [line for library in libraries for line in _older_imports(apis[library])]
        found[f"c{name}.pxd"] = "\n".join(["# CUDA 12's forms. Generated: do not edit.", *lines, ""])
    return found | {"ccudart.pxd": f"from {surface.PACKAGE}.ccuda cimport *\n"}
