"""How the modules in `names/` stand for this package's."""

import importlib
import sys

TYPE_CHECKING = False


def stand_for(alias: str) -> None:
    """Puts our module, and the submodules that it has loaded, in the place of the module `alias`."""
    own = f"{__package__}.{alias.removeprefix('cuda.')}"
    importlib.import_module(own)
    loaded = [(name, module) for name, module in list(sys.modules.items()) if f"{name}.".startswith(f"{own}.")]
    sys.modules.update({alias + name.removeprefix(own): module for name, module in loaded})
