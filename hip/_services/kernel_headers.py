"""Where ROCm's hiprtc finds `<hip/...>` headers. Left to itself it searches only /usr/include."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path

from hip._loader import guard, rocm

_SYSTEM = Path("/usr/include")
_BUILT_IN = Path(__file__).resolve().with_name("builtin_headers")
_MISSING = re.compile(r"'(hip/[^']+)' file not found")


def _version_of(folder: Path) -> tuple[int, ...]:
    """HIP's major and minor version in an include folder; empty if HIP's headers are not there."""
    try:
        text = (folder / "hip" / "hip_version.h").read_bytes()
    except OSError:
        return ()
    return tuple(map(int, re.findall(rb"#define\s+HIP_VERSION_M(?:AJ|IN)OR\s+(\d+)", text)))


@cache
def installed(hiprtc_file: str) -> Path | None:
    """The include folder that goes with this hiprtc.

    Headers of another version would clash with the declarations that hiprtc has built in, so they are passed over.
    """
    # The library is in <prefix>/lib, or one level deeper.
    for prefix in list(Path(hiprtc_file).resolve().parents)[1:3]:
        if _version_of(prefix / "include"):
            return prefix / "include"
    runtime = rocm.runtime()
    wanted = guard.hip_version(runtime)[:2] if runtime else ()
    for folder in (Path(prefix, "include").absolute() for prefix in rocm.prefixes()):
        if (version := _version_of(folder)) and wanted in ((), version):
            return folder
    return None


def options(hiprtc_file: str) -> list[bytes]:
    """Options to add after the program's own, so that the program's include folders come first."""
    folder = installed(hiprtc_file)
    if folder is None:
        return [b"-idirafter" + os.fsencode(_BUILT_IN)]
    added = []
    if _version_of(folder) < (6,):
        added.append(b"-I" + os.fsencode(_BUILT_IN))  # ROCm 5's headers would redefine what its hiprtc has built in
    if folder != _SYSTEM:  # naming that one would put it before the compiler's own headers
        added.append(b"-isystem" + os.fsencode(folder))
    return added


def advice(hiprtc_file: str, log: str) -> str:
    """What to do if `log` reports a missing HIP header; otherwise nothing."""
    missing = _MISSING.search(log)
    if missing is None:
        return ""
    if folder := installed(hiprtc_file):
        return f"ROCm's headers in {folder} do not include {missing[1]}."
    return (
        f"{missing[1]} is one of ROCm's headers, and none were found for the version of {hiprtc_file}. Install HIP's "
        "development package (hip-dev from AMD, libamdhip64-dev from Debian, rocm[devel] from pip), or set ROCM_PATH "
        "to the folder that holds include/hip."
    )
