"""`arcwise mstparser`."""

from typing import Any

import typer
from typer.core import TyperGroup

from arcwise.cli.progress import show_progress
from arcwise.compat.mstparser_options import read_options


class _Unparsed(TyperGroup):
    """Leaves every argument but a call for help to the function, Java's -Xmx and -classpath among them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.obj = list(args)
        return super().parse_args(ctx, ["--help"] if not args or {"-h", "--help"} & set(args) else [])


mstparser = typer.Typer(cls=_Unparsed, subcommand_metavar="[train] [test] [eval] KEY:VALUE...")


@mstparser.callback(invoke_without_command=True)
def _run(context: typer.Context) -> None:
    """Run an MSTParser command line: put this in place of `java mstparser.DependencyParser`.

    train        learns model-name: (dep.model) from train-file:
    test         parses test-file: into output-file: (out.txt)
    eval         compares output-file: with gold-file:
    format:      CONLL (the default) or MST
    order:       1 (the default), 2 or 3
    decode-type: proj (the default) or non-proj

    docs/migrating.md covers the other keys. Models of the Java program must be retrained.

    Examples:
      arcwise mstparser train train-file:train.conll order:2 decode-type:non-proj
      arcwise mstparser test test-file:test.conll eval gold-file:test.conll
    """
    options = read_options(context.obj)
    from arcwise.compat.mstparser import run

    with show_progress(
        quiet=False, writes_stdout="test" in options.steps and options["output-file"] == "-"
    ) as progress:
        lines = run(options, progress)
    for line in lines:
        typer.echo(line)
