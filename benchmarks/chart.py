"""Draws accuracy against speed: `python -m benchmarks.chart build/benchmarks/results.json docs/chart.svg`."""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

# Speed as a multiple of UDPipe's greedy parser, and LAS on en_ewt; docs/benchmarks.md gives the method.
PEERS = {
    "UDPipe 1, greedy": (1, 84.31),
    "UDPipe 1, beam 5": (0.16, 85.72),
    "MaltParser": (0.47, 83.87),
    "TurboParser": (0.03, 87.89),
}
ROWS = ["malt", "malt:fast", "malt:accurate", "mst", "mst:fast", "mst:accurate"]


def main(results: str, target: str) -> None:
    tables = json.loads(Path(results).read_text())["tables"]
    ours = {
        row: (tables["Parsing en_ewt"][row]["Times UDPipe"], tables["Accuracy (LAS)"][row]["en_ewt"]) for row in ROWS
    }
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "arcwise", "font.size": 11})
    figure = Figure((7.5, 4), layout="tight")
    axes = figure.subplots()
    for points, colour, label in (ours, "#0b62a4", "arcwise"), (PEERS, "#777777", "other parsers"):
        axes.scatter(*zip(*points.values(), strict=True), color=colour, label=label)
        for name, point in points.items():
            offset = (-7, "right") if name == "mst:accurate" else (7, "left")
            axes.annotate(name, point, (offset[0], -4), textcoords="offset points", color=colour, ha=offset[1])
    axes.set(
        xscale="log",
        xlim=(0.02, 110),
        xlabel="Words per CPU second, times UDPipe 1's greedy parser",
        ylabel="LAS on en_ewt",
    )
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
