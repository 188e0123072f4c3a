"""`_version.py`: the version constants of hip-python, and which libraries the build has."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from codegen.description import generations, model
from codegen.files import ROOT


def text(descriptions: Mapping[str, model.Description], known: Iterable[str]) -> str:
    """ROCm's patch level is in no header of HIP, so it is given as 0."""
    own = re.findall(r'__version__ = "(.*)"', (ROOT / "hip" / "__init__.py").read_text())[0]
    macros = {each.name: each.value for each in descriptions["hip"].all(model.Constant)}
    major, minor, patch = (int(macros.get(f"HIP_VERSION_{part}", 0)) for part in ("MAJOR", "MINOR", "PATCH"))
    commit = str(macros.get("HIP_VERSION_GITHASH", ""))
    hip = f"{major}.{minor}.{patch}"
    release = generations.numbers(generations.release_of(descriptions["hip"]))
    values: dict[str, object] = {
        "VERSION": own,
        "LONG_VERSION": f"{own}+hip{hip}",
        "ROCM_VERSION": release[0] * 10**7 + release[1] * 10**5,
        "ROCM_VERSION_NAME": f"{release[0]}.{release[1]}.0",
        "ROCM_VERSION_TUPLE": (*release, 0),
        "HIP_VERSION": major * 10**7 + minor * 10**5 + patch,
        "HIP_VERSION_NAME": f"{hip}-{commit}" if commit else hip,
        "HIP_VERSION_TUPLE": (major, minor, patch, commit),
    }
    values |= {name.lower(): value for name, value in values.items() if name.endswith(("_NAME", "_TUPLE"))}
    values["__all__"] = list(values)
    values["MODULES"] = [prefix + name for name in descriptions for prefix in ("", "c")]
    left_out = [prefix + name for name in known if name not in descriptions for prefix in ("", "c")]
    lines = [f"{name} = {value!r}" for name, value in values.items()]
    lines.append(f"LEFT_OUT: list[str] = {left_out!r}")
    return "\n".join(["# Generated: do not edit.", *lines, ""])
