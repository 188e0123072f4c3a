"""A pytest plugin for what is left when pytest-xdist replaces a worker that crashed or timed out."""

import contextlib
import os
import signal
import tempfile
from pathlib import Path
from typing import Any

import pytest

LOG_TAIL = 6000  # characters

_PREPARE_WORKER = """
import os
os.setpgrp()
os.dup2(os.open(channel.receive(), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
channel.send(os.getpid())
"""


class CrashRecovery:
    """Keeps a worker's last words for the report, and ends its child processes, which may still hold the device."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._process_groups: dict[str, int] = {}

    def _log(self, node: Any) -> Path:
        return Path(self._folder.name, node.gateway.id)

    def _end(self, worker: str) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process_groups.pop(worker), signal.SIGKILL)

    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.remote_exec(_PREPARE_WORKER)
        channel.send(str(self._log(node)))
        self._process_groups[node.gateway.id] = channel.receive()
        channel.waitclose()

    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self._end(node.gateway.id)

    def pytest_handlecrashitem(self, report: pytest.TestReport) -> None:
        last_words = self._log(report.node).read_text(errors="replace")[-LOG_TAIL:]
        report.longrepr = f"The test's process crashed or timed out. Its last output:\n{last_words}"

    def pytest_unconfigure(self) -> None:
        for worker in list(self._process_groups):
            self._end(worker)
        self._folder.cleanup()
