"""A C++ program that holds a description, and the C declarations emitted from it, against the original headers."""

import re

from codegen.description import ctype, model
from codegen.emit import c_header
from codegen.emit.c_text import PREFIX, declare, literal, parameters
from tests.support.processes import run

_VECTOR = re.compile("[a-z]+[1-4]")
_HELPERS = r"""
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <type_traits>
template <class T> struct bare { using type = T; };
template <class T> struct bare<T *> : bare<std::remove_cv_t<T>> {};
template <class T, size_t N> struct bare<T[N]> : bare<std::remove_cv_t<T>> {};
static int failures;
#define CHECK(...) if (!(__VA_ARGS__)) failures += 0 < std::puts("wrong: " #__VA_ARGS__);
template <class T, class Set> bool only_bits(Set set, size_t first, size_t count) {
    alignas(T) unsigned char bytes[sizeof(T)] = {};
    set(*reinterpret_cast<T *>(bytes));
    for (size_t bit = 0; bit < 8 * sizeof(T); ++bit)
        if ((bytes[bit / 8] >> bit % 8 & 1) != (bit >= first && bit < first + count)) return false;
    return true;
}
"""


class _Program:
    def __init__(self, scope):
        self.scope, self.static, self.dynamic = scope, [], []

    def holds(self, fact):
        self.static.append(f"static_assert({fact});")

    def name_unnamed(self, record):
        """Gives the headers' nameless types the names that the description has for them."""
        for field in self.scope.flat_fields(record):
            inner = self.scope.types.get(ctype.base(field.type).name)
            if isinstance(inner, model.Record) and inner.unnamed:
                self.static.append(f"using {inner.name} = bare<decltype({record.name}::{field.name})>::type;")
                self.name_unnamed(inner)
                self.record(inner)

    def record(self, record):
        real = f"{record.keyword} {record.name}" if record.tagged else record.name
        for name in (real, PREFIX + record.name):
            self.holds(f"sizeof({name}) == {record.size} && alignof({name}) == {record.align}")
            for field in self.scope.flat_fields(record):
                if field.bits:
                    setter = f"[](auto &each) {{ each.{field.name} = -1; }}"
                    self.dynamic.append(f"CHECK(only_bits<{name}>({setter}, {field.offset}, {field.bits}))")
                elif _VECTOR.fullmatch(name):  # ROCm 5.2's components are proxies, with no address of their own
                    place = f"*({field.type} *)((char *)&each + {field.offset})"
                    self.dynamic.append(f"{{ {name} each{{}}; each.{field.name} = 7; CHECK({place} == 7) }}")
                else:
                    self.holds(f"offsetof({name}, {field.name}) == {field.offset}")
                    self.holds(f"sizeof((({name} *)0)->{field.name}) == {self.scope.sizeof(field.type)}")

    def same_fields(self, type_, expression):
        self.dynamic.append(f"{{ {type_} real = {expression}; auto ours = {PREFIX}{expression};")
        fields = self.scope.declaration(type_).fields
        self.dynamic += [f"CHECK(!std::memcmp(&real.{f.name}, &ours.{f.name}, sizeof ours.{f.name}))" for f in fields]
        self.dynamic.append("}")

    def constant(self, each):
        for name in (each.name, PREFIX + each.name):
            if isinstance(each.value, str):
                self.dynamic.append(f"CHECK(!std::strcmp({name}, {literal(each.value)}))")
            elif isinstance(each.type, ctype.Pointer):
                self.dynamic.append(f"CHECK((size_t)({name}) == {literal(each.value)})")
            else:
                self.holds(f"(long double)({name}) == {literal(each.value)}")

    def declaration(self, each):
        if isinstance(each, model.Record) and not each.opaque and not each.unnamed:
            self.name_unnamed(each)
            self.record(each)
        elif isinstance(each, model.Enum):
            for member, value in each.members.items():
                self.holds(f"(long double){member} == {literal(value)} && (long double){PREFIX}{member} == {value}.0L")
                self.holds(f"sizeof({member}) == sizeof({PREFIX}{each.name})")
        elif isinstance(each, model.Typedef):
            self.holds(f"std::is_same_v<{each.name}, {declare(each.type)}>")
        elif isinstance(each, model.Callback):
            spelled = declare(each.result, f"(*)({parameters(each.params, named=False)})")
            self.static += [f"using {each.name} = {spelled};"]  # an error if the name stands for another type
        elif isinstance(each, model.Function):
            spelled = declare(each.result, f"(*)({parameters(each.params, named=False)})")
            self.holds(f"sizeof(static_cast<{spelled}>(&{each.name}))")
        elif isinstance(each, model.Constant) and each.name != "__HIP_USE_NATIVE_VECTOR__":  # only clang gets it
            self.constant(each)
        elif isinstance(each, model.Alias) and each.target in self.scope.members:
            self.holds(f"(long){each.name} == (long){PREFIX}{each.name}")
        elif isinstance(each, model.Alias) and each.target in self.scope.types:
            self.holds(f"std::is_same_v<{each.name}, {each.target}>")
        elif isinstance(each, model.Constructor):
            arguments = (f"({declare(self.scope.canonical(p.type))}){i}" for i, p in enumerate(each.params, 1))
            self.same_fields(each.result, f"{each.name}({', '.join(arguments)})")
        elif isinstance(each, model.Initializer):
            self.same_fields(each.type, each.name)


def check(description, includes, flags, folder):
    """What the compiler and then the program find wrong, and the number of facts that they were given."""
    program = _Program(description)
    for each in description.declarations:
        program.declaration(each)
    for each in description.closure:
        (folder / f"{each.library}.h").write_text(c_header.abi_header(each, PREFIX))
    lines = [f"#include <{header}>" for header in includes]
    lines += ["#define HIP_ABI_TYPES_ONLY", f'#include "{description.library}.h"', _HELPERS, *program.static]
    lines += ["int main() {", *program.dynamic, "return failures > 0; }"]
    (folder / "layout.cpp").write_text("\n".join(lines))
    command = ["c++", "-std=c++20", "-w", "-fno-access-control", "-fno-strict-aliasing", *flags]
    done = run([*command, "layout.cpp", "-o", "layout"], cwd=folder, check=False)
    done = done if done.returncode else run([folder / "layout"], check=False)
    return (done.stdout + done.stderr or "crashed") if done.returncode else "", len(program.static + program.dynamic)
