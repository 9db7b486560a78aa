"""From treebank files to a model."""

from pathlib import Path

import msgspec

from arcwise.learning.epochs import Job
from arcwise.model import Model
from arcwise.progress import SILENT, Progress
from arcwise.registry import Overrides, accepts_partial_trees, resolve_settings, train_parser
from arcwise.threads import usable_cpus
from arcwise.treebank import ReadOptions, read_trees
from arcwise.treebank.formats import FormatName
from arcwise.treebank.reader import Sources


def train(
    parser: str,
    train: Sources,
    *,
    dev: Sources | None = None,
    config: str | Path | None = None,
    settings: Overrides = (),
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    input_format: FormatName = "conllu",
    skip_invalid: bool = False,
    progress: Progress = SILENT,
) -> Model:
    """Trains "malt" or "mst" with a preset or YAML file as `config`, and `settings` on top of it."""
    resolved = resolve_settings(parser, config, settings)
    options = ReadOptions(encoding, skip_invalid, input_format)
    trees = read_trees(train, options, progress, partial=accepts_partial_trees(parser))
    dev_trees = None if dev is None else read_trees(dev, options, progress, partial=accepts_partial_trees(parser))
    batch = trees.batch
    progress.note(f"{batch.n_sentences:,} sentences, {batch.n_words:,} words and {len(trees.label_names)} labels")
    if n_open := int(((trees.heads < 0) | (trees.labels < 0)).sum()):
        progress.warn(f"{n_open:,} training words have no HEAD or no DEPREL; learning from the rest")
    trained = train_parser(parser, resolved, Job(trees, dev_trees, seed, threads or usable_cpus(), progress))
    record = {"sentences": batch.n_sentences, "words": batch.n_words, "seed": seed}
    return Model(parser, trained, msgspec.to_builtins(resolved), record)
