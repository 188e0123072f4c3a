"""The manual's table of which back ends have each function. It asks a built package, and needs no GPU or CUDA."""

from __future__ import annotations

from codegen.description import catalogue, storage
from hip.backends import cpu, nvidia


def _on_nvidia(library: str, symbol: str) -> bool:
    if library == "hipdnn":
        return bool(nvidia.resolve(library, symbol))
    return hasattr(nvidia.translation(), symbol)  # resolving would open CUDA


def support(library: str) -> dict[str, tuple[bool, bool]]:
    """For each function, whether the NVIDIA and the CPU back end have it."""
    functions = sorted(storage.Store()[library].functions.values(), key=lambda each: each.name.lower())
    return {
        each.name: (_on_nvidia(library, each.symbol), bool(cpu.resolve(library, each.symbol))) for each in functions
    }


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def page() -> str:
    """The page's text, in MyST Markdown."""
    tables = {library: support(library) for library in catalogue.load()}
    rule = _row(*["---"] * 4)
    lines = ["# Functions by back end", ""]
    lines += ["A function that a back end lacks returns its library's not-supported status.", ""]
    lines += [_row("Library", "ROCm", "NVIDIA", "CPU"), rule]
    lines += [_row(name, len(table), *map(sum, zip(*table.values(), strict=True))) for name, table in tables.items()]
    for name, table in tables.items():
        lines += ["", f"## {name}", "", _row("Function", "ROCm", "NVIDIA", "CPU"), rule]
        lines += [
            _row(f"`{function}`", "yes", *("yes" if has else "" for has in row)) for function, row in table.items()
        ]
    return "\n".join(lines) + "\n"
