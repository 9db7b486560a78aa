"""A breakdown's curves, as SVG for the report."""

from xml.etree.ElementTree import tostring

import pygal
from pygal.etree import etree
from pygal.style import Style

from arcwise.evaluation.breakdown import Breakdown
from arcwise.evaluation.factors import ROOT_BIN, UNDEFINED_BIN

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
    title_font_size=13,
    opacity=1,
    stroke_opacity=1,
    dot_opacity=1,
)


def pen(system: int) -> tuple[str, str]:
    """The colour and dashes of a system's curves."""
    return COLOURS[system % len(COLOURS)], DASHES[system // len(COLOURS) % len(DASHES)]


def curves(breakdown: Breakdown, metric: str) -> str:
    """A line per system, on the scale of the breakdown's other main chart. No user's text goes in."""
    bins = {name: tallies for name, tallies in breakdown.bins.items() if name not in (ROOT_BIN, UNDEFINED_BIN)}
    values = [t.metrics[name] for tallies in bins.values() for t in tallies for name in breakdown.main_metrics]
    known = [value for value in values if value is not None]
    if not known:
        return ""
    spread = max(known) - min(known)
    step = 2 if spread < 12 else 5 if spread < 30 else 10
    low = min(int(min(known) // step) * step, 100 - step)
    ticks = list(range(low, min(100, int(max(known) // step + 1) * step) + 1, step))
    etree.to_etree()  # pygal would otherwise build with lxml where that is installed
    chart = pygal.Line(
        width=520,
        height=300,
        margin=12,
        style=STYLE,
        js=[],
        show_legend=False,
        x_labels=list(bins),
        x_title=breakdown.factor.title,
        y_title=f"{metric[0].upper()}{metric[1:]} (%)",
        y_labels=ticks,
        range=(ticks[0], ticks[-1]),
        truncate_label=-1,
        dots_size=3,
        allow_interruptions=True,
    )
    chart.uuid = f"{breakdown.factor.name}-{metric}"  # else random, and equal reports would differ
    for system, tallies in enumerate(zip(*bins.values(), strict=True)):
        points = [tally.metrics[metric] for tally in tallies]
        chart.add("", points, stroke_style={"dasharray": pen(system)[1]})
    picture = chart.render_tree()
    for parent in list(picture.iter()):
        # Out go the script for tooltips, its data, and the comments, which carry the date.
        parent[:] = [c for c in parent if isinstance(c.tag, str) and c.tag not in ("script", "desc", "title")]
    return tostring(picture, "unicode")
