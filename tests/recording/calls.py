"""Calls each function with values made from the recorder's view of it, and lists what did not arrive or return."""

import ctypes
import importlib
import keyword
import struct

from codegen.description import catalogue
from codegen.description.storage import Store
from codegen.plan.library import plan_library
from tests.recording.recorder import Recorder

TEXT = ctypes.create_string_buffer(b"from the library")
MEMORY = ctypes.create_string_buffer(64 * 4096)
FEW = 3  # for a number by which something is allocated
FEW_IN_MEMORY = ctypes.c_uint64(FEW)
PADDING = {"link": slice(4, 8)}  # of the structs that are passed in registers, by the parameter's name


def distinct(traits, index):
    """Bytes that no other argument has, and that need every bit of the type."""
    if traits.kind == "p":
        return struct.pack("P", (ctypes.addressof(MEMORY) + 4096 * (index + 1)) & ~63)
    if traits.kind == "f":
        return struct.pack("fd"[traits.size == 8], (index + 1) / 3)
    if traits.kind in "eb":
        return (index + 1 if traits.kind == "e" else 1).to_bytes(traits.size, "little")
    if traits.kind == "s":
        return bytes((index + 7 * place) % 59 + 1 for place in range(traits.size))
    return bytes([index + 1] * (traits.size - 1) + [0x81 + index])


def has_arrived(name, sent, got):
    """A struct's padding need not survive a call."""
    if got is None or name not in PADDING:
        return sent == got
    sent, got = bytearray(sent), bytearray(got)
    del sent[PADDING[name]], got[PADDING[name]]
    return sent == got


def as_python(data, traits, half=False):
    if traits.kind == "f" or half:
        return struct.unpack({2: "e", 4: "f", 8: "d"}[traits.size], data)[0]
    return data if traits.kind == "s" else int.from_bytes(data, "little", signed=traits.kind == "i")


def same(result, data, traits):
    if type(result).__name__ == "CStr":
        return result == TEXT.value
    if traits.kind == "s":
        return bytes(result) == data
    return (result if traits.kind == "f" else int(result)) == as_python(data, traits)


def _slots_in(tree):
    if isinstance(tree, list):
        yield from tree[1:2] if tree[:1] in (["argument"], ["pointee"]) else (s for t in tree for s in _slots_in(t))


class PythonCall:
    """The plan is asked only which parameters are results, and which numbers must be small."""

    def __init__(self, recorder, function, plan, succeeds=True):
        """A call that fails returns a distinct status. One that `succeeds` returns distinct results."""
        self.recorder, self.function, self.plan = recorder, function, plan
        self.has_status = plan.returns is not None and plan.returns == plan.status
        self.succeeds = succeeds or not self.has_status
        *self.params, self.returned = recorder.describe(plan.function.symbol)
        self.plans = {each.name: each for each in plan.params}
        lengths = [length for each in plan.params if not each.space for length in (each.count, each.size)]
        self.small = {plan.params[slot].name for slot in _slots_in(lengths)}

    def name(self, seen):
        return seen.name + "_" * keyword.iskeyword(seen.name)

    def made(self, seen, traits, index):
        if self.name(seen) in self.small and traits.kind != "p":
            return FEW.to_bytes(traits.size, "little")
        plan = self.plans.get(self.name(seen))
        if self.name(seen) in self.small and plan.how == "scalar":
            return struct.pack("P", ctypes.addressof(FEW_IN_MEMORY))
        if plan and plan.value.closed:
            *_, member = getattr(importlib.import_module(plan.value.module), plan.value.name)
            return member.to_bytes(traits.size, "little")
        value = self.plan.returns if plan is None else plan.value.item if traits is seen.target else None
        return struct.pack("P", ctypes.addressof(TEXT)) if value and value.kind == "string" else distinct(traits, index)

    def answer(self, seen, left_out):
        """Notes what arrived, and fills in the results."""
        self.arrived = {self.name(each): ctypes.string_at(each.place, each.own.size) for each in seen[:-1]}
        self.written = {}
        for index, each in enumerate(seen[:-1]):
            plan, address = self.plans[self.name(each)], ctypes.c_void_p.from_address(each.place)
            if plan.how == "inout":
                self.arrived[plan.name] = ctypes.string_at(address, each.target.size)
            if (plan.name in left_out or plan.how == "inout") and address.value and plan.value.item:
                empty = plan.how == "list out" and plan.form != "list"
                self.written[plan.name] = data = b"" if empty else self.made(each, each.target, 30 + index % 30)
                ctypes.memmove(address, data, len(data))
        self.value = bytes(4) if self.succeeds and self.has_status else self.made(seen[-1], seen[-1].own, 20)
        ctypes.memmove(seen[-1].place, self.value, len(self.value))

    def attempt(self, by_name, left_out):
        sent, given = {}, {}
        for index, seen in enumerate(self.params):
            plan = self.plans[self.name(seen)]
            if plan.name not in left_out:
                traits = seen.target if plan.how == "inout" else seen.own
                sent[plan.name] = self.made(seen, traits, index)
                given[plan.name] = as_python(sent[plan.name], traits, plan.value.code == "f2")
        self.arrived = {}
        self.recorder.watch(self.plan.function.symbol, lambda seen: self.answer(seen, left_out))
        results = list((self.function(**given) if by_name else self.function(*given.values())) or ())
        yield from (
            f"{name} did not arrive"
            for name, data in sent.items()
            if not has_arrived(name, data, self.arrived.get(name))
        )
        if self.plan.status and self.plan.status != self.plan.returns and results.pop(0) != 0:
            yield "success does not lead"
        if self.returned.own.size and not same(results.pop(0), self.value, self.returned.own):
            yield "its value did not return"
        outputs = [each for each in self.params if self.name(each) in left_out or self.name(each) in self.written]
        for seen, result in zip(outputs, results, strict=True):
            if self.succeeds:
                yield from self.compare(seen, result)

    def compare(self, seen, result):
        plan, data = self.plans[self.name(seen)], self.written.get(self.name(seen))
        if plan.how == "memory out" and isinstance(result, list):
            intact = len(result) == FEW
        else:
            first = result[0] if plan.how == "list out" and data and result else result
            intact = not data or same(first, data, seen.target)
        yield from [f"{seen.name} did not return"] * (not intact)

    def problems(self):
        always = {each.name for each in self.plan.params if each.need == "result"}
        typed = any(each.types for each in self.plan.params)  # only some attributes have a type
        optional = {each.name for each in self.plan.params if each.need == "optional" and not typed}
        try:
            for left_out in [always, always | optional][: 1 + bool(optional)]:
                for by_name in (False, True):
                    yield from self.attempt(by_name, left_out)
        except Exception as error:
            yield f"{type(error).__name__}: {error}"


