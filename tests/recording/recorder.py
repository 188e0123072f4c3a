"""A library that has every ROCm function, and shows Python each call as the C++ compiler sees it.

Each definition repeats the real header's own text, so names, order and types owe nothing to our descriptions.
"""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tests.support.processes import run

PRELUDE = """
#include <cstring>
#include <type_traits>

struct Traits { int kind, size; };
struct Argument { const char *name; void *place; Traits own, target; bool writable; };
extern "C" void report(const char *function, Argument *arguments, int count);

template <class T, class = void> struct size_of { static constexpr int value = 0; };
template <class T> struct size_of<T, std::enable_if_t<!std::is_void_v<T> && !std::is_function_v<T> && sizeof(T)>> {
    static constexpr int value = sizeof(T);
};
template <class T> constexpr Traits traits() {
    if constexpr (std::is_enum_v<T>) return {'e', sizeof(T)};
    else if constexpr (std::is_pointer_v<T>) return {'p', sizeof(T)};
    else if constexpr (std::is_floating_point_v<T>) return {'f', sizeof(T)};
    else if constexpr (std::is_same_v<T, bool>) return {'b', 1};
    else if constexpr (std::is_integral_v<T>) return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
    else return {'s', size_of<T>::value};
}
template <class T> constexpr Traits own = traits<std::remove_cv_t<T>>();
template <class T> constexpr Traits target = own<std::remove_pointer_t<std::remove_cv_t<T>>>;
template <class T> constexpr bool writable = !std::is_const_v<std::remove_pointer_t<std::remove_cv_t<T>>>;
template <class T> struct Returned {
    alignas(16) char bytes[size_of<T>::value + 1] = {};
    T get() { return *(T *)bytes; }
};
template <> struct Returned<void> { char bytes[1]; void get() {} };

#define ARGUMENT(name) {#name, (void *)&name, own<decltype(name)>, target<decltype(name)>, writable<decltype(name)>},
#define BODY(name, type, list) { \\
    Returned<type> answer; \\
    Argument all[] = {list {"", answer.bytes, own<type>, target<type>}}; \\
    ::report(name, all, sizeof all / sizeof *all); \\
    return answer.get(); \\
}
"""
REPORTER = """
void (*listener)(const char *, void *, int);
void report(const char *function, void *arguments, int count) { if (listener) listener(function, arguments, count); }
"""
_TYPE_WORDS = {"int", "void", "long", "char", "float", "double", "unsigned", "const"}


def _named(text):
    """A parameter list with no defaults and a name for each, and the names."""
    params = [part.partition("=")[0].strip() for part in re.split(r",(?![^(]*\))", text) if part.strip() != "void"]
    params, names = list(filter(None, params)), []
    for index, param in enumerate(params):
        words = re.findall(r"\w+", re.sub(r"\[.*", "", param))
        if len(words) < 2 or words[-1] in _TYPE_WORDS:
            words.append(f"arg{index}")
            params[index] += f" arg{index}"
        names.append(words[-1])
    return ", ".join(params), names


def source(headers, flags, symbols):
    includes = "".join(f"#include <{header}>\n" for header in headers)
    text = run(["c++", "-std=c++17", "-E", "-P", "-w", *flags, "-xc++", "-"], input=includes).stdout
    declared = {}
    pattern = r"(\w+)\s*\(((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*)\)\s*(?:__attribute__\s*\(\([^;]*\)\)\s*)?;"
    for match in re.finditer(rf"(\w+)[\s*]+(?:__attribute__\s*\(\([^;]*?\)\)\s*)?\b{pattern}", text):
        if match[1] != "return":
            declared.setdefault(match[2], match[3])
    # hip_ext.h uses this template, which only the HIP compiler gets.
    lines = ["template <int, class... T> void pArgs(T...);", includes, PRELUDE]
    for symbol in symbols:
        params, names = _named(declared[symbol])
        result = f"decltype({symbol}({', '.join(names)}))"
        arguments = " ".join(f"ARGUMENT({name})" for name in names)
        lines.append(f'extern "C" auto {symbol}({params}) -> {result} BODY("{symbol}", {result}, {arguments})')
    return "\n".join(lines)


def build(folder, parts):
    """`parts` gives, for each library, its headers, the compiler's flags and its symbols."""

    def compile_one(name):
        command = ["c++", "-std=c++17", "-w", "-c", "-fPIC", *parts[name][1], "-xc++", "-", "-o", folder / f"{name}.o"]
        run(command, input=source(*parts[name]))
        return folder / f"{name}.o"

    with ThreadPoolExecutor(2) as pool:
        objects = list(pool.map(compile_one, parts))
    run(["c++", "-shared", "-fPIC", "-o", folder / "librecorder.so", *objects, "-xc", "-"], input=REPORTER)
    return folder / "librecorder.so"


class Traits(NamedTuple):
    kind: str  # enum, pointer, float, bool, int, unsigned or struct, by its first letter
    size: int


class Seen(NamedTuple):
    name: str  # empty for the function's result
    place: int
    own: Traits
    target: Traits


class _Argument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("place", ctypes.c_void_p),
        ("traits", ctypes.c_int * 4),
        ("writable", ctypes.c_bool),
    )


class _Room(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_char * 256),)


class Recorder:
    def __init__(self, path):
        self.library, self._watched, self._handler = ctypes.CDLL(str(path)), None, None
        self._listener = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.POINTER(_Argument), ctypes.c_int)(self._heard)
        ctypes.c_void_p.in_dll(self.library, "listener").value = ctypes.cast(self._listener, ctypes.c_void_p).value

    def _heard(self, symbol, arguments, count):
        if symbol.decode() == self._watched:
            seen = [(each.name.decode(), each.place, list(each.traits)) for each in arguments[:count]]
            self._handler([Seen(n, p, Traits(chr(t[0]), t[1]), Traits(chr(t[2]), t[3])) for n, p, t in seen])

    def watch(self, symbol, handler):
        """`handler` gets the arguments, and last the result, of each call of `symbol`. Other calls just succeed."""
        self._watched, self._handler = symbol, handler

    def describe(self, symbol):
        found = []
        self.watch(symbol, found.extend)
        function = self.library[symbol]
        function.restype = _Room
        function()  # nothing reads the arguments
        return found
