"""Each generation's real headers, read once a process."""

from functools import cache

from codegen.description import abi, catalogue, generations, model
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
    packaged = generations.known()["7.2"]
    return (include(), packaged[name]) if name in packaged else None


def symbols(name):
    """Those that the newest packaged headers declare as the committed description does, and in a form that the
    recording library can repeat: with no function pointer spelled out among the parameters."""
    if not newest(name):
        return set()
    _, packaged = newest(name)
    changed = abi.compare(generations.shipped()[name], packaged).changed
    spelled_out = {each.name for each in packaged.all(model.Callback) if each.unnamed}
    return {
        each.symbol
        for each in packaged.functions.values()
        if each.name not in changed and spelled_out.isdisjoint(str(param.type) for param in each.params)
    }
