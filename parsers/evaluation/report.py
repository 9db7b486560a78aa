"""One self-contained HTML page on the errors of several systems."""

import os
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from arcwise.drawing import svg
from arcwise.drawing.sentence import is_right_to_left
from arcwise.evaluation import charts, mistakes, tables
from arcwise.evaluation.analysis import Analysis
from arcwise.evaluation.comparison import Comparison
from arcwise.system.escapes import visible
from arcwise.system.file_kinds import TREEBANK_NAME

N_CONFUSIONS = 15
N_SENTENCES = 8  # of each range of lengths
# The sentences with most errors are always long, so those that fit a screen get a list of their own.
LENGTHS = (range(1, 16), range(16, 201))


def render(analysis: Analysis, comparisons: Sequence[Comparison]) -> str:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters |= {"percentage": tables.percentage, "p_value": tables.p_value}
    template = environment.from_string((files(__package__) / "report.html.txt").read_text("utf-8"))
    paths = [comparison.system.file for comparison in comparisons]
    return template.render(
        gold=comparisons[0].gold.file,
        analysis=analysis,
        systems=analysis.systems,
        names=_short_names(paths),
        number_of={path: number for number, path in enumerate(paths)},
        pen=charts.pen,
        curves=charts.curves,
        confusions=[mistakes.confusions(comparison, N_CONFUSIONS) for comparison in comparisons],
        worst=[(lengths, list(_worst(comparisons, lengths))) for lengths in LENGTHS],
    )


def _short_names(paths: list[str]) -> list[str]:
    """Without the folders and extensions, as far as the names stay distinct."""
    bare = [os.path.basename(path) for path in paths]
    for names in [TREEBANK_NAME.sub("", name) or name for name in bare], bare:
        if len(set(names)) == len(set(paths)):
            return names
    return paths


def _worst(comparisons: Sequence[Comparison], lengths: range) -> Iterator[dict[str, Any]]:
    for number in mistakes.worst_sentences(comparisons, lengths, N_SENTENCES):
        contrasts = [mistakes.contrast(comparison, number) for comparison in comparisons]
        wrong_arcs = [arc for _, arcs in contrasts for arc in arcs]
        text = " ".join(contrasts[0][0].forms)
        yield {
            "title": contrasts[0][0].title,
            "text": text,
            "direction": "rtl" if is_right_to_left(text) else "ltr",
            "n_errors": [sum(bool(arc.style) for arc in sentence.arcs) for sentence, _ in contrasts],
            "diagrams": [svg.draw_against(*contrast, wrong_arcs) for contrast in contrasts],
        }
