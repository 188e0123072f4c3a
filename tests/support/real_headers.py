"""Each generation's real headers, read once a process."""

from functools import cache

from codegen.description import catalogue
from codegen.extract.library import extract, read_all
from tools import debian

GENERATIONS = list(debian.SUITES)


def include(generation="7.2"):
    return debian.headers(generation) / "include"


@cache
def extracted(generation):
    return read_all(list(catalogue.load().values()), [include(generation)])[0]


def described(generation):
    return {name: each.description for name, each in extracted(generation).items()}


@cache
def newest(name):
    """The folder with the newest packaged headers of a library, and their description; None if no package has them."""
    if name == "amdsmi":
        folder = debian.amd_smi() / "usr/include"
        return folder, extract(catalogue.load()[name], [folder])
    return (include(), described("7.2")[name]) if name in described("7.2") else None
