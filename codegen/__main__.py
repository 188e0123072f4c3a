"""The generator's command line."""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

from codegen import catalogue, model, storage
from codegen.cuda import DESCRIPTIONS as CUDA_DESCRIPTIONS
from codegen.errors import GenerationError
from codegen.files import write_if_changed


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _build(options: argparse.Namespace) -> None:
    from codegen.build.project import build_project

    build_project(libraries=options.libs, report=partial(print, flush=True))


def _extract(options: argparse.Namespace) -> None:
    from codegen.extract.library import extract_all

    libraries = catalogue.select(catalogue.load(), options.libs)
    for description in extract_all(libraries, [options.rocm / "include"]):
        write_if_changed(storage.Store(options.output).path(description.library), storage.dumps(description))
        left_out = len(description.all(model.Skipped))
        print(
            f"{description.library} {description.version}: {len(description.functions)} functions, {left_out} left out"
        )


def _extract_cuda(options: argparse.Namespace) -> None:
    from codegen.extract.cuda import extract_cuda

    for name, text in extract_cuda(options.include, options.hipify).items():
        print(write_if_changed(options.output / name, text))


def _skipped(options: argparse.Namespace) -> None:
    store = storage.Store()
    for library in catalogue.select(catalogue.load(), options.libs):
        for each in store[library.name].all(model.Skipped):
            print(f"{library.name}: {each.name}: {each.reason}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m codegen", description="Generates hip-bindings.")
    commands = parser.add_subparsers(required=True, metavar="command")
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--libs", type=_names, metavar="A,B", help="only these libraries, and those that they need")

    build = commands.add_parser("build", parents=[shared], help="generate and compile in place")
    build.set_defaults(run=_build)

    extract = commands.add_parser("extract", parents=[shared], help="describe the headers of a ROCm")
    extract.add_argument("rocm", type=Path, help="the folder that holds include/")
    extract.add_argument("--output", type=Path, default=storage.SHIPPED, help="default: codegen/api")
    extract.set_defaults(run=_extract)

    cuda = commands.add_parser("extract-cuda", help="describe CUDA's headers, and pair their names with HIP's")
    cuda.add_argument("hipify", type=Path, help="the program hipify-perl")
    cuda.add_argument("include", type=Path, nargs="+", help="the folders that hold CUDA's and NCCL's headers")
    cuda.add_argument("--output", type=Path, default=CUDA_DESCRIPTIONS, help="default: codegen/cuda/api")
    cuda.set_defaults(run=_extract_cuda)

    skipped = commands.add_parser("skipped", parents=[shared], help="list the declarations left out, with the reason")
    skipped.set_defaults(run=_skipped)
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.run(options)
    except GenerationError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
