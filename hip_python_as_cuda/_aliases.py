"""How the modules in `names/` stand for this package's."""

import importlib
import sys

TYPE_CHECKING = False


def stand_for(alias: str) -> None:
    """Puts our module, and the submodules that it has loaded, in the place of the module `alias`."""
    own = f"{__package__}.{alias.removeprefix('cuda.')}"
    module = importlib.import_module(own)
    # A thread that waits for the import of `alias` is given the module that is replaced here.
    vars(sys.modules[alias])["__getattr__"] = lambda name: getattr(module, name)
    loaded = [(name, each) for name, each in sys.modules.copy().items() if f"{name}.".startswith(f"{own}.")]
    sys.modules.update({alias + name.removeprefix(own): each for name, each in loaded})
