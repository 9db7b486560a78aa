"""Trains the graph parser with a BiLSTM. PyTorch is imported late, so that settings can be read without it."""

from arcwise.learning import Job, Lessons
from arcwise.neural.extras import require_training
from arcwise.neural.settings import BiLstmGraphSettings as Settings
from arcwise.syntax.parser import Parser


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> Parser:
    require_training()
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.bilstm_layers import BiLstmEncoder
    from arcwise.neural.descent import torch_session

    layout = job.new_layout()
    with torch_session(settings, job) as device:
        encoder = BiLstmEncoder(settings.network, layout, job)
        return train_biaffine(
            encoder, settings.network.dropout, {}, settings, Lessons.of(layout, job, settings), device
        )
