"""Arc diagrams as SVG. Every word is a text element of its own, so the viewer shapes each script itself."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from rich.cells import cell_len

from arcwise.drawing.sentence import Arc, Sentence, is_right_to_left, levels_of
from arcwise.system.escapes import visible

FORM_SIZE, SMALL_SIZE, TITLE_SIZE = 15, 11, 13  # of fonts; all lengths are pixels
LEVEL, MARGIN, WORD_GAP, LABEL_GAP, CORNER = 20, 10, 12, 30, 6
STEM = 7  # how far from the arrow into a word its own arcs leave
WORDS_HEIGHT, TITLE_HEIGHT = 42, 26
INK, GREY = "#1c2430", "#66707d"
COLOURS = {"": "#48525f", "missed": "#0a66c2", "wrong": "#c8321e", "doubtful": "#b35c00"}


class Diagram(NamedTuple):
    group: Element
    width: float
    height: float


def draw(sentences: Sequence[Sentence]) -> str:
    """One picture, with the sentences one under another."""
    diagrams = [_diagram(sentence, sentence.below) for sentence in sentences]
    titles = [visible(sentence.title) for sentence in sentences]
    width = max([1, *(d.width for d in diagrams), *(_width(title, TITLE_SIZE) + 2 * MARGIN for title in titles)])
    picture = _picture(width, sum(diagram.height + TITLE_HEIGHT for diagram in diagrams))
    top = 0.0
    # All start at the left edge, where a viewer opens a picture that is wider than its window.
    for title, diagram in zip(titles, diagrams, strict=True):
        _text(picture, title, MARGIN, top + 20, TITLE_SIZE, GREY)
        top += TITLE_HEIGHT
        diagram.group.set("transform", f"translate(0 {top:.1f})")
        picture.append(diagram.group)
        top += diagram.height
    return tostring(picture, "unicode") + "\n"


def draw_in_page(sentence: Sentence, room_for: Sequence[Arc]) -> str:
    """Diagrams that leave room for the same arcs, their own lower ones included, have their words in line."""
    diagram = _diagram(sentence, room_for)
    picture = _picture(diagram.width, diagram.height)
    # It may shrink to fit the page, but not until it cannot be read.
    picture.set("style", f"max-width: 100%; min-width: {0.85 * diagram.width:.0f}px; height: auto")
    picture.append(diagram.group)
    return tostring(picture, "unicode")


def _picture(width: float, height: float) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}", "viewBox": f"0 0 {width:.0f} {height:.0f}"}
    picture = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", **size})
    SubElement(picture, "rect", width="100%", height="100%", fill="white")
    return picture


def _width(text: str, size: int) -> float:
    """A generous guess, since the viewer chooses the font."""
    return size * (0.58 * cell_len(text) + 0.2 * sum(letter.isupper() or letter in "mw@%" for letter in text))


def _text(parent: Element, text: str, x: float, y: float, size: int, colour: str) -> Element:
    element = SubElement(parent, "text", {"x": f"{x:.1f}", "y": f"{y:.1f}", "font-size": str(size), "fill": colour})
    element.text = text
    return element


def _diagram(sentence: Sentence, room_for: Sequence[Arc]) -> Diagram:
    forms, tags = [visible(form) for form in sentence.forms], [visible(tag) for tag in sentence.tags]
    xs, width = _place_words(forms, tags, [*sentence.arcs, *room_for])
    is_mirrored = is_right_to_left("".join(sentence.forms))
    if is_mirrored:
        xs = [width - x for x in xs]
    levels_above, levels_below = levels_of(sentence.arcs, len(forms)), levels_of(sentence.below, len(forms))
    top = MARGIN + LEVEL * max(levels_above, default=0)
    group = Element("g", {"text-anchor": "middle"})
    for x, form, tag in zip(xs, forms, tags, strict=True):
        # Punctuation has no direction of its own: brackets must face the way the sentence runs.
        runs_leftward = is_right_to_left(form) or (is_mirrored and not any(map(str.isalnum, form)))
        word = _text(group, form, x, top + 18, FORM_SIZE, INK)
        word.attrib |= {"class": "form", "direction": "rtl" if runs_leftward else "ltr"}
        _text(group, "" if tag == "_" else tag, x, top + 36, SMALL_SIZE - 1, GREY)
    _draw_arcs(group, sentence.arcs, levels_above, xs, top, -1)
    _draw_arcs(group, sentence.below, levels_below, xs, top + WORDS_HEIGHT, 1)
    return Diagram(group, width, top + WORDS_HEIGHT + LEVEL * max(levels_below, default=0) + MARGIN)


def _place_words(forms: list[str], tags: list[str], arcs: Sequence[Arc]) -> tuple[list[float], float]:
    """The middle of each word, far enough apart for the labels, and the width of it all."""
    widths = [max(_width(form, FORM_SIZE), _width(tag, SMALL_SIZE - 1)) for form, tag in zip(forms, tags, strict=True)]
    for arc in arcs:
        if arc.is_upright:
            widths[arc.dep] = max(widths[arc.dep], _width(visible(arc.caption), SMALL_SIZE))
    gaps = [(one + other) / 2 + WORD_GAP for one, other in pairwise(widths)]
    for arc in arcs:
        left, right = sorted((arc.head, arc.dep))
        if left >= 0 and 0 < right - left < 5:
            lack = _width(visible(arc.caption), SMALL_SIZE) + LABEL_GAP - sum(gaps[left:right])
            gaps[left:right] = [gap + max(lack, 0) / (right - left) for gap in gaps[left:right]]
    xs = list(accumulate(gaps, initial=MARGIN + widths[0] / 2))
    return xs, xs[-1] + widths[-1] / 2 + MARGIN


def _draw_arcs(group: Element, arcs: Sequence[Arc], levels: list[int], xs: list[float], base: float, down: int) -> None:
    """`down` is 1 for arcs below the words and -1 for those above."""
    lines = SubElement(group, "g", fill="none")
    # A white outline, painted first, clears the line from behind a label.
    labels = SubElement(group, "g", {"stroke": "white", "stroke-width": "5", "paint-order": "stroke"})
    labels.set("stroke-linejoin", "round")
    # Marked arcs come last, to show on the stems that they share.
    for arc, level in sorted(zip(arcs, levels, strict=True), key=lambda entry: entry[0].style):
        colour, x, y = COLOURS[arc.style], xs[arc.dep], base + down * LEVEL * level
        if arc.is_upright:
            middle, path = x, f"M{x:.1f} {y - down * CORNER}"
        else:
            way = 1 if x > xs[arc.head] else -1
            start = xs[arc.head] + way * STEM
            middle = (start + x) / 2
            path = f"M{start:.1f} {base}V{y - down * CORNER}q0 {down * CORNER} {way * CORNER} {down * CORNER}"
            path += f"H{x - way * CORNER:.1f}q{way * CORNER} 0 {way * CORNER} {-down * CORNER}"
        line = SubElement(lines, "path", d=f"{path}V{base + down * 5}", stroke=colour)
        SubElement(lines, "path", d=f"M{x:.1f} {base}l-3 {down * 7}h6z", fill=colour)
        _text(labels, visible(arc.caption), middle, y + 3.5, SMALL_SIZE, colour)
        if arc.style:
            line.attrib |= {"class": arc.style, "stroke-width": "1.7"}
        if arc.style == "doubtful":
            line.set("stroke-dasharray", "4 3")
