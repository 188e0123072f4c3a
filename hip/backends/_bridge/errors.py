"""Why a call fails. Each library maps these classes to its own statuses."""

from __future__ import annotations

import logging
import sys
import traceback

log = logging.getLogger("hip.backends.cpu")
_CALLED_PACKAGES = {"hip", "numpy", "scipy", "ml_dtypes", "mpi4py", *sys.stdlib_module_names}


class Refused(Exception):
    """Its message names the argument at fault."""


class Invalid(Refused):
    pass


class InvalidEnum(Invalid):
    pass


class InvalidHandle(Invalid):
    pass


class Unsupported(Refused):
    """The call is valid, and this back end cannot do it."""


class Failed(Refused):
    """The runtime would not take or finish the work."""


def raise_if_interrupted(error: BaseException) -> None:
    """Raises again what is meant for the program and must not become a status.

    That is a KeyboardInterrupt, a warning that the filter made an error, and whatever a signal handler raises. A
    handler is told by its frame: no other code of the program runs within a library's call.
    """
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    is_programs = any(module.partition(".")[0] not in _CALLED_PACKAGES for module in modules)
    if is_programs or isinstance(error, Warning) or not isinstance(error, Exception):
        raise error
