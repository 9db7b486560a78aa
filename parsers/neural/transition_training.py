"""Trains the transition parser with a BiLSTM. PyTorch is imported late, so that settings can be read without it."""

from typing import TYPE_CHECKING

from msgspec import defstruct, structs

from arcwise.features import scopes
from arcwise.features.lexicon import Lexicon
from arcwise.learning import settings as common
from arcwise.learning.epochs import Job
from arcwise.malt.preparation import TransitionSettings, check_options
from arcwise.neural.settings import NeuralSettings, Width
from arcwise.neural.slots import Slots
from arcwise.parser import Parser

if TYPE_CHECKING:

    class _Both(NeuralSettings, TransitionSettings, frozen=True): ...
else:  # a struct can inherit its fields along one line only
    _fields = [(field.name, field.type) for field in structs.fields(TransitionSettings)]
    _Both = defstruct("_Both", _fields, bases=(NeuralSettings,), frozen=True)


class SlotSettings(common.Settings, frozen=True):
    addresses: list[str]
    features: list[str]
    width: Width  # of the layer in which the addresses' and features' vectors are summed
    pairs: list[str]
    pair_width: Width
    dropout: common.Dropout


class Settings(_Both, frozen=True):
    moves: SlotSettings
    labels: SlotSettings

    def slots(self, lexicon: Lexicon) -> list[Slots]:
        parts = ("moves", scopes.MOVE, self.moves), ("labels", scopes.MOVE_LABEL, self.labels)
        return [Slots(name, scope, lexicon, part.addresses, part.pairs, part.features) for name, scope, part in parts]


def complete(settings: Settings) -> Settings:
    check_options(settings)
    settings.slots(Lexicon.blank())
    return settings


def train(settings: Settings, job: Job) -> Parser:
    from arcwise.neural.transition_layers import train_network

    return train_network(settings, job)
