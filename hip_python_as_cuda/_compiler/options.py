"""NVRTC's options as those of hiprtc on ROCm and on the CPU."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# Each long name's short one.
_VALUED = {
    "gpu-architecture": "arch", "offload-arch": "arch", "relocatable-device-code": "rdc", "std": "std", "ftz": "ftz",
    "fmad": "fmad", "include-path": "I", "builtin-move-forward": "builtin-move-forward",
    "builtin-initializer-list": "builtin-initializer-list",
}  # fmt: skip
_DIRECTIVES = {"define-macro": "D", "undefine-macro": "U", "pre-include": "include"}
_SWITCHES = {
    "device-c": "dc", "device-debug": "G", "generate-line-info": "lineinfo", "use_fast_math": "use_fast_math",
    "device-as-default-execution-space": "default-device", "disable-warnings": "w",
}  # fmt: skip
# These tune NVIDIA's compiler, or allow less precision than HIP gives.
_IGNORED_VALUED = re.compile(
    r"dopt|maxrregcount|ptxas-options|Xptxas|prec-(sqrt|div)|diag-\w+|(optimization|opt)-info|time"
    r"|split-compile|modify-stack-limit|brief(-diagnostics|-diag)|version-ident|dQ|Ofast-compile|Ofc|frandom-seed"
    r"|(create|use)-pch|pch-[\w-]+|jump-table-density|jtd|fdevice-time-trace|instantiate-templates-in-pch"
)
_IGNORED_SWITCHES = re.compile(
    r"restrict|extra-device-vectorization|extensible-whole-program|ewp|dlink-time-opt|dlto|gen-opt-lto|minimal|pch"
    r"|no-source-include|(no-)?(display-error-number|err-no)|device-(int|float)128|no-cache|(no-)?device-stack-protector"
    r"|Wreorder|Wno-deprecated-\w+"
)
# Programs written for AMD's layer give clang's options.
_OF_CLANG = re.compile(r"-[fmOWg].*|--(gpu-max|hip|rocm|amdgpu)-.*")
_OPTION = re.compile(r"--?([\w+-]+)(?:\s*[=\s]\s*(.*))?", re.S)
_TARGET = re.compile(r"(?:sm|compute)_(\d{2,3})[af]?")
_OLDEST_CAPABILITY = 75
_FLAGS = {
    "dc": ["-fgpu-rdc"],
    "G": ["-g"],
    "lineinfo": ["-gline-tables-only"],
    "w": ["-w"],
    # Unlike -ffast-math, NVRTC's option reorders no arithmetic and leaves doubles alone.
    "use_fast_math": ["-fgpu-flush-denormals-to-zero", "-fno-hip-fp32-correctly-rounded-divide-sqrt"],
}
_CHOICES = {
    "fmad": {"true": "-ffp-contract=fast", "false": "-ffp-contract=off"},
    "ftz": {"true": "-fgpu-flush-denormals-to-zero", "false": "-fno-gpu-flush-denormals-to-zero"},
    "rdc": {"true": "-fgpu-rdc", "false": ""},
    # HIP's built-in headers need C++17, which takes older programs too.
    "std": {f"c++{year}": f"-std=c++{'20' if year == '20' else '17'}" for year in ("03", "11", "14", "17", "20")},
}


class BadOption(Exception):
    pass


@dataclass
class Options:
    flags: list[str] = field(default_factory=list)
    target: str = ""  # one of AMD's, if it was named
    capability: int = _OLDEST_CAPABILITY
    default_device: bool = False
    # The parts of the C++ library that NVRTC supplies, unless the program brings its own.
    built_in: dict[str, bool] = field(default_factory=lambda: {"MOVE_FORWARD": True, "INITIALIZER_LIST": True})

    def add(self, name: str, value: str) -> None:
        if name in _CHOICES:
            if value not in _CHOICES[name]:
                raise BadOption(f"-{name} takes {' or '.join(_CHOICES[name])}, not {value!r}")
            self.flags += filter(None, [_CHOICES[name][value]])
        elif name.startswith("builtin-"):
            self.built_in[name.removeprefix("builtin-").replace("-", "_").upper()] = value != "false"
        elif name != "arch":
            self.flags.append(f"-{name}{value}")
        elif cuda := _TARGET.fullmatch(value):
            self.capability = int(cuda[1])
        elif value.startswith("gfx"):
            self.target = value
        elif value not in ("cpu", "native"):
            raise BadOption(f"{value!r} is no architecture, as sm_90, compute_90 and gfx942 are")


def _short(name: str, names: dict[str, str]) -> str:
    return names.get(name, name if name in names.values() else "")


def _split(option: str) -> tuple[str, str]:
    """Its name, and its value if that is in the same word."""
    if option[:2] in ("-D", "-U", "-I"):
        return option[1], option[2:].lstrip("= ")
    found = _OPTION.fullmatch(option)
    return (found[1], found[2] or "") if found else ("", "")


def directives(given: list[str]) -> tuple[list[str], list[str]]:
    """The options that define and include, as lines for the source, and the others.

    As options they would reach HIP's built-in headers too, which `-DT=float` breaks.
    """
    macros, includes, others, rest = [], [], [], filter(None, map(str.strip, given))
    for option in rest:
        name, value = _split(option)
        if not (short := _short(name, _DIRECTIVES)):
            others.append(option)
            continue
        value = value or _following(option, rest)
        if len(value.splitlines()) > 1 or value.endswith("\\") or (short == "include" and '"' in value):
            raise BadOption(f"{value!r} cannot be the value of -{short}")
        macro, has_text, text = value.partition("=")
        if short == "include":
            includes.append(f'#include "{value}"')
        else:
            macros.append(f"#undef {value}" if short == "U" else f"#define {macro} {text if has_text else 1}")
    return macros + includes, others


def parse(given: list[str]) -> Options:
    options, rest = Options(), iter(given)
    for option in rest:
        name, value = _split(option)
        if short := _short(name, _VALUED):
            options.add(short, value or _following(option, rest))
        elif short := _short(name, _SWITCHES):
            options.flags += _FLAGS.get(short, [])
            options.default_device |= short == "default-device"
        elif _IGNORED_VALUED.fullmatch(name):
            if not value:
                _following(option, rest)
        elif _OF_CLANG.fullmatch(option) and not _IGNORED_SWITCHES.fullmatch(name):
            options.flags += [option, _following(option, rest)] if option == "-mllvm" else [option]
        elif not _IGNORED_SWITCHES.fullmatch(name):
            raise BadOption(f"unrecognized option {option}")
    return options


def _following(option: str, rest: Iterator[str]) -> str:
    if value := next(rest, ""):
        return value
    raise BadOption(f"the option {option} needs a value")
