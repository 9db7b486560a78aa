"""The table of commands, and the one place where expected failures become messages."""

import signal
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

import arcwise
from arcwise.cli.signals import SIGNAL_STATUS
from arcwise.cli.streams import say
from arcwise.errors import ArcwiseError, UsageError

# Each command, in the order of the help, and its module in this package. The module has a function or a Typer
# of the command's name, and is imported only when that command runs.
COMMANDS = {
    "train": "train",
    "parse": "parse",
    "malt": "groups",
    "mst": "groups",
    "stack": "stack",
    "tokenize": "tokenize",
    "tag": "tag",
    "vote": "vote",
    "adapt": "adapt",
    "induce": "induce",
    "rerank": "rerank",
    "evaluate": "evaluate",
    "crossval": "crossval",
    "check": "check",
    "tune": "tune",
    "show": "show",
    "convert": "convert",
    "info": "info",
    "config": "config",
    "download": "download",
    "maltparser": "maltparser",
    "mstparser": "mstparser",
}

BAD_DATA = 1
BAD_USAGE = 2


class _LazyCommands(MutableMapping[str, Any]):
    """Builds a command when it is first looked up."""

    def __init__(self) -> None:
        self._commands: dict[str, Any] = dict.fromkeys(COMMANDS)

    def __getitem__(self, name: str) -> Any:
        if self._commands[name] is None:
            definition = getattr(import_module(f"arcwise.cli.{COMMANDS[name]}"), name)
            holder = typer.Typer()
            if isinstance(definition, typer.Typer):
                holder.add_typer(definition, name=name)
            else:
                holder.command(name, cls=getattr(definition, "command_class", None))(definition)
            self._commands[name] = typer.main.get_group(holder).commands[name]
        return self._commands[name]

    def __setitem__(self, name: str, command: Any) -> None:
        self._commands[name] = command

    def __delitem__(self, name: str) -> None:
        del self._commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._commands)

    def __len__(self) -> int:
        return len(self._commands)


class _Arcwise(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _LazyCommands()

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _reporting_failures():  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> None:
        with _reporting_failures():
            super().invoke(ctx)
            sys.stdout.flush()


@contextmanager
def _reporting_failures() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise typer.Exit(SIGNAL_STATUS + signal.SIGPIPE) from None
    except ArcwiseError as error:
        _fail(str(error), BAD_USAGE if isinstance(error, UsageError) else BAD_DATA)
    except OSError as error:
        cause = error.strerror or str(error)
        _fail(f"{error.filename}: {cause}" if error.filename else cause, BAD_DATA)
    except MemoryError:
        _fail("out of memory; give the job more, or use fewer threads or a smaller model", BAD_DATA)


def _fail(message: str, status: int) -> NoReturn:
    say(f"arcwise: error: {message}")
    raise typer.Exit(status)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"arcwise {arcwise.__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Arcwise,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train dependency parsers, parse running text or CoNLL files, and score the result.

    `arcwise COMMAND --help` explains each command.

    Example:
      arcwise train ud:en_ewt -m en.model
      echo "Dogs bark. Cats don't." | arcwise parse -m en.model
    """
