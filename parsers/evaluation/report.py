"""One self-contained HTML page on the errors of several systems."""

from collections.abc import Iterator, Sequence
from typing import Any

from arcwise.drawing import svg
from arcwise.drawing.sentence import is_right_to_left
from arcwise.evaluation import charts, mistakes, pages, tables
from arcwise.evaluation.analysis import Analysis
from arcwise.evaluation.comparison import Comparison

N_CONFUSIONS = 15
N_SENTENCES = 8  # of each range of lengths
# The sentences with most errors are always long, so those that fit a screen get a list of their own.
LENGTHS = (range(1, 16), range(16, 201))


def render(analysis: Analysis, comparisons: Sequence[Comparison]) -> str:
    paths = [comparison.system.file for comparison in comparisons]
    return pages.fill(
        __package__,
        "report.html.txt",
        f"Parsing errors: {comparisons[0].gold.file}",
        gold=comparisons[0].gold.file,
        analysis=analysis,
        systems=analysis.systems,
        names=tables.short_names(paths),
        number_of={path: number for number, path in enumerate(paths)},
        pen=charts.pen,
        curves=charts.curves,
        confusions=[mistakes.confusions(comparison, N_CONFUSIONS) for comparison in comparisons],
        worst=[(lengths, list(_worst(comparisons, lengths))) for lengths in LENGTHS],
    )


def _worst(comparisons: Sequence[Comparison], lengths: range) -> Iterator[dict[str, Any]]:
    for number in mistakes.worst_sentences(comparisons, lengths, N_SENTENCES):
        contrasts = [mistakes.contrast(comparison, number) for comparison in comparisons]
        wrong_arcs = [arc for sentence in contrasts for arc in sentence.below]
        text = " ".join(contrasts[0].forms)
        yield {
            "title": contrasts[0].title,
            "text": text,
            "direction": "rtl" if is_right_to_left(text) else "ltr",
            "n_errors": [sum(bool(arc.style) for arc in sentence.arcs) for sentence in contrasts],
            "diagrams": [svg.draw_in_page(contrast, wrong_arcs) for contrast in contrasts],
        }
