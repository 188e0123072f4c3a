"""The real hipBLAS, hipSOLVER or hipSPARSE over a stand-in for the roc* libraries, which records what it is passed."""

import ctypes
import importlib
import re

from tests.rocm.maths import prototypes
from tests.support import stand_ins
from tests.support.processes import run
from tools import debian

PACKAGES = {"7.2": ["libhipblas3", "libhipsolver1", "libhipsparse4"], "6.4": ["libhipsolver0"]}
WORKSPACE_BYTES = 4096  # the answer to every size query

# Floating-point arguments have registers of their own, so one variadic body can read any function's other arguments.
_PRELUDE = """
#include <stdarg.h>
void (*listener)(const char *, long *);
static int report(const char *symbol, long first, va_list rest) {
    long words[40] = {first};
    for (int i = 1; i < 40; i++) words[i] = va_arg(rest, long);
    listener(symbol, words);
    return 0;
}
#define RECORDED(name) \\
    int name(long first, ...) { va_list rest; va_start(rest, first); return report(#name, first, rest); }
"""


class Call:
    """One call of a roc* function. Its arguments are attributes, and an enum's value is its name."""

    def __init__(self, symbol, words):
        self.symbol, self.pointers = symbol, {}
        parameters = prototypes.functions()[symbol]
        in_words = [each for each in parameters if each.indirections or each.type not in prototypes.FLOATING]
        for each, word in zip(in_words, words, strict=False):
            if each.indirections:
                self.pointers[each.name] = each
            elif each.type not in prototypes.WIDE:
                word = ctypes.c_int(word).value
                word = prototypes.enums().get(each.type, {}).get(word, word)
            setattr(self, each.name, word)

    def first(self, *names, default=None):
        """The argument of the first of `names` that the function has. Members of a family spell names differently."""
        return next((vars(self)[name] for name in names if name in vars(self)), default)


def _stand_ins(real, folder):
    """One library for each that `real` needs from ROCm. The first is searched first, and defines all the functions."""
    needed = re.findall(r"Shared library: \[(lib(?:roc|amdhip).*)\]", run(["readelf", "-d", real]).stdout)
    imported = re.findall(r"U ((?:roc|hip)\w+)", run(["nm", "-D", real]).stdout)
    if "hipsparse" in real.name:
        imported = [symbol for symbol in imported if symbol.startswith("roc")]  # It needs HIP's real copies.
    sources = {soname: "" for soname in needed if soname != "libamdhip64.so.7"}
    sources[needed[0]] = _PRELUDE + "".join(f"RECORDED({symbol})\n" for symbol in imported)
    # The files' own names say nothing of ROCm, so that the bindings do not take one for a library that they need.
    return [
        stand_ins.library(folder / f"recorder{index}.so", source, soname)
        for index, (soname, source) in enumerate(sources.items())
    ]


class Recorder:
    """Makes the bindings' module `name` use the real library of a generation of ROCm."""

    def __init__(self, name, generation, folder):
        root = debian.packages("maths", generation, PACKAGES[generation])
        (real,) = root.glob(f"usr/lib/*/lib{name}.so.?")
        self.calls, self._handle = [], ctypes.create_string_buffer(256)
        self._listener = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.POINTER(ctypes.c_long * 40))(self._heard)
        stand_in, *_ = [ctypes.CDLL(str(file)) for file in _stand_ins(real, folder)]
        ctypes.c_void_p.in_dll(stand_in, "listener").value = ctypes.cast(self._listener, ctypes.c_void_p).value
        self.library = ctypes.CDLL(str(real))
        importlib.import_module(f"hip.c{name}").DLL = str(real)

    def _heard(self, symbol, words):
        # One routine is exported under a second name that ends in the number of a bug report.
        symbol = symbol.decode().partition("_SWDEV_")[0]
        if symbol in prototypes.functions():
            self.calls.append(call := Call(symbol, words.contents[:]))
            self._answer(call)

    def _answer(self, call):
        """Gives the results that the hip* libraries go on to use."""
        for name, parameter in call.pointers.items():
            address = getattr(call, name)
            if parameter.type == "size_t":
                ctypes.c_size_t.from_address(address).value = WORKSPACE_BYTES
            elif parameter.type.endswith("pointer_mode"):
                ctypes.c_int.from_address(address).value = 0  # the host's
            elif parameter.type == "hipStream_t":
                ctypes.c_void_p.from_address(address).value = None
            elif "_create_" in call.symbol and parameter.type not in prototypes.SIZES:
                ctypes.c_void_p.from_address(address).value = ctypes.addressof(self._handle)
