"""Trains the graph parser with a BiLSTM. PyTorch is imported late, so that settings can be read without it."""

from arcwise.learning import Job, Lessons
from arcwise.neural.extras import require_torch
from arcwise.neural.preparation import fitted, known_text, layout_for, prior_network, with_dev
from arcwise.neural.settings import BiLstmGraphSettings as Settings
from arcwise.syntax.parser import Parser


def complete(settings: Settings) -> Settings:
    settings.network.check()
    return settings


def train(settings: Settings, job: Job) -> Parser:
    require_torch("training a neural model")
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.bilstm_layers import BiLstmEncoder
    from arcwise.neural.descent import torch_session

    job = with_dev(job) if settings.calibrate and job.stream else job
    settings, known, prior = fitted(settings, job), known_text(job), prior_network(job)
    layout = layout_for(settings, job, known.train)
    with torch_session(settings, job) as device:
        encoder = BiLstmEncoder.for_training(
            settings.network,
            layout,
            known.train,
            prior and prior.part("encoder"),
            job.train if settings.tagging else None,
            job.progress,
        )
        lessons = Lessons.of(layout, job, settings)
        return train_biaffine(encoder, settings.network.dropout, settings, lessons, known, device)
