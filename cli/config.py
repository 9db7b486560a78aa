"""`arcwise config`."""

from typing import Annotated

import typer

from arcwise.cli.options import Overrides
from arcwise.errors import UsageError

FEATURES = "features"
PIPELINE = "pipeline"
CCM = "ccm"  # has settings, but makes no model


def config(
    topic: Annotated[
        str | None, typer.Argument(metavar="PARSER", help="A parser, or `features`; none lists everything.")
    ] = None,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="A preset or FILE.yaml of the parser, or a feature set.")
    ] = None,
    overrides: Overrides = None,
) -> None:
    """List presets and feature sets, or print one in full, ready to copy.

    Given a file of yours, checks it and prints the settings it amounts to.

    Examples:
      arcwise config
      arcwise config malt fast > my.yaml
      arcwise config mst my.yaml
      arcwise config features
    """
    from arcwise.models.registry import KINDS
    from arcwise.system.config import gather, suggest, to_yaml

    if topic is not None and name is None and ":" in topic:
        topic, _, name = topic.partition(":")
    if topic not in (
        None,
        *(topics := [PIPELINE, *dict.fromkeys(kind.command for kind in KINDS.values()), CCM, FEATURES]),
    ):
        raise UsageError(f"'{topic}' is neither a parser nor `features`; {suggest(topic, topics)}")
    if topic == CCM:
        from arcwise.induction.ccm import resolve_settings

        typer.echo(to_yaml(resolve_settings(name, overrides or ())).encode(), nl=False)
    elif topic is not None and topic != FEATURES:
        from arcwise.training.recipes import Recipe, parser_of

        choice = {"parser": parser_of(gather(topic, name, overrides or ()))} if topic == PIPELINE else {}
        typer.echo(to_yaml(choice | Recipe.of(topic, name, overrides or ()).settings).encode(), nl=False)
    elif overrides:
        raise UsageError("--set changes a parser's settings; name the parser, as in `arcwise config malt --set ...`")
    elif name is not None:
        _print_feature_set(name)
    else:
        if topic is None:
            _list_presets()
        _list_feature_sets()


def _list_presets() -> None:
    from arcwise.system.config import list_presets

    typer.echo("Presets (`arcwise config PARSER PRESET` prints one):")
    _print_rows({f"{preset.parser} {preset.name}": preset.description for preset in list_presets()})
    typer.echo()


def _list_feature_sets() -> None:
    from arcwise.system.config import feature_sets, read_yaml

    typer.echo("Feature sets (`arcwise config features NAME` prints one):")
    contents = {name: read_yaml(path) for name, path in feature_sets().items()}
    _print_rows({name: it.get("description", "") if isinstance(it, dict) else "" for name, it in contents.items()})


def _print_feature_set(name: str) -> None:
    from arcwise.system.config import feature_sets, suggest

    paths = feature_sets()
    if name not in paths:
        raise UsageError(f"there is no feature set '{name}'; {suggest(name, paths)}")
    typer.echo(paths[name].read_bytes(), nl=False)


def _print_rows(descriptions: dict[str, str]) -> None:
    width = max(map(len, descriptions), default=0)
    for name, description in descriptions.items():
        typer.echo(f"  {name:{width}}  {description}".rstrip())
