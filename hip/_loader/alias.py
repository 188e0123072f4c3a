"""Making the loaded HIP runtime answer to the name `libamdhip64.so`.

Up to ROCm 7.2, hiprtc opens the runtime by that name to ask for the current device, whenever it links and whenever it
compiles with no target. So does `hipGetProcAddress`.
Only a development package installs the name, and it may lead to another ROCm's runtime.

When the dynamic linker searches for a name and arrives at a file that is already loaded, it adds the name to that
library for good. So one search that ends at a temporary link to the runtime is enough.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import tempfile

from hip._loader.dynamic import SharedLibrary

_NAME = "libamdhip64.so"
_OPENER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libopen_beside.so")


def add_unversioned_name(runtime: SharedLibrary) -> None:
    # Without a temporary folder, hiprtc cannot compile at all, and says so itself.
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory() as folder:
        os.symlink(os.path.abspath(runtime.path), os.path.join(folder, _NAME))
        os.symlink(_OPENER, opener := os.path.join(folder, "opener.so"))
        ctypes.CDLL(opener).open_beside(_NAME.encode())
