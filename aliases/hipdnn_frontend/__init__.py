"""`hip.dnn`, under the name of AMD's package."""

from hip import __version__ as __version__
from hip.dnn import *  # noqa: F403
from hip.dnn import __all__ as __all__
