"""What every network settles before it learns: its words, the length of training, and where it starts from."""

from dataclasses import replace

import numpy as np
from msgspec import Struct, structs

from arcwise.features import Layout, Lexicon
from arcwise.learning import Job
from arcwise.learning.folds import held_out
from arcwise.mst.confidence import HELD_OUT_SHARE
from arcwise.neural.network_parser import NetworkParser
from arcwise.neural.settings import DescentSettings
from arcwise.pipeline import Doc
from arcwise.system.storage import Component
from arcwise.tagger.passes import untagged
from arcwise.tagger.relatives import with_stems

USUAL_WORDS = 200_000  # for which `usual_epochs` stands
PACE = 0.4  # `epochs: auto` falls with this power of the number of words
MOST_STRETCH = 3.5  # and rises no further than this, for the smallest treebanks
TUNING_EPOCHS, TUNING_RATE = 0.2, 0.4  # the shares that fine-tuning takes
DEV_SHARE = 0.04


def fitted[D: DescentSettings](settings: D, job: Job) -> D:
    """With a number of `epochs`, each of which takes one part of any stream, and rates and dropouts for this job."""
    lengths = np.diff(job.train.batch.starts)
    n_added, n_parts = (job.stream.n_words, job.stream.n_parts) if job.stream else (0, 1)
    n_words = max(float(lengths.sum() if job.weights is None else lengths @ job.weights), 1) + n_added
    auto = (
        settings.usual_epochs * min((USUAL_WORDS / n_words) ** PACE, MOST_STRETCH) * (TUNING_EPOCHS if job.prior else 1)
    )
    epochs = max(round(n_parts * (auto if settings.epochs == "auto" else settings.epochs)), n_parts)
    settings = _scaled(settings, ("dropout", "input_dropout"), 1 - (1 - settings.taught_dropout) * n_added / n_words)
    return structs.replace(_scaled(settings, ("rate", "encoder_rate"), TUNING_RATE if job.prior else 1), epochs=epochs)


def _scaled[S: Struct](settings: S, names: tuple[str, ...], factor: float) -> S:
    changes = {
        name: value * factor if name in names else _scaled(value, names, factor) if isinstance(value, Struct) else value
        for name, value in structs.asdict(settings).items()
    }
    return structs.replace(settings, **changes)


def known_text(job: Job) -> Job:
    """The job with all the text that the network's words, tags and labels come from."""
    return job.extended(job.stream.sample, np.ones(job.stream.sample.batch.n_sentences)) if job.stream else job


def layout_for(settings: DescentSettings, job: Job, known: Doc, *, is_mirrored: bool = False) -> Layout:
    """A network that tags knows only forms, and the treebank's stems. A prior keeps those, and the columns it reads."""
    lexicon = Lexicon.collect(untagged(known) if settings.tagging else known, is_mirrored=is_mirrored)
    if isinstance(job.prior, NetworkParser):
        lexicon = replace(job.prior.layout.lexicon.merged(lexicon), filled=job.prior.layout.lexicon.filled)
    elif settings.tagging:
        lexicon = with_stems(lexicon, job.train.batch)
    return Layout(lexicon)


def prior_network(job: Job) -> Component | None:
    return job.prior.runtime.component if isinstance(job.prior, NetworkParser) else None


def with_dev(job: Job) -> Job:
    """Sets some sentences aside for good, where `Calibrator` could not give them back."""
    if job.dev or not held_out(job.train.batch, HELD_OUT_SHARE).any():
        return job
    is_aside = held_out(job.train.batch, DEV_SHARE)
    is_aside[-1] = True
    return replace(job.select(np.flatnonzero(~is_aside)), dev=job.train.select(np.flatnonzero(is_aside)))
