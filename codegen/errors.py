"""The one error that the generator reports to its user."""


class GenerationError(Exception):
    """Bad input to the generator; the message is complete without a traceback."""
