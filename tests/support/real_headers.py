"""Each generation's real headers, read once a process."""

from functools import cache

from codegen.description import catalogue
from codegen.extract.library import read_all
from tools import debian

GENERATIONS = list(debian.SUITES)


def include(generation="7.2"):
    return debian.headers(generation) / "include"


@cache
def extracted(generation):
    return read_all(list(catalogue.load().values()), [include(generation)])[0]


def described(generation):
    return {name: each.description for name, each in extracted(generation).items()}
