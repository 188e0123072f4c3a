"""A private copy of the translation, over a stand-in for CUDA that hands every call to Python."""

import ctypes
import shutil

from codegen.description import ctype, model
from codegen.emit import c_header
from codegen.emit.c_text import declare, parameters
from hip.backends import nvidia
from tests.support.nvidia.translations import CUDA, CUDA_LIBRARIES
from tests.support.processes import run

_NUMBERS = {
    "b1": ctypes.c_bool, "f4": ctypes.c_float, "f8": ctypes.c_double,
    "i1": ctypes.c_int8, "i2": ctypes.c_int16, "i4": ctypes.c_int32, "i8": ctypes.c_int64,
    "u1": ctypes.c_uint8, "u2": ctypes.c_uint16, "u4": ctypes.c_uint32, "u8": ctypes.c_uint64,
}  # fmt: skip
_HOOK = ctypes.CFUNCTYPE(ctypes.c_long, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_void_p))


def passed_as(scope, type_):
    """The ctypes type that is passed as C passes `type_`. Addresses are integers."""
    found, resolved = scope.declaration(type_), scope.resolve(type_)
    if isinstance(found, model.Record):
        fields = [(f"field{i}", passed_as(scope, each.type)) for i, each in enumerate(found.fields)]
        return type(found.name, (ctypes.Structure,), {"_fields_": fields})
    if isinstance(resolved, ctype.Array):
        return passed_as(scope, resolved.of) * resolved.length
    if isinstance(resolved, ctype.Pointer) or isinstance(found, model.Callback):
        return ctypes.c_uint64
    return _NUMBERS[ctype.NUMBERS[found.number if found else resolved.name]]


def _stand_in(absent):
    lines = ["long (*hook)(const char *, const char *, void **);"]
    for library in CUDA_LIBRARIES:
        lines += c_header.types(CUDA[library])
        for each in CUDA[library].functions.values():
            if each.name not in absent:
                addresses = "".join(f"&a{i}, " for i in range(len(each.params)))
                head = declare(ctype.Named("long"), f"{each.symbol}({parameters(each.params, named=False)})")
                lines.append(f'{head} {{ return hook("{library}", "{each.name}", (void *[]){{{addresses}0}}); }}')
    return "\n".join(lines)


class Recorder:
    """`calls` lists (CUDA's function, its arguments by name). One in `answers` is called with them for its result."""

    ABSENT = ("ncclCommShrink",)  # as from an older release

    def __init__(self, folder):
        run(["cc", "-w", "-shared", "-fPIC", "-o", folder / "recorder.so", "-xc", "-"], input=_stand_in(self.ABSENT))
        stand_in = ctypes.CDLL(folder / "recorder.so")
        self.hip = ctypes.CDLL(shutil.copy(nvidia.translation()._name, folder / "translation.so"))
        self._hook = _HOOK(self._record)
        ctypes.c_void_p.in_dll(stand_in, "hook").value = ctypes.cast(self._hook, ctypes.c_void_p).value
        for library in CUDA_LIBRARIES:
            self.hip.hip_nvidia_bind(library.encode(), ctypes.c_void_p(stand_in._handle))
        self.reset()

    def reset(self):
        self.calls, self.answers = [], {"cuCtxGetCurrent": lambda pctx: store(pctx, ctypes.c_void_p(0xC0))}

    def _record(self, library, name, addresses):
        scope, name = CUDA[library.decode()], name.decode()
        arguments = {}
        for param, address in zip(scope.functions[name].params, addresses, strict=False):
            value = passed_as(scope, param.type).from_address(address)
            arguments[param.name] = bytes(value) if isinstance(value, ctypes.Structure) else value.value
        self.calls.append((name, arguments))
        return (self.answers[name](**arguments) if name in self.answers else 0) or 0

    def arguments(self, name):
        """Of each call of that function."""
        return [arguments for called, arguments in self.calls if called == name]


def store(address, value):
    ctypes.memmove(address, ctypes.byref(value), ctypes.sizeof(value))
