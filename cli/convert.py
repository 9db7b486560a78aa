"""`arcwise convert`."""

import sys
from typing import Annotated

import typer

from arcwise.cli.options import Columns, Encoding, Inputs, Output, Quiet, Threads
from arcwise.cli.progress import show_progress
from arcwise.errors import UsageError
from arcwise.treebank import conversion
from arcwise.treebank.formats import FormatName
from arcwise.treebank.pseudo_projective import CoveredRoots, LiftingOrder, Strategy


def convert(
    inputs: Inputs = None,
    output: Output = "-",
    input_format: Annotated[
        FormatName | None, typer.Option("--from", show_default="by its start and name", help="The format of the input.")
    ] = None,
    output_format: Annotated[
        FormatName | None,
        typer.Option("--to", show_default="by name, else the input's", help="The format to write."),
    ] = None,
    projectivize: Annotated[
        Strategy | None, typer.Option("--projectivize", help="Lift crossing arcs, and mark the labels in this way.")
    ] = None,
    covered_roots: Annotated[
        CoveredRoots | None,
        typer.Option("--covered-roots", show_default="none", help="Where roots that lie under an arc are attached."),
    ] = None,
    lifting_order: Annotated[
        LiftingOrder | None, typer.Option("--lifting-order", show_default="shortest", help="Which arc is lifted first.")
    ] = None,
    deprojectivize: Annotated[
        bool, typer.Option("--deprojectivize", help="Lower the marked arcs again, and remove the marks.")
    ] = False,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    output_encoding: Annotated[
        str | None,
        typer.Option("--output-encoding", metavar="NAME", show_default="the input's", help="The encoding to write."),
    ] = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Convert between CoNLL-U, CoNLL-X, Malt-TAB, MST and text, or make trees projective.

    Reports whatever the output format has no place for. `text` is one tokenised sentence a line, `lines` the same
    untokenised, and `raw` running text; to read the last two, use `arcwise tokenize apply`.

    Examples:
      arcwise convert train.conllu -o train.conll
      arcwise convert old.tab --encoding latin-1 --output-encoding utf-8 -o new.conllu
      arcwise convert train.txt --columns conll2009 -o train.conllu
      arcwise convert sentences.txt --from text -o words.conllu
      arcwise convert test.conllu --to raw -o test.txt
      arcwise convert train.conllu --projectivize head+path -o lifted.conllu
      arcwise convert parsed.conllu --deprojectivize -o lowered.conllu
    """
    if projectivize and deprojectivize:
        raise UsageError("--projectivize and --deprojectivize undo each other; give one")
    if (covered_roots or lifting_order) and not projectivize:
        raise UsageError("--covered-roots and --lifting-order are settings of --projectivize; add it")
    lifting = projectivize and conversion.Projectivize(
        projectivize, covered_roots or "none", lifting_order or "shortest"
    )
    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        if not inputs and sys.stdin.isatty():
            progress.note("No INPUT was given, so reading the terminal; Ctrl-D ends it.")
        conversion.convert(
            inputs or ["-"],
            output,
            input_format=input_format,
            output_format=output_format,
            columns=columns,
            input_encoding=encoding,
            output_encoding=output_encoding,
            transform=conversion.deprojectivize if deprojectivize else lifting,
            threads=threads,
            progress=progress,
        )
