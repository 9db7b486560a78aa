"""Trains the transition parser with a BiLSTM. PyTorch is imported late, so that settings can be read without it."""

from arcwise.features import Layout, Lexicon
from arcwise.learning import Job
from arcwise.malt.preparation import check_options
from arcwise.neural.extras import require_torch
from arcwise.neural.settings import BiLstmTransitionSettings as Settings
from arcwise.syntax.parser import Parser


def complete(settings: Settings) -> Settings:
    check_options(settings)
    settings.network.check()
    settings.slots(Layout(Lexicon.blank()))
    return settings


def train(settings: Settings, job: Job) -> Parser:
    require_torch("training a neural model")
    from arcwise.neural.transition_layers import train_network

    return train_network(settings, job)
