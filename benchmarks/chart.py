"""Draws accuracy against speed: `python -m benchmarks.chart build/benchmarks/results.json docs/chart.svg`."""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Speed as a multiple of UDPipe's greedy parser, and LAS on en_ewt; docs/benchmarks.md gives the method.
PEERS = {
    "UDPipe 1, greedy": (1, 84.31),
    "UDPipe 1, beam 5": (0.16, 85.72),
    "MaltParser": (0.47, 83.87),
    "TurboParser": (0.03, 87.89),
}
ROWS = ["malt", "malt:fast", "malt:accurate", "mst", "mst:fast", "mst:accurate"]
PUBLISHED_LAS = 77.0  # of UDPipe 1, from the running text of en_ewt in UD 2.5
OURS, THEIRS = "#0b62a4", "#777777"

type Points = dict[str, tuple[float, float]]


def draw_panel(axes: Axes, title: str, ours: Points, theirs: Points, limits: tuple[float, float]) -> None:
    for points, colour in (ours, OURS), (theirs, THEIRS):
        axes.scatter(*zip(*points.values(), strict=True), color=colour)
        for name, point in points.items():
            shift, side = (-7, "right") if name in ("mst:accurate", "UDPipe 1, beam 5") else (7, "left")
            axes.annotate(name, point, (shift, -4), textcoords="offset points", color=colour, ha=side)
    axes.set(title=title, xscale="log", xlim=limits)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.spines[["top", "right"]].set_visible(False)


def main(results: str, target: str) -> None:
    tables = json.loads(Path(results).read_text())["tables"]
    tagged = {
        row: (tables["Parsing en_ewt"][row]["Times UDPipe"], tables["Accuracy (LAS)"][row]["en_ewt"]) for row in ROWS
    }
    speeds = {row: figures["Times UDPipe"] for row, figures in tables["Running text of en_ewt"].items()}
    scores = tables["From running text"]
    prose = {row: (speed, scores[f"LAS, {row}"]["en_ewt"]) for row, speed in speeds.items() if f"LAS, {row}" in scores}
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "arcwise", "font.size": 10})
    figure = Figure((10, 4), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 3))
    udpipe = {"UDPipe 1": (speeds["UDPipe 1"], PUBLISHED_LAS)}
    draw_panel(left, "From running text", prose, udpipe, (speeds[min(speeds, key=speeds.__getitem__)] / 2, 25))
    if "spaCy" in speeds:  # its labels are not UD's
        left.axvline(speeds["spaCy"], color=THEIRS, linestyle=":", ymin=0.15, ymax=0.85)
        left.text(speeds["spaCy"], 0.17, " spaCy (speed only)", color=THEIRS, transform=left.get_xaxis_transform())
    draw_panel(right, "From words with gold tags", tagged, PEERS, (0.01, 150))
    figure.supxlabel("Words per CPU second, times UDPipe 1's greedy parser (arcwise in blue)", size="medium")
    figure.supylabel("LAS on en_ewt", size="medium")
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
