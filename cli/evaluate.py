"""`arcwise evaluate`."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from arcwise.cli.options import Encoding

if TYPE_CHECKING:
    from arcwise.evaluation import Evaluation


class SchemeName(StrEnum):
    """Repeats `evaluation.Scheme`, so that help and completion need not load NumPy."""

    UD = "ud"
    CONLLX = "conllx"


TITLES = {
    "ud": "Scheme: ud (punctuation counts, label subtypes do not)",
    "conllx": "Scheme: conllx (punctuation does not count, label subtypes do)",
}
SAME_AS_LAS = {"ud": "LAS_base", "conllx": "LAS_full"}


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The file with the right trees.")],
    systems: Annotated[list[str], typer.Argument(metavar="SYSTEM", help="Parsed files; - is standard input.")],
    scheme: Annotated[
        SchemeName | None,
        typer.Option(
            "--scheme",
            show_default="conllx if GOLD is named .conll or .conllx, else ud",
            help="ud scores punctuation and ignores label subtypes; conllx does the opposite.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score parsed files against gold trees.

    UAS, LAS, LA: words with the right head, head and label, or label.
    LAS_full, LAS_base: LAS with and without label subtypes.
    UEM, LEM, root: sentences with all heads, all arcs, or the root right.
    CLAS, MLAS, BLEX: LAS of content words, alone, with morphology, with lemmas.

    Examples:
      arcwise evaluate test.conllu malt.conllu mst.conllu
      arcwise parse test.conllu -m my.model | arcwise evaluate test.conllu -
    """
    from arcwise import evaluation

    result = evaluation.evaluate(gold, *systems, scheme=scheme, encoding=encoding)
    typer.echo(json.dumps(result.as_dict()) if as_json else _table(result))
    for system in result.systems:
        if system.aligned_words < system.words:
            typer.echo(
                f"arcwise: note: {_shown(system.file)} is tokenised differently: {system.aligned_words} of "
                f"{system.words} gold words align, and the others count as wrong",
                err=True,
            )


def _shown(file: str) -> str:
    return file if file.isprintable() else repr(file)


def _table(result: "Evaluation") -> str:
    """A line per system, whatever the terminal's width. The file comes last, so its spaces shift no column for awk."""
    metrics = [name for name in result.systems[0].metrics if name != SAME_AS_LAS[result.scheme]]
    rows = [["words", *metrics, "non_trees"]]
    rows += [[str(s.words), *(f"{s[name]:.2f}" for name in metrics), str(s.non_trees)] for s in result.systems]
    files = ["file", *(_shown(s.file) for s in result.systems)]
    widths = [max(len("100.00"), *map(len, column)) for column in zip(*rows, strict=True)]
    header, *lines = (
        " ".join(map(str.rjust, row, widths)) + "  " + file for row, file in zip(rows, files, strict=True)
    )
    return "\n".join([TITLES[result.scheme], typer.style(header, bold=True), *lines])
