"""From treebanks to a model."""

from pathlib import Path
from typing import Unpack

from arcwise.models.model import Model
from arcwise.system.config import Overrides
from arcwise.training.data import TrainOptions, record_of, start_job
from arcwise.training.recipes import Recipe
from arcwise.treebank import Sources


def train(
    parser: str,
    train: Sources,
    *,
    config: str | Path | None = None,
    settings: Overrides = (),
    tagger: bool | str | Path = False,
    tokenizer: bool | str | Path = False,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains "pipeline", "malt", "mst", "tokenize", "tag" or "dmv", by `config` (a preset or file) and `settings`.

    With `tagger` (true, or its preset or YAML file), the model also tags, and the parser learns from predicted tags.
    With `tokenizer`, it takes running text, and so tags too. A pipeline has both.
    """
    recipe = Recipe.of(parser, config, settings, tagger=tagger, tokenizer=tokenizer)
    job = start_job(train, recipe.plans, options, {"command": parser, **recipe.settings})
    return Model(recipe.train(job), record_of(job))


def train_tagger(
    files: Sources, *, config: str | Path | None = None, settings: Overrides = (), **options: Unpack[TrainOptions]
) -> Model:
    """Learns whichever of UPOS, XPOS, FEATS and LEMMA the data has. It needs no trees."""
    return train("tag", files, config=config, settings=settings, **options)
