"""The generator's command line."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from codegen.build import source
from codegen.cuda import DESCRIPTIONS as CUDA_DESCRIPTIONS
from codegen.description import abi, catalogue, generations, model, storage, upgrade
from codegen.errors import GenerationError
from codegen.extract import headers
from codegen.files import write_if_changed


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _build(options: argparse.Namespace) -> None:
    from codegen.build.project import build_project

    build_project(libraries=options.libs, rocm=options.rocm)


def _sanitize(_: argparse.Namespace) -> None:
    from codegen.build.copies import build_sanitized

    build_sanitized()


def _free_threaded(options: argparse.Namespace) -> None:
    from codegen.build.copies import build_free_threaded

    build_free_threaded(options.python)


def _extract(options: argparse.Namespace) -> None:
    libraries = catalogue.select(catalogue.load(), options.libs and ["hip", *options.libs])
    described = source.describe(libraries, headers.checked(options.rocm), print)
    store = storage.Store(options.output or storage.SHIPPED)
    if options.older:
        store = generations.Older(options.output or generations.OLDER / generations.name_of(described["hip"]))
    for name, each in described.items():
        if options.libs and name not in options.libs and name in store:
            continue  # The headers at hand may be older than a dependency's description.
        if not options.older and name in store:
            each = upgrade.keeping_names(store[name], each)
        write_if_changed(store.path(name), store.text_of(each))
        print(f"{name} {each.version}: {len(each.functions)} functions, {len(each.all(model.Skipped))} left out")


def _descriptions(where: str, libraries: list[catalogue.Library]) -> dict[str, model.Description]:
    path = Path(where)
    if where in generations.known():
        store = generations.known()[where]
    elif path.is_file():
        return {path.stem: storage.Store(path.parent)[path.stem]}
    elif "hip" not in (store := storage.Store(path)):
        if not path.exists():
            raise GenerationError(f"{where!r} is no file or folder, and none of {', '.join(generations.known())}")
        return source.describe(libraries, headers.checked(path), lambda _: None)
    return {each.name: store[each.name] for each in libraries if each.name in store}


def _diff(options: argparse.Namespace) -> None:
    libraries = catalogue.select(catalogue.load(), options.libs)
    old, new = (_descriptions(where, libraries) for where in (options.old, options.new))
    shared = [name for name in new if name in old and name in (options.libs or new)]
    if not shared:
        raise GenerationError(f"{options.old} and {options.new} have no library in common")
    for name in shared:
        print(*abi.report(old[name], new[name]), sep="\n")


def _extract_cuda(options: argparse.Namespace) -> None:
    from codegen.extract.cuda import extract_cuda

    for name, text in extract_cuda(options.include, options.hipify).items():
        print(write_if_changed(options.output / name, text))


def _skipped(options: argparse.Namespace) -> None:
    store = storage.Store()
    for library in catalogue.select(catalogue.load(), options.libs):
        for each in store[library.name].all(model.Skipped):
            print(f"{library.name}: {each.name}: {each.reason}")


def _undecided(options: argparse.Namespace) -> None:
    from codegen.plan.library import plan_library

    store = storage.Store()
    for library in catalogue.select(catalogue.load(), options.libs):
        for name, function in plan_library(library, store[library.name]).functions.items():
            if function.undecided:
                print(f"{name}: {', '.join(function.undecided)}")


def _unsummarized(options: argparse.Namespace) -> None:
    from codegen.plan import summaries

    store = storage.Store()
    for library in catalogue.select(catalogue.load(), options.libs):
        if library.name in (options.libs or [library.name]):
            found = summaries.of_library(store[library.name])
            for name in summaries.signatures(store[library.name]):
                if name not in found.functions:
                    print(name)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m codegen", description="Generates hip-bindings.")
    commands = parser.add_subparsers(required=True, metavar="command")
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--libs", type=_names, metavar="A,B", help="only these libraries, and those that they need")

    build = commands.add_parser("build", parents=[shared], help="generate and compile in place")
    build.add_argument(
        "--rocm",
        metavar="DIR",
        help=f"the folder that holds include/, or `{headers.NONE}` for the committed descriptions "
        f"(default: ${headers.VARIABLE}, else an installed ROCm, else {headers.NONE})",
    )
    build.set_defaults(run=_build)

    sanitize = commands.add_parser(
        "sanitize", help="copy the build to build/sanitized, with the sanitizers compiled in"
    )
    sanitize.set_defaults(run=_sanitize)

    free_threaded = commands.add_parser(
        "free-threaded", help="copy the build to build/free-threaded, compiled for a Python without the GIL"
    )
    free_threaded.add_argument("python", type=Path, help="that Python's executable")
    free_threaded.set_defaults(run=_free_threaded)

    extract = commands.add_parser("extract", parents=[shared], help="describe the headers of a ROCm")
    extract.add_argument("rocm", type=Path, help="the folder that holds include/")
    extract.add_argument("--output", type=Path, help="default: codegen/api")
    extract.add_argument("--older", action="store_true", help="keep only how it differs, for the loader's guard")
    extract.set_defaults(run=_extract)

    cuda = commands.add_parser("extract-cuda", help="describe CUDA's headers, and pair their names with HIP's")
    cuda.add_argument("hipify", type=Path, help="the program hipify-perl")
    cuda.add_argument("include", type=Path, nargs="+", help="the folders that hold CUDA's and NCCL's headers")
    cuda.add_argument("--output", type=Path, default=CUDA_DESCRIPTIONS, help="default: codegen/cuda/api")
    cuda.set_defaults(run=_extract_cuda)

    diff = commands.add_parser("diff", parents=[shared], help="list the functions whose ABI differs between two ROCms")
    diff.add_argument("old", help="a known generation such as 6.4, a ROCm, a description, or a folder of them")
    diff.add_argument("new", nargs="?", default=str(storage.SHIPPED), help="default: the committed descriptions")
    diff.set_defaults(run=_diff)

    skipped = commands.add_parser("skipped", parents=[shared], help="list the declarations left out, with the reason")
    skipped.set_defaults(run=_skipped)

    undecided = commands.add_parser(
        "undecided", parents=[shared], help="list the pointers that no annotation speaks of"
    )
    undecided.set_defaults(run=_undecided)

    unsummarized = commands.add_parser("unsummarized", parents=[shared], help="list the functions with no summary")
    unsummarized.set_defaults(run=_unsummarized)
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.run(options)
    except GenerationError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
