"""Runs a program with `cuda` and `cudnn` standing for this package, in its child processes too."""

import os
import sys

NAMES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "names")
_USAGE = """usage: python -m hip_python_as_cuda (program.py | -m module | -c code) [arguments]

Runs Python with CUDA Python's and cuDNN's names served by HIP."""


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] in ("-h", "--help"):
        print(_USAGE, file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if sys.flags.ignore_environment:
        sys.exit("hip_python_as_cuda: it works through PYTHONPATH, which -E and -I turn off")
    # This package may have been found through the current folder, which the program will not have on its path.
    home = os.path.dirname(os.path.dirname(NAMES))
    folders = [NAMES, os.environ.get("PYTHONPATH"), home if home == os.getcwd() else None]
    # A fresh interpreter, since this one may have imported NVIDIA's `cuda` at its start.
    options = sys.orig_argv[1 : -len(arguments) - 1]
    options = options[:-1] if options[-1:] == ["-m"] else options
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, folders))}
    os.execve(sys.executable, [sys.executable, *options, *arguments], environment)


if __name__ == "__main__":
    main()
