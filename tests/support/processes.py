"""Running the compilers, and Python in a process of its own."""

import os
import subprocess
import sys
import textwrap

_ROCM_SETTINGS = ("HIP_PYTHON_BACKEND", "HIP_PYTHON_HEADERS", "ROCM_PATH", "ROCM_HOME", "HIP_PATH")


def run(command, *, check=True, cwd=None, input=None, **variables):
    """`variables` join an environment that says nothing of ROCm."""
    env = {name: value for name, value in os.environ.items() if name not in _ROCM_SETTINGS}
    env |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, input=input, capture_output=True, text=True, timeout=900
    )
    assert not (check and done.returncode), f"exit status {done.returncode}\n{done.stdout[-3000:]}{done.stderr[:5000]}"
    return done


def python(program, *arguments, command=(sys.executable,), **options):
    """The lines that `program` prints."""
    return run([*command, "-c", textwrap.dedent(program), *arguments], **options).stdout.splitlines()
