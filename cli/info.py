"""`arcwise info`."""

import json
import os
from typing import Annotated, Literal

import typer

import arcwise
from arcwise.cli.options import Columns, Encoding, LeaveOut
from arcwise.errors import UsageError
from arcwise.system.escapes import visible_document
from arcwise.system.file_kinds import TREEBANK_NAME, Kind, kind_of
from arcwise.system.files import check_output


def info(
    file: Annotated[str, typer.Argument(metavar="MODEL|TREEBANK", help="A trained model, or a treebank.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of YAML.")] = False,
    config: Annotated[bool, typer.Option("--config", help="Print only the settings, ready for `train -c`.")] = False,
    input_format: Annotated[
        Literal["conllu", "conllx", "malttab", "mst", "text"] | None,
        typer.Option("--format", help="Of a treebank whose name does not tell."),
    ] = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    skip_invalid: LeaveOut = False,
) -> None:
    """Check a model and show how it was trained, or show what a treebank is like.

    A damaged or foreign model is refused, with exit status 1. For a treebank (or -, standard
    input), it prints the size, the word order and the richness of the morphology.

    Examples:
      arcwise info my.model
      arcwise info my.model --config > same.yaml
      arcwise info train.conllu
    """
    from arcwise.system import storage
    from arcwise.system.config import to_yaml

    check_output(None, Kind.OTHER, [file])
    is_treebank = input_format or columns or file == "-" or file.startswith("ud:") or TREEBANK_NAME.search(file)
    if (is_treebank or (os.path.isfile(file) and kind_of(file) is Kind.TREEBANK)) and not storage.is_model(file):
        from arcwise.cli.progress import show_progress
        from arcwise.treebank import ReadOptions
        from arcwise.treebank.statistics import describe_treebank

        if config:
            raise UsageError(f"--config prints a model's settings, and {file} is a treebank")
        with show_progress(quiet=True) as progress:
            facts = describe_treebank(
                file, ReadOptions(encoding, skip_invalid, input_format, columns=columns), progress
            )
    else:
        loaded = arcwise.load(file)
        facts = loaded.settings if config else loaded.describe()
    text = visible_document(json.dumps(facts, indent=2, ensure_ascii=False)) + "\n" if as_json else to_yaml(facts)
    typer.echo(text.encode(), nl=False)
