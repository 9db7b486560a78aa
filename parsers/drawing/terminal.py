"""A tree as lines of text, one word a line."""

import numpy as np
from rich.cells import cell_len

from arcwise._core.trees.shapes import Forest
from arcwise.drawing.sentence import ROOT, Arc, Sentence, stack
from arcwise.system.escapes import visible

MAX_LEVELS = 40  # keeps the output in proportion to the sentence
UP, DOWN, LEFT, RIGHT, ARROW = 1, 2, 4, 8, 16
GLYPHS = np.array(list(" │││─╯╮┤─╰╭├─┴┬┼" + ">" * ARROW))  # by the sum of a cell's parts


def draw(sentence: Sentence) -> str:
    """The form comes last, where neither its width nor its direction can disturb the columns."""
    heads, numbers = [*map(_head, sentence.arcs)], [str(arc.dep + 1) for arc in sentence.arcs]
    width = len(numbers[-1])
    tags, labels = _padded(sentence.tags), _padded([*map(_label, sentence.arcs)])
    if rivals := {arc.dep: f"≠ {_head(arc):>{width}} {_label(arc)}" for arc in sentence.below}:
        others = _padded([rivals.get(dep, "") for dep in range(len(labels))])
        labels = [f"{label} {other}" for label, other in zip(labels, others, strict=True)]
    arcs, n_hidden = _arcs(sentence)
    lines = [f"# {visible(sentence.title)}"]
    for number, tag, head, label, arc, form in zip(numbers, tags, heads, labels, arcs, sentence.forms, strict=True):
        lines.append(f"{number:>{width}} {tag} {head:>{width}} {label} {arc} {visible(form)}")
    if n_hidden:
        lines.append(f"# Arcs nested more than {MAX_LEVELS} deep are not drawn: {n_hidden}")
    return "\n".join(lines) + "\n"


def _head(arc: Arc) -> str:
    return str(arc.head + 1) if arc.head >= ROOT else "_"


def _label(arc: Arc) -> str:
    return f"{arc.label}{'?' * (arc.style == 'doubtful')} {arc.note}".rstrip(" ")


def _padded(cells: list[str]) -> list[str]:
    shown = {cell: visible(cell) for cell in set(cells)}
    width = max(map(cell_len, shown.values()))
    padded = {cell: text + " " * (width - cell_len(text)) for cell, text in shown.items()}
    return [padded[cell] for cell in cells]


def _arcs(sentence: Sentence) -> tuple[list[str], int]:
    """Each line's part of the drawing, and how many arcs did not fit."""
    n_words = len(sentence.forms)
    arcs = [arc for arc in sentence.arcs if not arc.is_upright]
    # An arc lies outside its dependent's whole subtree, so that its arrow points at the arcs that go on from there.
    depths = Forest(np.array([arc.head for arc in sentence.arcs], np.int32)).depths.tolist()
    arcs.sort(key=lambda arc: -depths[arc.dep])
    firsts, lasts, spans = list(range(n_words)), list(range(n_words)), []
    for head, dep, *_ in arcs:
        spans.append((min(head, firsts[dep]), max(head, lasts[dep])))
        firsts[head], lasts[head] = min(firsts[head], firsts[dep]), max(lasts[head], lasts[dep])
    levels = stack(spans, n_words)
    drawn = sorted((level, arc) for level, arc in zip(levels, arcs, strict=True) if level <= MAX_LEVELS)
    width = 2 * (drawn[-1][0] if drawn else 1)
    cells, free = np.zeros((n_words, width), np.uint8), [width] * n_words
    for level, (head, dep, *_) in drawn:
        x, top, bottom = width - 2 * level, min(head, dep), max(head, dep)
        cells[top:bottom, x] |= DOWN
        cells[top + 1 : bottom + 1, x] |= UP
        tip = max(x + 1, free[dep] - 1)
        for word, stop in (head, width), (dep, tip):
            cells[word, x] |= RIGHT
            cells[word, x + 1 : stop] |= LEFT | RIGHT
        cells[dep, tip] = ARROW
        free[head] = x
    return GLYPHS[cells].view(f"U{width}").ravel().tolist(), len(arcs) - len(drawn)
