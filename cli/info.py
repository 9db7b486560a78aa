"""`arcwise info`."""

import json
from typing import Annotated

import typer

import arcwise


def info(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A trained model.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of YAML.")] = False,
    config: Annotated[bool, typer.Option("--config", help="Print only the settings, ready for `train -c`.")] = False,
) -> None:
    """Check a model, and show what it is and how it was trained.

    A damaged or foreign file is refused, with exit status 1.

    Examples:
      arcwise info my.model
      arcwise info my.model --config > same.yaml
    """
    from arcwise import storage
    from arcwise.config import to_yaml

    loaded = (arcwise.load_tagger if storage.read(model).kind == "tagger" else arcwise.load)(model)
    facts = loaded.settings if config else loaded.describe()
    text = json.dumps(facts, indent=2, ensure_ascii=False) + "\n" if as_json else to_yaml(facts)
    typer.echo(text.encode(), nl=False)