def c_layer_problems(recorder, call, symbol):
    """`call(addresses)` takes each argument from an address, and stores the result at the last."""
    seen, arrived = recorder.describe(symbol), []
    values = [distinct(each.own, index) for index, each in enumerate(seen)]

    def answer(now):
        arrived.extend(ctypes.string_at(each.place, each.own.size) for each in now[:-1])
        ctypes.memmove(now[-1].place, values[-1], len(values[-1]))

    rooms = [ctypes.create_string_buffer(data, max(len(data), 256)) for data in [*values[:-1], b""]]
    recorder.watch(symbol, answer)
    call(struct.pack(f"{len(rooms)}P", *map(ctypes.addressof, rooms)))
    wrong = [
        each.name
        for each, sent, got in zip(seen, values, arrived, strict=False)
        if not has_arrived(each.name, sent, got)
    ]
    return (
        wrong
        + ["no call"] * (len(arrived) != len(seen) - 1)
        + ["result"] * (rooms[-1].raw[:128].rstrip(b"\0") != values[-1].rstrip(b"\0"))
    )


def connect(path):
    for name in catalogue.load():
        importlib.import_module(f"hip.c{name}").DLL = path
    return Recorder(path)


def through_python(path):
    """The number of functions called, then a line for each problem."""
    recorder, store, lines, count = connect(path), Store(), [], 0
    for name, library in catalogue.load().items():
        module = importlib.import_module(f"hip.{name}")
        for function, plan in plan_library(library, store[name]).functions.items():
            # An adapter would follow a successful call with others, on handles that are not real.
            plain = module._namespace._make_function(function, module._namespace.plan(function) | {"adapter": ""})
            for called, succeeds in ((getattr(module, function), False), (plain, True)):
                lines += [f"{function}: {each}" for each in PythonCall(recorder, called, plan, succeeds).problems()]
            count += 1
    return [count, *dict.fromkeys(lines)]


def through_c_layer(path):
    recorder, store, lines, count = connect(path), Store(), [], 0
    for name in catalogue.load():
        module = importlib.import_module(f"calls_{name}")
        for number, function in enumerate(store[name].functions.values()):
            wrong = c_layer_problems(recorder, lambda places: module.call(number, places), function.symbol)  # noqa: B023
            lines += [f"{function.name}: {each}" for each in wrong]
            count += 1
    return [count, *lines]
