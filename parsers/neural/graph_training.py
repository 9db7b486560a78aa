"""Trains the graph parser with a BiLSTM. PyTorch is imported late, so that settings can be read without it."""

from arcwise.learning.epochs import Job
from arcwise.neural.settings import GraphSettings, NetworkSettings
from arcwise.parser import Parser


class Settings(GraphSettings, frozen=True):
    network: NetworkSettings


def complete(settings: Settings) -> Settings:
    return settings


def train(settings: Settings, job: Job) -> Parser:
    from arcwise.neural.biaffine import train_biaffine
    from arcwise.neural.encoder import BiLstmEncoder
    from arcwise.neural.loop import torch_session

    lexicon = job.collect_lexicon()
    with torch_session(settings, job) as device:
        encoder = BiLstmEncoder(settings.network, lexicon, job)
        return train_biaffine(encoder, settings.network.dropout, {}, settings, lexicon, job, device)
