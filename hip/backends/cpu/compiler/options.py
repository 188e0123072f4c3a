"""What hiprtc is given: the source, and its options as the host compiler's."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from hip.backends.cpu import settings

_MACRO = re.compile(r"(-[DU])\s*(.*)", re.S)
_PATH = re.compile(r"(-I|-isystem|-include|--include=)\s*(.*)", re.S)
_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+(\w\w)")
_PASSED = re.compile(
    r"-O[0-3sgz]?|-Ofast|-g[0-3]?|-w|-W(?:all|extra|error|no-[\w=+-]+)|-ffp-contract=(?:on|off|fast)"
    r"|-f(?:no-)?(?:fast-math|finite-math-only|unsafe-math-optimizations|unroll-loops|signed-char|unsigned-char|wrapv)"
)
# They tune a GPU's code, or the compiler's reports.
_IGNORED = re.compile(
    r"-[fmgR][\w=+,.:*-]+|-W[\w=+#-]+|--(?:offload-arch|gpu-[\w-]+|amdgpu-target|hip-[\w-]+|rocm-[\w-]+)(?:=.*)?"
    r"|--?(?:use_fast_math|default-device|lineinfo|dlto|save-temps|nogpuinc|nogpulib|xhip)"
)
_NVIDIAS = re.compile(
    r"--?use_fast_math|-fmad=.*|-maxrregcount=.*|--(?:offload-arch|gpu-architecture)=(?:sm|compute)_.*"
)
_IGNORED_WITH_VALUE = ("-mllvm", "-Xclang", "-x", "--gpu-architecture", "--offload-arch")


class BadOption(Exception):
    pass


@dataclass
class Source:
    text: bytes
    name: str
    headers: dict[str, bytes] = field(default_factory=dict)
    expressions: list[str] = field(default_factory=list)


@dataclass
class Options:
    preprocess: list[str] = field(default_factory=list)
    compile: list[str] = field(default_factory=list)  # for the preprocessor too, as some of them define macros
    relocatable: bool = False
    checked: bool = False  # every load and store is checked against the bounds of its allocation
    given: list[str] = field(default_factory=list)

    @property
    def macros(self) -> list[str]:
        """The names that -D defines. One that renames a built-in, as -Dmin=__native_min does, is not among them."""
        definitions = (re.match(r"-D(\w+)(=__[a-z]+_\1$)?", option) for option in self.preprocess)
        return [match[1] for match in definitions if match and not match[2]]

    @property
    def only_for_nvidia(self) -> list[str]:
        return [option for option in self.given if _NVIDIAS.fullmatch(option)]


def parse(given: list[str]) -> Options:
    options, rest = Options(checked=settings.is_checking(), given=given), iter(given)

    def value(option: str, attached: str = "") -> str:
        if found := attached or next(rest, ""):
            return found
        raise BadOption(f"the option {option} needs a value")

    for option in filter(None, map(str.strip, rest)):
        if match := _MACRO.fullmatch(option):
            options.preprocess.append(match[1] + value(option, match[2]))
        elif match := _PATH.fullmatch(option):
            path = value(option, match[2])
            if "include" not in match[1]:
                options.preprocess.append("-I" + os.path.abspath(path))
            else:
                options.preprocess += ["-include", os.path.abspath(path) if os.path.exists(path) else f"./{path}"]
        elif match := _STANDARD.fullmatch(option):
            if match[1].startswith("2"):  # the built-in headers need C++17, which takes older programs too
                options.compile.append(f"-std=gnu++{match[1]}")
        elif option in ("-fgpu-rdc", "-fno-gpu-rdc"):
            options.relocatable = option == "-fgpu-rdc"
        elif option == "-fsanitize=address":
            options.checked = True
        elif option in _IGNORED_WITH_VALUE:
            value(option)
        elif _PASSED.fullmatch(option):
            options.compile.append(option)
        elif not _IGNORED.fullmatch(option):
            raise BadOption(f"unknown option {option!r}")
    return options
