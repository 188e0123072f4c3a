"""Why a call fails. Each library maps these classes to its own statuses."""

from __future__ import annotations

import logging

log = logging.getLogger("hip.backends.cpu")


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
