"""`arcwise malt` and `arcwise mst`: the same two commands for each kind of parser."""

import typer

from arcwise.cli.parse import parse_command
from arcwise.cli.train import train_command


def _group(parser: str, summary: str) -> typer.Typer:
    group = typer.Typer(help=summary, no_args_is_help=True)
    group.command("train")(train_command(parser))
    group.command("parse")(parse_command(parser))
    return group


malt = _group("malt", "The transition-based parser, successor to MaltParser.")
mst = _group("mst", "The graph-based parser, successor to MSTParser.")
