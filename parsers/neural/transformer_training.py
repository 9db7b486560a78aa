"""Trains the graph parser by fine-tuning a pretrained encoder, which learns to tag too."""

from dataclasses import replace

import numpy as np

from arcwise.errors import UsageError
from arcwise.features import WHOLE_FIELDS, Layout, Lexicon
from arcwise.learning import Job, Lessons
from arcwise.learning.scores import annotation
from arcwise.mst.confidence import MOST_HELD_OUT_WORDS, N_STRETCHES
from arcwise.neural.extras import require_training
from arcwise.neural.settings import GraphSettings
from arcwise.syntax.parser import Parser
from arcwise.system.settings import Dropout, Positive
from arcwise.treebank import Batch, Strings

DEV_SHARE = 0.04
MOST_TAGS = 1000  # of a column; rarer ones are never predicted


class Settings(GraphSettings, frozen=True):
    encoder: str
    encoder_rate: Positive
    dropout: Dropout


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> Parser:
    require_training()
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.descent import torch_session
    from arcwise.neural.pretrained import PretrainedEncoder

    if job.train.guides:
        raise UsageError("a transformer reads words alone, so in a stack it can be a guide but not the base")
    if settings.calibrate and job.dev is None:
        job = _with_dev(job)
    collected = Lexicon.collect(job.train)
    columns = [name for name in ("upos", "xpos") if name in collected.filled] + ["feats"] * bool(collected.attributes)
    tags = {name: _frequent_tags(job.trees.batch, name) for name in columns}
    layout = Layout(Lexicon(np.zeros(1, np.uint32)))
    with torch_session(settings, job, job.threads) as device:
        encoder = PretrainedEncoder(settings.encoder, settings.encoder_rate)
        return train_biaffine(encoder, settings.dropout, tags, settings, Lessons(layout, job), device)


def _with_dev(job: Job) -> Job:
    """Sets some sentences aside for good: there are too few epochs for `Calibrator` to give them back."""
    batch = job.trees.batch
    n = batch.n_sentences
    is_aside = np.arange(n) * N_STRETCHES / n % 1 > 1 - min(DEV_SHARE, MOST_HELD_OUT_WORDS / batch.n_words)
    if n <= 10 * N_STRETCHES:  # too few for `Calibrator` too
        return job
    is_aside[-1] = True
    return replace(job.select(np.flatnonzero(~is_aside)), dev=job.train.select(np.flatnonzero(is_aside)))


def _frequent_tags(batch: Batch, column: str) -> Strings:
    codes, names = annotation(batch, WHOLE_FIELDS[column])
    counts = np.bincount(codes[codes >= 0])
    kept = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_TAGS)]
    numbers = np.full(len(names) + 1, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    return Strings(numbers[codes], [names[code] for code in kept])
