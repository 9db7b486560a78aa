"""Trains the graph parser by fine-tuning a pretrained encoder."""

import numpy as np

from arcwise.errors import UsageError
from arcwise.features import Layout, Lexicon
from arcwise.learning import Job, Lessons
from arcwise.neural.extras import require_transformers
from arcwise.neural.preparation import fitted, known_text, prior_network, with_dev
from arcwise.neural.settings import GraphSettings
from arcwise.syntax.parser import Parser
from arcwise.system.settings import Dropout, Positive


class Settings(GraphSettings, frozen=True):
    encoder: str
    encoder_rate: Positive
    int8: bool
    dropout: Dropout


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> Parser:
    require_transformers()
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.descent import torch_session
    from arcwise.neural.pretrained import PretrainedEncoder

    if job.train.guides:
        raise UsageError("a transformer reads words alone, so in a stack it can be a guide but not the base")
    job = with_dev(job) if settings.calibrate else job
    settings, prior = fitted(settings, job), prior_network(job)
    layout = Layout(Lexicon(np.zeros(1, np.uint32)))  # the encoder knows more words than any treebank
    with torch_session(settings, job) as device:
        encoder = (
            PretrainedEncoder.stored(prior.part("encoder")) if prior else PretrainedEncoder.named(settings.encoder)
        )
        encoder.rate = settings.encoder_rate
        encoder.try_out(job.train.batch, job.progress, settings.encoder, wants_int8=settings.int8)
        return train_biaffine(encoder, settings.dropout, settings, Lessons(layout, job), known_text(job), device)
