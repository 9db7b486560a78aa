"""Options that several commands share."""

from typing import Annotated

import typer


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise typer.BadParameter(f"no text encoding is called '{name}'; try utf-8, utf-16 or latin-1") from None
    return name


Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", callback=_check_encoding, help="The encoding of the input.")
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
