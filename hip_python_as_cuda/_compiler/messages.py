"""The compiler's log, in terms of the user's own files."""

from __future__ import annotations

import re

_TEMPORARY_FOLDER = re.compile(rb"[^\s:']*/comgr-[\w-]+/(?:input|include)/")
# A message, the line that it quotes, and the lines that point into that.
_MESSAGE = re.compile(
    rb"^(?P<message>(?:\./)?(?P<file>.+?):(?P<line>\d+):(?:\d+:)? (?:fatal error|error|warning): .*\n)"
    rb"(?: *\d+ \| (?P<quoted>.*)\n(?: +\|.*\n)*)?",
    re.M,
)


def tidied(log: bytes, files: dict[bytes, bytes]) -> bytes:
    """Drops hiprtc's temporary folder from the names, and quotes each line as the user wrote it.

    ROCm quotes a line after preprocessing, and the CPU's compiler cannot always find the file.
    """

    def requoted(found: re.Match[bytes]) -> bytes:
        number = int(found["line"])
        for own in files.get(found["file"], b"").splitlines()[number - 1 : number]:
            if own.rstrip() != (found["quoted"] or b"").rstrip():
                return found["message"] + b"%5d | %s\n" % (number, own)
        return found[0]

    return _MESSAGE.sub(requoted, _TEMPORARY_FOLDER.sub(b"", log))


def compiled_as_hip(log_as_cuda: bytes) -> bytes:
    """A warning, since HIP's vector operators can then take the place of the program's own."""
    reason = next((line for line in log_as_cuda.splitlines() if b" error: " in line), b"").replace(b" error:", b"")
    return b"nvrtc: warning: compiled with HIP's types and functions, because as CUDA it fails at " + reason + b"\n"
