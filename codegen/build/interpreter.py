"""The Python that extension modules are compiled for."""

from __future__ import annotations

import dataclasses
import json
import subprocess
import sysconfig
from pathlib import Path

from codegen.errors import GenerationError
from codegen.files import ROOT


@dataclasses.dataclass(frozen=True)
class Interpreter:
    include: str  # the folder of its headers
    suffix: str  # of an extension module's file
    abi: str  # such as cpython-314t-x86_64-linux-gnu
    is_free_threaded: bool

    @classmethod
    def running(cls) -> Interpreter:
        suffix, abi, no_gil = sysconfig.get_config_vars("EXT_SUFFIX", "SOABI", "Py_GIL_DISABLED")
        return cls(sysconfig.get_path("include"), suffix, abi, bool(no_gil))

    @classmethod
    def at(cls, executable: Path) -> Interpreter:
        try:
            answer = subprocess.check_output([executable.absolute(), "-m", __name__], cwd=ROOT)
        except (OSError, subprocess.CalledProcessError) as error:
            raise GenerationError(f"{executable} does not run as Python: {error}") from None
        return cls(*json.loads(answer))


if __name__ == "__main__":
    print(json.dumps(dataclasses.astuple(Interpreter.running())))
