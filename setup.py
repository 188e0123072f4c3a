"""Hands the extension modules to the project's own build, which generates them first."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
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


class GenerateAndCompile(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        from codegen.build.project import build_project
        from codegen.errors import GenerationError

        try:
            if not (self.inplace or self.editable_mode):
                build_project(Path(self.build_lib), Path(self.build_temp))
            elif not os.environ.get("HIP_BINDINGS_BUILT"):  # build.sh has, with its own options
                build_project()
        except GenerationError as error:
            sys.exit(f"error: {error}")

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


setup(
    ext_modules=[Extension("hip._runtime.core", [])],  # makes the wheel a binary one
    cmdclass={"build_ext": GenerateAndCompile},
    setup_requires=needs_of_headers(),
)
