"""`arcwise show`."""

from itertools import chain, islice
from typing import Annotated

import typer

from arcwise.cli.options import Columns, Encoding, Output
from arcwise.cli.streams import say
from arcwise.errors import UsageError
from arcwise.system.files import check_suffix, open_output, suffix_of

MAX_SVG_SENTENCES = 200


def show(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A treebank or a parse; - is standard input.")] = "-",
    other: Annotated[
        str | None, typer.Argument(metavar="OTHER", help="Other trees for the same words, to compare with.")
    ] = None,
    numbers: Annotated[
        list[str] | None,
        typer.Option("--sentences", "-s", metavar="N", help="Only these sentences, counted from 1, as in 3,7-9."),
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Only the sentence with this sent_id; repeatable.")
    ] = None,
    as_svg: Annotated[bool, typer.Option("--svg", help="Draw SVG, as for an OUT named .svg.")] = False,
    as_tikz: Annotated[
        bool, typer.Option("--tikz", help="Write LaTeX for tikz-dependency, as for an OUT named .tex.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Show the probabilities that `parse --confidence` wrote.")
    ] = False,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Draw trees in the terminal, as SVG, or for LaTeX.

    A line has a word's ID, tag, head and label, the arcs, and its form. Arrows point from head to dependent.
    With OTHER, the sentences whose trees differ are drawn, with the arcs that OTHER has instead.

    Examples:
      arcwise show parsed.conllu | less
      arcwise show parsed.conllu -s 3,7-9 -o trees.svg
      arcwise show test.conllu parsed.conllu -s 3 -o figure.tex
    """
    from arcwise.drawing import reading, svg, terminal, tikz
    from arcwise.treebank import ReadOptions

    if as_svg and as_tikz:
        raise UsageError("--svg and --tikz both say what to write; give one")
    suffix = ".svg" if as_svg else ".tex" if as_tikz else suffix_of(output)
    remedy = "trees are drawn as text, as SVG in a .svg file, or for LaTeX in a .tex file"
    check_suffix(output, {".svg", ".tex"} & {suffix}, remedy)
    ranges = reading.parse_ranges(",".join(numbers)) if numbers else []
    sources, options = [source] if other is None else [source, other], ReadOptions(encoding, columns=columns)
    with open_output(output, inputs=sources) as out:
        sentences = reading.read_sentences(sources, ranges, ids or [], options, confidence=confidence)
        first = list(islice(sentences, MAX_SVG_SENTENCES + 1 if suffix == ".svg" else 1))
        if not first:
            say("arcwise: note: the two files have the same trees")
        if suffix != ".svg":
            for sentence in chain(first, sentences):
                out.write(f"{(tikz if suffix == '.tex' else terminal).draw(sentence)}\n".encode())
        elif len(first) > MAX_SVG_SENTENCES:
            raise UsageError(f"a picture holds up to {MAX_SVG_SENTENCES} sentences; choose some, as in -s 1-10")
        else:
            out.write(svg.draw(first).encode())
