"""Arc diagrams for LaTeX's tikz-dependency package."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.cells import cell_len

from arcwise.drawing.sentence import Arc, Sentence, levels_of
from arcwise.system.escapes import in_latex, visible

LEVEL = 3  # in ex, the package's own step
LETTER, LABEL_LETTER, LABEL_GAP = 0.5, 0.36, 2.0  # in em
STYLES = {
    "": [],
    "missed": ["edge style={blue}", "label style={text=blue}"],
    "wrong": ["edge style={red}", "label style={text=red}"],
    "doubtful": ["edge style={dashed}"],
}


def draw(sentence: Sentence) -> str:
    """A `dependency` environment. Heights are given, since the package's own grow with an arc's length."""
    gaps = [f"[{gap:.1f}em]" if gap >= 0.1 else "" for gap in _extra_gaps(sentence)]
    forms, tags = [*map(in_latex, sentence.forms)], ["" if tag == "_" else in_latex(tag) for tag in sentence.tags]
    rows = ["".join(rf"{form} \&{gap} " for form, gap in zip(forms, gaps, strict=False)) + forms[-1]]
    if any(tags):
        rows.append(r" \& ".join(rf"{{\scriptsize {tag}}}" for tag in tags))
    lines = [
        r"\begin{deptext}",
        *(rf"  {row} \\" for row in rows),
        r"\end{deptext}",
        *_edges(sentence.arcs, len(forms), []),
        *_edges(sentence.below, len(forms), ["edge below"]),
    ]
    body = "".join(f"  {line}\n" for line in lines)
    return f"% {visible(sentence.title)}\n\\begin{{dependency}}\n{body}\\end{{dependency}}\n"


def _extra_gaps(sentence: Sentence) -> list[float]:
    """Between neighbours, so that an arc between them is as long as its label."""
    pairs = zip(sentence.forms, sentence.tags, strict=True)
    widths = [LETTER * max(cell_len(form), cell_len(tag)) for form, tag in pairs]
    needs = [0.0] * len(widths)
    for arc in (*sentence.arcs, *sentence.below):
        if arc.head >= 0 and abs(arc.head - arc.dep) == 1:
            needs[min(arc[:2])] = max(needs[min(arc[:2])], LABEL_LETTER * cell_len(arc.caption) + LABEL_GAP)
    return [need - (one + other) / 2 for need, (one, other) in zip(needs, pairwise(widths), strict=False)]


def _edges(arcs: Sequence[Arc], n_words: int, side: list[str]) -> Iterator[str]:
    for arc, level in zip(arcs, levels_of(arcs, n_words), strict=True):
        options = ", ".join([*side, f"edge height={LEVEL * level}ex", *STYLES[arc.style]])
        start = rf"\deproot[{options}]" if arc.is_upright else rf"\depedge[{options}]{{{arc.head + 1}}}"
        yield f"{start}{{{arc.dep + 1}}}{{{in_latex(arc.caption)}}}"
