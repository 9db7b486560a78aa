"""How `evaluate` and `crossval` print scores."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from arcwise.errors import UsageError

if TYPE_CHECKING:
    from arcwise.evaluation import Evaluation
    from arcwise.evaluation.tables import Table


class SchemeName(StrEnum):
    """Repeats `evaluation.Scheme`, so that help and completion need not load NumPy."""

    UD = "ud"
    CONLLX = "conllx"


Scheme = Annotated[
    SchemeName | None,
    typer.Option(
        "--scheme",
        show_default="conllx if the gold file is named .conll or .conllx, else ud",
        help="ud scores punctuation and ignores label subtypes; conllx does the opposite.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
AsTsv = Annotated[bool, typer.Option("--tsv", help="Print tab-separated values, one number a line.")]
AsLatex = Annotated[bool, typer.Option("--latex", help="Print LaTeX tables, for booktabs.")]
AsMarkdown = Annotated[bool, typer.Option("--markdown", help="Print Markdown tables.")]


def choose_style(**flags: bool) -> str:
    """The one that is set, or "terminal"."""
    chosen = [name for name, is_set in flags.items() if is_set]
    if len(chosen) > 1:
        raise UsageError(f"--{chosen[0]} and --{chosen[1]} both say what to print; give one")
    return chosen[0] if chosen else "terminal"


def print_scores(result: Evaluation, tables: Iterable[Table], style: str) -> None:
    """`tables` are taken only if the style is not for programs."""
    if style == "json":
        return typer.echo(json.dumps(result.as_dict()))
    from arcwise.evaluation import typesetting

    if style == "tsv":
        return typer.echo(typesetting.as_tsv(result.as_dict()), nl=False)
    if style == "terminal":
        texts: Sequence[str] = [titled(table.title, typesetting.aligned(table)) for table in tables]
    else:
        texts = [*map(typesetting.latex if style == "latex" else typesetting.markdown, tables)]
    return typer.echo("\n\n".join(texts))


def titled(title: str, text: str) -> str:
    return f"{typer.style(title, bold=True)}\n{text}"
