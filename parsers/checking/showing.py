"""Suspects for people: lines for a terminal, and a page with their trees."""

from collections.abc import Mapping, Sequence

from arcwise.checking.ranking import Suspect
from arcwise.drawing.sentence import Sentence, against, cropped, is_right_to_left, of_rows
from arcwise.system.escapes import visible
from arcwise.treebank import Field

CONTEXT = 6  # words on each side, in a terminal
USUAL_DRAWN, LONGEST_DRAWN = 14, 200  # words


def as_text(suspect: Suspect, file: str) -> str:
    """It starts as a compiler's message does, so that an editor can jump there."""
    forms, at = [row[Field.FORM] for row in suspect.rows], suspect.word - 1
    before, after = forms[max(at - CONTEXT, 0) : at], forms[at + 1 : at + 1 + CONTEXT]
    context = [*"…" * (at > CONTEXT), *before, f"[{forms[at]}]", *after, *"…" * (len(forms) > at + 1 + CONTEXT)]
    lines = [f"{file}:{suspect.line}: {_place(suspect)}: {suspect.reason}", f"  {' '.join(context)}"]
    return "\n".join(map(visible, lines + [f"  {_change(suspect)}"] * bool(suspect.likelier)))


def as_page(suspects: Sequence[Suspect], file: str) -> str:
    from arcwise.drawing import svg
    from arcwise.evaluation import pages

    entries = []
    for suspect in suspects:
        forms, trees = [row[Field.FORM] for row in suspect.rows], _both_trees(suspect)
        entries.append(
            {
                "title": f"Line {suspect.line}, {_place(suspect)}",
                "reason": suspect.reason,
                "change": _change(suspect) if suspect.likelier else "",
                "text": [" ".join(forms[: suspect.word - 1]), forms[suspect.word - 1], " ".join(forms[suspect.word :])],
                "direction": "rtl" if is_right_to_left("".join(forms)) else "ltr",
                "diagram": svg.draw_in_page(trees, trees.below) if len(trees.forms) <= LONGEST_DRAWN else "",
            }
        )
    return pages.fill(__package__, "suspects.html.txt", f"Likely errors: {file}", file=file, suspects=entries)


def _place(suspect: Suspect) -> str:
    name = f" ({suspect.sent_id})" if suspect.sent_id else ""
    return f"sentence {suspect.sentence}{name}, word {suspect.word}"


def _change(suspect: Suspect) -> str:
    def spelled(cells: Mapping[Field, str]) -> str:
        if Field.HEAD not in cells:
            return " ".join(cells.values())
        head = int(cells[Field.HEAD])
        return f"{cells[Field.DEPREL]} of {head}" + (f" “{suspect.rows[head - 1][Field.FORM]}”" if head else "")

    own = {field: suspect.cells[field] for field in suspect.likelier}
    return f"has {spelled(own)}; likelier: {spelled(suspect.likelier)}"


def _both_trees(suspect: Suspect) -> Sentence:
    """The treebank's above the words and, if its arc is in doubt, the likelier tree below, around the arc."""
    rows = list(suspect.rows)
    rows[suspect.word - 1] = [suspect.likelier.get(field, suspect.cells[field]) for field in Field]
    other = of_rows("", rows)
    both = against(of_rows("", suspect.rows), other)
    changed = {arc.dep: arc for arc in both.below}
    both = both._replace(below=[changed.get(arc.dep, arc) for arc in other.arcs]) if changed else both
    ends = [end for tree in (both, other) for end in tree.arcs[suspect.word - 1][:2] if end >= 0]
    width = max(USUAL_DRAWN, max(ends) - min(ends) + 1)
    start = max(0, min((min(ends) + max(ends) + 1 - width) // 2, len(rows) - width))
    return cropped(both, start, start + width)
