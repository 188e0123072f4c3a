"""The bindings' own part of a build."""

from __future__ import annotations

from codegen import generations
from codegen.build.layout import Build, Target
from codegen.emit import c_header, c_layer
from codegen.emit.c_text import PREFIX


def targets(build: Build) -> list[Target]:
    found, rocm = [], generations.name_of(build.descriptions["hip"])
    for name, library in build.libraries.items():
        description = build.descriptions[name]
        build.scratch(f"include/hip_abi/{name}.h", c_header.abi_header(description))
        build.scratch(f"include/hip_abi/prefixed/{name}.h", c_header.abi_header(description, PREFIX))
        build.install(f"hip/c{name}.pxd", c_layer.pxd(description, library))
        source = build.install(f"hip/c{name}.pyx", c_layer.pyx(description, library, rocm))
        found.append(Target(f"hip.c{name}", [source], ["-O1"]))
    return found
