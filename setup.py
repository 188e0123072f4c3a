"""Hands the extension modules to the project's own build, which generates them first."""

import os
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))


def needs_of_headers() -> list[str]:
    """pip fetches libclang only for a build that reads headers."""
    from codegen.errors import GenerationError
    from codegen.extract import headers

    try:
        return ["libclang>=18"] if headers.chosen() else []
    except GenerationError as error:
        sys.exit(f"error: {error}")


class BinaryDistribution(Distribution):  # type: ignore[misc]
    """The extension modules are not known until they are generated, so none is declared to setuptools."""

    def has_ext_modules(self) -> bool:
        return True


class GenerateAndCompile(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        from codegen.build.project import build_project
        from codegen.errors import GenerationError

        try:
            if not (self.inplace or self.editable_mode):
                build_project(Path(self.build_lib), Path(self.build_temp))
            elif not os.environ.get("HIP_BINDINGS_BUILT"):  # build.sh has built it, with its own options
                build_project()
        except GenerationError as error:
            sys.exit(f"error: {error}")


setup(
    distclass=BinaryDistribution,
    cmdclass={"build_ext": GenerateAndCompile},
    setup_requires=needs_of_headers(),
)
