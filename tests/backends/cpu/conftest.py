from tests.support.queues import stream  # noqa: F401
