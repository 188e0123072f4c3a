"""The commands in the README and the manual name programs, modules, options and files that exist.

The cheap ones are run. The others install, build or need a GPU, and other tests or `.ci/run` cover what they do.
"""

import functools
import importlib.util
import os
import re
import shlex
import shutil
import sys

import pytest

from codegen.description.catalogue import tomllib
from codegen.files import ROOT
from tests.support import manual
from tests.support.processes import run

PATH = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
CHEAP = re.compile(r"python -m (hip( --json)?|codegen diff \d\.\d( --libs \w+)?)")
NOT_IN_THE_TEST_ENVIRONMENT = {"apt", "cd", "cibuildwheel", "export", "hipify-perl", "source", "sphinx-build", "sudo"}
WITH_SUBCOMMANDS = [["pip"], ["python", "-m", "codegen"]]
OUR_FILE = re.compile(r"(\./)?(aliases|benchmarks|codegen|docs|examples|hip_python_as_cuda|tests|tools)/[a-z\d_./*-]*")


def commands_in(script):
    """The words of each simple command, including those inside `$(...)`."""
    for line in script.replace("\\\n", " ").splitlines():
        inner = re.findall(r"\$\((.*?)\)", line)
        for part in [*inner, *re.split(r" (?:&&|\|\|?) ", re.sub(r"\$\(.*?\)", "VALUE", line))]:
            if words := shlex.split(part, comments=True):
                yield words


def inline_code(path):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", manual.prose(path))]


def commands_of(path):
    scripts = [block.code for block in manual.blocks("sh", page=path.name)]
    scripts += [span for span in inline_code(path) if span.startswith(("python -m ", "./build.sh", "pip install "))]
    return [words for script in scripts for words in commands_in(script)]


@functools.cache
def help_of(*command):
    return run([*command, "--help"], cwd=ROOT, PATH=PATH).stdout


@functools.cache
def output_of(*command):
    return run(command, cwd=ROOT, PATH=PATH, HIP_PYTHON_BACKEND="cpu").stdout


@functools.cache
def our_variables():
    pattern = r"HIP_(PYTHON|BINDINGS)_[A-Z_]+"
    return set(run(["git", "grep", "-ohE", pattern, "--", ":!*.md"], cwd=ROOT).stdout.split())


def check_options(words):
    """Each long option must be in the help of the command, or of its subcommand."""
    length = 3 if words[:2] == ["python", "-m"] else 1
    has_subcommand = words[:length] in WITH_SUBCOMMANDS and len(words) > length
    command = words[: length + has_subcommand]
    own_words = words[: words.index("--")] if "--" in words else words
    options = {word.partition("=")[0] for word in own_words if word.startswith("--")}
    if options or (has_subcommand and command[0] != "pip"):
        assert options <= {"--help", *re.findall(r"--[\w-]+", help_of(*command))}, words


def check_command(words):
    while words and re.match(r"[A-Z_]+=", words[0]):
        words = words[1:]
    if not words or words[0] in NOT_IN_THE_TEST_ENVIRONMENT or words[0] == "command":
        return
    words = [words[0].removeprefix(".venv/bin/"), *words[1:]]
    assert shutil.which(ROOT / words[0] if "/" in words[0] else words[0], path=PATH), words
    if words[:2] == ["python", "-m"]:
        assert importlib.util.find_spec(words[2]), words
    if words[:2] == ["pip", "install"]:
        extras = ",".join(re.findall(r"\.\[(.*?)\]", " ".join(words)))
        assert set(filter(None, extras.split(","))) <= our_extras(), words
    check_options(words)
    if CHEAP.fullmatch(" ".join(words)):
        assert output_of(*words)


def our_extras():
    return set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"])


@pytest.mark.parametrize("path", manual.PATHS, ids=lambda path: path.name)
def test_commands(path):
    for block in manual.blocks("sh", page=path.name):
        run(["bash", "-n"], input=block.code)
    for words in commands_of(path):
        check_command(words)


@pytest.mark.parametrize("path", manual.PATHS, ids=lambda path: path.name)
def test_the_files_and_variables_that_a_page_names_exist(path):
    words = {*inline_code(path), *(word for command in commands_of(path) for word in command)}
    files = [word for word in words if OUR_FILE.fullmatch(word) and "/generated" not in word]
    assert [file for file in files if not list(ROOT.glob(file))] == []
    assert set(re.findall(r"\bHIP_(?:PYTHON|BINDINGS)_[A-Z_]+\b", path.read_text())) <= our_variables()


@pytest.mark.parametrize(
    "command",
    [
        "absent-program",
        "./absent.sh",
        "python -m tools.absent",
        "python -m codegen absent",
        "./build.sh --absent",
        "A=b python -m hip --absent",
        "pip install '.[cpu,absent]'",
    ],
)
def test_a_wrong_command_is_noticed(command):
    (words,) = commands_in(command)
    with pytest.raises(AssertionError):
        check_command(words)
