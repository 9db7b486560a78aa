"""`arcwise check`."""

import json
from contextlib import nullcontext
from typing import Annotated

import typer

import arcwise
from arcwise.cli.options import Cluster, Columns, Encoding, Quiet, Seed, Threads
from arcwise.cli.training import experiment
from arcwise.errors import UsageError
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, check_suffix, open_output

USUAL_TOP = 100


def check(
    treebank: Annotated[str, typer.Argument(metavar="TREEBANK", help="The file to check; - is standard input.")],
    top: Annotated[
        int | None,
        typer.Option("--top", metavar="N", min=1, show_default=f"{USUAL_TOP}; in JSON, all", help="How many suspects."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")] = False,
    report: Annotated[
        str | None, typer.Option("--report", metavar="FILE.html", help="Also write a page with the trees drawn.")
    ] = None,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    quiet: Quiet = False,
) -> None:
    """Find likely errors in a treebank.

    First come broken trees, mistyped labels and tags, and root labels out of place. Then come the heads, labels and
    tags that models find improbable, and phrases that are annotated in two ways.

    Examples:
      arcwise check train.conllu --top 20
      arcwise check train.conllu --report suspects.html
    """
    from arcwise.checking import showing
    from arcwise.treebank import source_name

    if report in ("", "-"):
        raise UsageError("--report needs a file's name, such as suspects.html: the list goes to standard output")
    check_suffix(report, [".html", ".htm"], "a report is a web page, so name it .html")
    check_output(None, Kind.OTHER, [treebank])
    with open_output(report, inputs=[treebank]) if report else nullcontext() as page:
        with experiment(quiet, cluster, seed=seed, threads=threads, encoding=encoding, columns=columns) as options:
            suspects = arcwise.check(treebank, top=top, **options)
            shown, name = suspects[: top or USUAL_TOP], source_name(treebank)
            options["progress"].finish()
            if len(shown) < len(suspects) and not as_json:
                options["progress"].note(f"these are the first {len(shown)} of {len(suspects):,}; --top shows more")
            elif not suspects:
                options["progress"].note("nothing is suspect")
        if page:
            page.write(showing.as_page(shown, name).encode())
    if as_json:
        typer.echo(json.dumps({"suspects": [suspect.as_dict() for suspect in suspects]}))
    elif shown:
        typer.echo("\n".join(showing.as_text(suspect, name) for suspect in shown))
