"""Tiny libraries that stand in for ROCm's."""

import ctypes

from hip._runtime import core, namespace
from tests.support.processes import run


def library(file, source="", soname=None, links=()):
    """`soname` is the file's name unless given; "" leaves it out."""
    file.parent.mkdir(parents=True, exist_ok=True)
    soname = file.name if soname is None else soname
    flags = [f"-Wl,-soname,{soname}"] * bool(soname) + ["-Wl,--no-as-needed"]
    flags += [part for each in links for part in (each, f"-Wl,-rpath,{each.parent}")]
    run(["cc", "-w", "-shared", "-fPIC", "-o", file, *flags, "-xc", "-"], input=source)
    return file


def stores(function, value):
    """A function that succeeds with `value` as its one result."""
    return f"int {function}(int *result) {{ *result = {value}; return 0; }}\n"


def succeeds(*functions):
    return "".join(f"int {function}() {{ return 0; }}\n" for function in functions)


def runtime(root, count=1, file="libamdhip64.so.7", source="", soname=None):
    """A HIP runtime in `root`/lib, known by the number of devices that it reports."""
    return library(root / "lib" / file, stores("hipGetDeviceCount", count) + source, soname)


def rebound(module, name, find, adapted=False):
    """The function `name` of `module`, calling the ctypes function that `find` gives for each symbol."""

    def address(symbol):
        return ctypes.cast(find(symbol), ctypes.c_void_p).value

    plan = module._namespace.plan(name)
    function = core.Function(name, plan, module._thunk(plan["signature"]), address)
    adapter = namespace.find(*plan["adapter"].rsplit(".", 1)) if adapted and plan["adapter"] else None
    return core.builtin(function, module.__name__, adapter, plan["adapt_while"])
