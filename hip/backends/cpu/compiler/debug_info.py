"""Source lines from a code object that was compiled with -g."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile

from hip.backends.cpu.compiler.compilation import BUILT_IN


def source_line(code: bytes, offsets: list[int]) -> str:
    """The file and line of the innermost place in the call stack that is the program's own; empty if none is."""
    if not offsets or not shutil.which("addr2line"):
        return ""
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        command = ["addr2line", "--inlines", "--exe", file.name, *map(hex, offsets)]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    for path, line in re.findall(r"^(.*):([1-9]\d*)", listing, re.M):
        if BUILT_IN not in path and not path.startswith("/usr/"):
            name = re.sub(r"^.*?/hiprtc-\w+/(?:in/)*(?:\./)?", "", path)  # the folder that it was compiled in is gone
            return f"{name}:{line}"
    return ""
