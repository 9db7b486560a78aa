"""Trains the graph parser by fine-tuning a pretrained encoder, which learns to tag too."""

from dataclasses import replace

import numpy as np

from arcwise.errors import UsageError
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.learning.epochs import Job
from arcwise.learning.settings import Dropout, Positive
from arcwise.mst.confidence import MOST_HELD_OUT_WORDS, N_STRETCHES
from arcwise.neural.settings import GraphSettings
from arcwise.parser import Parser
from arcwise.treebank import Batch, Strings
from arcwise.treebank.coverage import is_annotated

DEV_SHARE = 0.04
MOST_TAGS = 1000  # of a column; rarer ones are never predicted


class Settings(GraphSettings, frozen=True):
    encoder: str
    encoder_rate: Positive
    dropout: Dropout


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> Parser:
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.loop import torch_session
    from arcwise.neural.pretrained import PretrainedEncoder

    if job.guides:
        raise UsageError("a transformer reads words alone, so in a stack it can be a guide but not the base")
    if settings.calibrate and job.dev is None:
        job = _with_dev(job)
    collected = job.collect_lexicon()
    columns = [name for name in ("upos", "xpos") if name in collected.filled] + ["feats"] * bool(collected.attributes)
    tags = {name: _frequent_tags(job.trees.batch, name) for name in columns}
    lexicon = Lexicon(np.zeros(1, np.uint32), {}, [], [], [], {})
    with torch_session(settings, job, job.threads) as device:
        encoder = PretrainedEncoder(settings.encoder, settings.encoder_rate)
        return train_biaffine(encoder, settings.dropout, tags, settings, lexicon, job, device)


def _with_dev(job: Job) -> Job:
    """Sets some sentences aside for good: those that `Calibrator` would hold out lack the text that pieces need."""
    batch = job.trees.batch
    n = batch.n_sentences
    is_aside = np.arange(n) * N_STRETCHES / n % 1 > 1 - min(DEV_SHARE, MOST_HELD_OUT_WORDS / batch.n_words)
    if n <= 10 * N_STRETCHES:  # too few for `Calibrator` too
        return job
    is_aside[-1] = True
    trees, dev = (job.trees.select(np.flatnonzero(chosen)) for chosen in (~is_aside, is_aside))
    return replace(job, trees=trees, dev=dev, weights=None if job.weights is None else job.weights[~is_aside])


def _frequent_tags(batch: Batch, column: str) -> Strings:
    codes, names = batch.strings(WHOLE_FIELDS[column])
    codes = np.where(is_annotated(batch, WHOLE_FIELDS[column]), codes, len(names))
    counts = np.bincount(codes, minlength=len(names))[: len(names)]
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_TAGS)]
    numbers = np.full(len(names) + 1, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    return Strings(numbers[codes], [names[code] for code in kept])
