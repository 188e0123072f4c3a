"""Build vectors.pyx in a temporary folder, and use it. A project of your own would build it in its setup.py."""

import importlib
import sys
import tempfile
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Distribution, Extension

import hip

with tempfile.TemporaryDirectory() as folder:
    extension = Extension("vectors", [str(Path(__file__).with_name("vectors.pyx"))])
    # Cython looks for hip/chip.pxd on sys.path, where an editable install may not be.
    search = [str(Path(hip.__file__).parents[1])]
    found = cythonize([extension], build_dir=folder, include_path=search, quiet=True)  # type: ignore[no-untyped-call]
    arguments = ["--quiet", "build_ext", "--build-lib", folder, "--build-temp", folder]
    distribution = Distribution({"ext_modules": found, "script_args": arguments})
    distribution.parse_command_line()
    distribution.run_commands()
    sys.path.insert(0, folder)
    vectors = importlib.import_module("vectors")

values = np.random.default_rng(0).random(1000)
np.testing.assert_allclose(result := vectors.norm(values), np.linalg.norm(values))
print(f"The Cython module's norm, {result:.6f}, agrees with NumPy's.")
