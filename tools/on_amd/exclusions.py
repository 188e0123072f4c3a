"""A pytest plugin that skips, each with its reason, the tests that this machine cannot pass."""

import os
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import pytest

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

EMULATOR_LIMITS = Path(__file__).with_name("emulator_limits.toml")
# The tests of the libraries that a ROCm installation often lacks.
TESTS_OF_LIBRARY = {
    "hipblaslt": [
        "*/test_hipblaslt.py::*",
        "*::test_page_with_hipblaslt*",
        "*::test_example[[]blaslt_dense_layer.py]",
        "*::test_a_matrix_transform_*",
    ],
    "hipdnn": ["tests/dnn/*", "*::test_page[[]*dnn*.md]"],
    "rccl": ["*rccl*", "*::test_all_reduce_over_mpi", "*::test_a_communicator_*", "*::test_page[[]several-gpus.md]"],
}


class Limit(NamedTuple):
    reason: str
    tests: list[str]
    inner_tests: Sequence[str] = ()
    least_devices: int = 1


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--emulated", action="store_true", help=f"skip the tests in {EMULATOR_LIMITS.name}")
    parser.addoption("--device-count", type=int, default=1, help="how many devices are emulated")
    parser.addoption("--missing-library", action="append", default=[], help="skip the tests of this library")


def emulator_limits() -> list[Limit]:
    return [Limit(**entry) for entry in tomllib.loads(EMULATOR_LIMITS.read_text())["limit"]]


def pytest_configure(config: pytest.Config) -> None:
    if config.option.emulated:
        options = [f"--deselect={test}" for limit in emulator_limits() for test in limit.inner_tests]
        os.environ["PYTEST_ADDOPTS"] = " ".join([os.getenv("PYTEST_ADDOPTS", ""), *options])


def _exclusions(config: pytest.Config) -> Iterator[tuple[list[str], str]]:
    for name in config.option.missing_library:
        yield TESTS_OF_LIBRARY.get(name, []), f"The library {name} is not installed."
    if config.option.emulated:
        for limit in emulator_limits():
            if config.option.device_count >= limit.least_devices:
                yield limit.tests, f"Emulator: {limit.reason}"


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    for patterns, reason in _exclusions(config):
        for item in items:
            if any(fnmatchcase(item.nodeid, pattern) for pattern in patterns):
                item.add_marker(pytest.mark.skip(reason=reason))
