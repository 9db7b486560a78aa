"""`arcwise maltparser`."""

import sys
from typing import Any

import typer
from typer.core import TyperGroup

from arcwise.cli.progress import show_progress
from arcwise.compat.malt_options import read_options


class _Unparsed(TyperGroup):
    """Leaves every argument to the function: flags such as -if and -grl are words, not clusters of letters."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.obj = list(args)
        return super().parse_args(ctx, [])


maltparser = typer.Typer(cls=_Unparsed, options_metavar="FLAGS", subcommand_metavar="")


@maltparser.callback(invoke_without_command=True)
def _run(context: typer.Context) -> None:
    """Run a MaltParser command line: put this in place of `java -jar maltparser.jar`.

    -m MODE      learn, parse (the default), proj, deproj, convert or info
    -c NAME      the model, NAME.mco, in the folder -w
    -i, -o       input and output; standard input and output by default
    -if, -of     their formats: conllx, conllu, malttab, conll2009 or an XML file
    -ic, -oc     their character sets
    -a NAME      nivreeager, nivrestandard, covproj, covnonproj, stackproj,
                 stackeager, stacklazy, planar or 2planar
    -pp NAME     none, baseline, head, path or head+path; also -pcr and -plo
    -F FILE      a feature model;  -f FILE  an option file

    docs/migrating.md covers the other flags. Models of the Java program must be retrained.

    Examples:
      arcwise maltparser -c my -m learn -i train.conll -a stacklazy
      arcwise maltparser -c my -m parse -i test.conll -o parsed.conll
    """
    given = read_options(context.obj or ["-h"])
    if "h" in given:
        typer.echo(context.get_help())
        return
    from arcwise.compat import maltparser as modes

    is_quiet = given.get("v", "info") not in ("info", "debug")
    with show_progress(quiet=is_quiet, writes_stdout=given["m"] != "learn" and "o" not in given) as progress:
        modes.note_java_options(given, progress)
        if given["m"] == "info":
            from arcwise.system.config import to_yaml

            typer.echo(to_yaml(modes.describe(given)).encode(), nl=False)
            return
        if "i" not in given and sys.stdin.isatty():
            progress.note("No -i was given, so reading the terminal; Ctrl-D ends it.")
        getattr(modes, given["m"])(given, progress)
