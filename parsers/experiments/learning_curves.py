"""A cross-validation's learning curves, as a table and as a chart."""

from collections.abc import Sequence

from arcwise.evaluation.tables import Table, rivals
from arcwise.experiments.cross_validation import Point

type Curves = Sequence[Sequence[Point]]

BAR_POINTS = 2.5  # of LAS, for each block


def curve_table(curves: Curves, names: Sequence[str], *, with_bars: bool) -> Table:
    """Each size is twice the last, so a gain is what doubling the treebank brought."""
    rows = []
    for step, points in enumerate(zip(*curves, strict=True)):
        cells = rivals([own.scores["LAS"] for own in points], [own.scores.deviations.get("LAS") for own in points])
        gains = [f"{own[step].scores['LAS'] - own[step - 1].scores['LAS']:+.2f}" if step else "-" for own in curves]
        bar = ("█" * round(points[0].scores["LAS"] / BAR_POINTS)).ljust(round(100 / BAR_POINTS))
        pairs = zip(cells, gains, strict=True)
        rows.append([str(points[0].training_words), *(cell for pair in pairs for cell in pair), *[bar] * with_bars])
    header = ["training_words", *(title for name in names for title in (name, "gain")), *[""] * with_bars]
    return Table("Learning curve (LAS, and what each doubling of the data gained)", header, rows)


def curve_chart(curves: Curves, names: Sequence[str]) -> str:
    from arcwise.evaluation.charts import line_chart

    lines = [[point.scores["LAS"] for point in curve] for curve in curves]
    return line_chart("Training words", [f"{point.training_words:,}" for point in curves[0]], "LAS", lines, names)
