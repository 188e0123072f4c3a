"""Starting Python over the stand-in HSA runtime."""

import hashlib
import os
import shlex
import sys
import tempfile
from functools import cache
from pathlib import Path

from tests.support import processes
from tools import debian

NATIVE = Path(__file__).with_name("native")
NAME = "python-on-stand-in"


def is_active():
    """Whether this process runs over the stand-in."""
    return Path(sys.executable).name == NAME


def _build_runtime():
    """The folder that holds the stand-in, which is compiled once for each version of its source."""

    def compile_into(folder):
        headers = debian.packages("hsa-headers", "7.2", ["libhsa-runtime-dev"]) / "usr/include"
        soname = "libhsa-runtime64.so.1"
        options = ["-std=c++20", "-O1", "-Wall", "-shared", "-fPIC", "-pthread", "-isystem", headers]
        options += [f"-Wl,--version-script={NATIVE / 'exports.map'},-soname,{soname}"]
        # Reading the headers takes most of the time, so the files that need them are compiled as one.
        apart = NATIVE / "other_calls.cpp"
        together = "".join(f'#include "{file.name}"\n' for file in sorted(NATIVE.glob("*.cpp")) if file != apart)
        processes.run(["c++", *options, apart, "-xc++", "-", "-o", folder / soname], input=together, cwd=NATIVE)

    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(NATIVE.iterdir())))
    return debian.cached(f"hsa-stand-in-{digest.hexdigest()[:12]}", compile_into)


@cache
def interpreter():
    """A script that takes Python's arguments.

    It lies beside the environment's interpreter and becomes `sys.executable`, so child processes get the devices too.
    ROCm's headers are found through ROCM_PATH. With that set to nothing, the installation has only runtime packages.
    """
    if is_active():
        return Path(sys.executable)
    script = Path(sys.executable).with_name(NAME)
    command = debian.python_command(debian.libraries("7.2"))
    command[command.index("--argv0") + 1] = str(script)
    search_path = command.index("--library-path") + 1
    command[search_path] = os.pathsep.join([str(_build_runtime()), command[search_path]])
    lines = [
        "#!/bin/sh",
        f"headers={shlex.quote(str(debian.headers('7.2')))}",
        'export HIP_PYTHON_BACKEND="${HIP_PYTHON_BACKEND-rocm}" ROCM_PATH="${ROCM_PATH-$headers}"',
        # Streams that share a hardware queue wait for each other, so each stream gets a queue of its own.
        "export GPU_MAX_HW_QUEUES=128",
        f'exec {shlex.join(command)} "$@"',
    ]
    # Another test process may be starting the script, so it is replaced in one step.
    with tempfile.NamedTemporaryFile("w", dir=script.parent, delete=False) as draft:
        draft.write("\n".join(lines) + "\n")
    os.chmod(draft.name, 0o755)
    os.replace(draft.name, script)
    return script


def run(*arguments, **options):
    """Runs Python with `arguments`. The options are those of `processes.run`."""
    return processes.run([interpreter(), *arguments], **options)


def python(program, *arguments, **options):
    """The lines that `program` prints."""
    return processes.python(program, *arguments, command=[interpreter()], **options)
