"""The chart of the manual's page on performance."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path


def draw(path: Path, ratios: Mapping[str, float], goals: Mapping[str, int]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    names = list(goals)[::-1]
    bars = axes.barh(names, [ratios[name] for name in names], color="#3b6ea5", height=0.6)
    axes.bar_label(bars, fmt="%.1f", padding=4)
    axes.scatter([goals[name] for name in names], names, marker="|", s=300, color="#d98e04", label="goal", zorder=3)
    axes.set_xlabel("times faster than the faster of hip-python 7.2.2 and 10.0")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.08)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=110)
