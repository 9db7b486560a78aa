"""Teaches a few templates to make a trained model's easy choices, and finds out when they can be trusted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from arcwise._core.scoring.shortcut import Imitation
from arcwise._core.scoring.weights import Scorer
from arcwise._core.scoring.words import Words
from arcwise.features import Linear
from arcwise.features.scopes import Scope
from arcwise.features.settings import ChoiceSettings, TableSettings
from arcwise.features.templates import expand
from arcwise.learning.folds import held_out
from arcwise.learning.lessons import Lessons

N_EPOCHS = 4
RATE, DROPOUT = 0.5, 0.1
FEWER_BITS = 2  # than the model's own table has
HELD_OUT_SHARE = 0.2
LEAST_SHARE = 0.3  # of the choices, for a shortcut to save more than it costs

type Use = Callable[[Sequence[Scorer], Words, NDArray[np.int32]], object]  # the scorers, on these sentences


class Original(NamedTuple):
    linear: Linear
    settings: ChoiceSettings
    scope: Scope
    prior: Linear | None = None
    scorer: Scorer | None = None  # if the choices are not the linear model's own outputs


def with_shortcuts(originals: Sequence[Original], lessons: Lessons, use: Use) -> list[Linear]:
    """Each model, with a shortcut if that pays.

    On held-out sentences, a shortcut overrules the model in at most `shortcut_errors` of the choices.
    """
    is_aside = held_out(lessons.job.train.batch, HELD_OUT_SHARE)
    quicks = [_untrained(own, lessons) if is_aside.any() else None for own in originals]
    if not any(quicks):
        return [own.linear for own in originals]

    def imitate(number: int, *, learns: bool) -> list[Scorer]:
        epoch, fulls = lessons.draw(number), [own.scorer or own.linear.scorer for own in originals]
        pairs = zip(quicks, fulls, strict=True)
        scorers = [Imitation(quick.scorer, full, RATE) if quick else full for quick, full in pairs]
        use(scorers, epoch.words, epoch.order[is_aside[epoch.order] != learns])
        return scorers

    for number in range(1, N_EPOCHS + 1):
        imitate(number, learns=True)
    quicks = [quick and quick.averaged() for quick in quicks]
    return [
        _calibrated(own, quick, scorer.leads) if quick and isinstance(scorer, Imitation) else own.linear
        for own, quick, scorer in zip(originals, quicks, imitate(N_EPOCHS + 1, learns=False), strict=True)
    ]


def without_shortcuts[S: Struct](settings: S) -> S:
    parts = {name: own for name, own in structs.asdict(settings).items() if isinstance(own, ChoiceSettings)}
    return structs.replace(settings, **{name: structs.replace(own, shortcut=[]) for name, own in parts.items()})


def _untrained(original: Original, lessons: Lessons) -> Linear | None:
    """It reads nothing that the model does not. In fine-tuning it must also remember the earlier data."""
    linear, settings, scope, prior, scorer = original
    atoms = {atom for template in expand(linear.templates, 0, 0) for atom in template}
    templates = [" ".join(own) for own in expand(settings.shortcut, 0, 0) if atoms.issuperset(own)]
    old = prior.shortcut if prior else None
    if not templates or (prior and not (old and old.templates == templates)):
        return None
    bits = len(linear.scorer.weights).bit_length() - 1 - FEWER_BITS
    table = TableSettings(features=templates, dropout=DROPOUT, weights_per_word=2**bits, max_bits=max(bits, 10))
    return Linear.untrained(table, scope, lessons.layout, (scorer or linear.scorer).n_outputs, 1, old)


def _calibrated(original: Original, quick: Linear, leads: NDArray[np.float32]) -> Linear:
    if not len(leads):
        return original.linear
    old = original.prior and original.prior.shortcut
    lead = max(-float(np.sort(leads)[int(original.settings.shortcut_errors * len(leads))]), old.lead if old else 0.0)
    pays = (leads > lead).mean() >= LEAST_SHARE
    return replace(original.linear, shortcut=replace(quick, lead=lead) if pays else None)
