"""Curves of scores, as SVG for the report or for files of their own."""

from collections.abc import Sequence
from xml.etree.ElementTree import tostring

import pygal
from pygal.etree import etree
from pygal.style import Style

from arcwise.evaluation.breakdown import Breakdown
from arcwise.evaluation.factors import ROOT_BIN, UNDEFINED_BIN
from arcwise.system.escapes import visible

type Line = Sequence[float | None]

LEGEND_ROW = 22  # pixels
# Okabe and Ito's colours, which readers with colour blindness can tell apart. Dashes follow when they run out.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("none", "6,3", "2,3")
STYLE = Style(
    background="white",
    plot_background="white",
    foreground="#48525f",
    foreground_strong="#1c2430",
    foreground_subtle="#9aa3ad",
    guide_stroke_color="#d5dae0",
    major_guide_stroke_color="#d5dae0",
    colors=COLOURS,
    font_family="sans-serif",
    label_font_size=12,
    major_label_font_size=12,
    legend_font_size=12,
    title_font_size=13,
    opacity=1,
    stroke_opacity=1,
    stroke_width=2,
    dot_opacity=1,
)


def pen(system: int) -> tuple[str, str]:
    """The colour and dashes of a system's curves."""
    return COLOURS[system % len(COLOURS)], DASHES[system // len(COLOURS) % len(DASHES)]


def curves(breakdown: Breakdown, metric: str, names: Sequence[str] = ()) -> str:
    """A line per system, on the scale of the breakdown's other main chart."""
    bins = {name: tallies for name, tallies in breakdown.bins.items() if name not in (ROOT_BIN, UNDEFINED_BIN)}
    scale = [t.metrics[name] for tallies in bins.values() for t in tallies for name in breakdown.main_metrics]
    lines = [[tally.metrics[metric] for tally in tallies] for tallies in zip(*bins.values(), strict=True)]
    return line_chart(breakdown.factor.title, list(bins), metric, lines, names, scale)


def line_chart(
    x_title: str, x_labels: Sequence[str], metric: str, lines: Sequence[Line], names: Sequence[str], scale: Line = ()
) -> str:
    """Of percentages, or nothing if there are none. The axis also covers `scale`, and `names` make a legend."""
    known = [value for line in (scale, *lines) for value in line if value is not None]
    if not known:
        return ""
    spread = max(known) - min(known)
    step = 2 if spread < 12 else 5 if spread < 30 else 10
    low = min(int(min(known) // step) * step, 100 - step)
    ticks = list(range(low, min(100, int(max(known) // step + 1) * step) + 1, step))
    etree.to_etree()  # pygal would otherwise build with lxml where that is installed
    chart = pygal.Line(
        width=520,
        height=300 + LEGEND_ROW * len(names),
        margin=12,
        style=STYLE,
        js=[],
        show_legend=bool(names),
        legend_at_bottom=True,
        legend_at_bottom_columns=1,
        truncate_legend=-1,
        x_labels=list(x_labels),
        x_title=x_title,
        y_title=f"{metric[0].upper()}{metric[1:]} (%)",
        y_labels=ticks,
        range=(ticks[0], ticks[-1]),
        truncate_label=-1,
        dots_size=3,
        allow_interruptions=True,
    )
    chart.uuid = f"{x_title}-{metric}".replace(" ", "-")  # else random, and equal reports would differ
    for system, line in enumerate(lines):
        chart.add(visible(names[system]) if names else "", list(line), stroke_style={"dasharray": pen(system)[1]})
    picture = chart.render_tree()
    for parent in list(picture.iter()):
        # Out go the script for tooltips, its data, and the comments, which carry the date.
        parent[:] = [c for c in parent if isinstance(c.tag, str) and c.tag not in ("script", "desc", "title")]
    return tostring(picture, "unicode")
