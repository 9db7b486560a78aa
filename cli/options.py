"""Options that several commands share."""

from typing import Annotated

import typer

from arcwise.files import codec_name

Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", callback=codec_name, help="The encoding of the input.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one setting; repeatable. Dots reach nested keys."),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show only warnings and errors.")]
Threads = Annotated[
    int | None,
    typer.Option(
        "--threads", metavar="N", min=1, show_default="all usable CPUs", help="The result is the same for any number."
    ),
]
