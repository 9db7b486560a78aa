"""`arcwise show`."""

from itertools import islice
from typing import Annotated

import typer

from arcwise.cli.options import Columns, Encoding, Output
from arcwise.errors import UsageError
from arcwise.system.files import check_suffix, open_output, suffix_of

MAX_SVG_SENTENCES = 200


def show(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A treebank or a parse; - is standard input.")] = "-",
    numbers: Annotated[
        list[str] | None,
        typer.Option("--sentences", "-s", metavar="N", help="Only these sentences, counted from 1, as in 3,7-9."),
    ] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Only the sentence with this sent_id; repeatable.")
    ] = None,
    as_svg: Annotated[bool, typer.Option("--svg", help="Draw SVG, as for an OUT named .svg.")] = False,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Draw trees in the terminal, or as SVG.

    A line has a word's ID, tag, head and label, the arcs, and its form. Arrows point from head to dependent.

    Examples:
      arcwise show parsed.conllu | less
      arcwise show parsed.conllu -s 3,7-9 -o trees.svg
    """
    from arcwise.drawing import reading, svg, terminal
    from arcwise.treebank import ReadOptions

    check_suffix(output, [".svg"], "trees are drawn as text or SVG; name a .svg file, and convert that")
    ranges = reading.parse_ranges(",".join(numbers)) if numbers else []
    sentences = reading.read_sentences(source, ranges, ids or [], ReadOptions(encoding, columns=columns))
    with open_output(output, inputs=[source]) as out:
        if as_svg or suffix_of(output) == ".svg":
            chosen = list(islice(sentences, MAX_SVG_SENTENCES + 1))
            if len(chosen) > MAX_SVG_SENTENCES:
                raise UsageError(f"a picture holds up to {MAX_SVG_SENTENCES} sentences; choose some, as in -s 1-10")
            out.write(svg.draw(chosen).encode())
        else:
            for sentence in sentences:
                out.write(f"{terminal.draw(sentence)}\n".encode())
