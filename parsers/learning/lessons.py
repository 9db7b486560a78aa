"""Each epoch's data: shuffled, and partly hidden, so that a model learns to do without what it may not get."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.features import WHOLE_FIELDS, Layout, Lexicon
from arcwise.learning.job import Job
from arcwise.treebank import NO_HEAD, Field, Strings


class Epoch(NamedTuple):
    number: int  # from 1
    words: Words
    order: NDArray[np.int32]  # of the sentences
    seed: int


class Dropouts(Protocol):
    @property
    def word_dropout(self) -> float: ...
    @property
    def column_dropout(self) -> float: ...
    @property
    def guide_dropout(self) -> float: ...


@dataclass(frozen=True)
class Lessons:
    layout: Layout
    job: Job
    word_dropout: float = 0
    column_dropout: float = 0
    guide_dropout: float = 0
    sequences: Sequence[Strings] = ()  # labels that features read as they do a guide's

    @classmethod
    def of(cls, layout: Layout, job: Job, settings: Dropouts) -> Self:
        return cls(layout, job, settings.word_dropout, settings.column_dropout, settings.guide_dropout)

    @cached_property
    def _unknown_chances(self) -> list[NDArray[np.float32]]:
        """Of each word's FORM, and of its LEMMA."""
        words, chances = self.layout.extract(self.job.train), []
        for column in words.table[words.word_tokens(), :2].T:
            _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
            chances.append((self.word_dropout / (self.word_dropout + counts))[codes].astype(np.float32))
        return chances

    def draw(self, number: int) -> Epoch:
        job, lexicon, batch = self.job, self.layout.lexicon, self.job.train.batch
        unknown_chances = self._unknown_chances
        # Unlike Generator's, RandomState's numbers are the same in every NumPy release.
        random = np.random.RandomState([job.seed % 2**32, number])
        dropped = _draw_dropped(random, batch.n_sentences, self.column_dropout, lexicon)
        are_hidden = random.random_sample((lexicon.n_guides, batch.n_sentences)) < self.guide_dropout
        guides = tuple(
            replace(guide, heads=np.where(np.repeat(is_hidden, np.diff(batch.starts)), NO_HEAD, guide.heads))
            for guide, is_hidden in zip(job.train.guides, are_hidden, strict=False)
        )
        words = self.layout.extract(replace(job.train, guides=guides), dropped)
        for slot, labels in enumerate(self.sequences):
            self.layout.show(words, slot, labels)
        draws, tokens = random.random_sample(batch.n_words), words.word_tokens()
        for column, chances in enumerate(unknown_chances):
            words.table[tokens[draws < chances], column] = 0
        sentences = np.arange(batch.n_sentences, dtype=np.int32)
        if job.weights is not None:
            sentences = np.repeat(sentences, (job.weights + random.random_sample(batch.n_sentences)).astype(np.intp))
        return Epoch(number, words, sentences[random.permutation(len(sentences))], int(random.randint(2**31)))


def _draw_dropped(random: np.random.RandomState, n_sentences: int, share: float, lexicon: Lexicon) -> NDArray[np.uint8]:
    """In `share` of the sentences, any of LEMMA, FEATS and one tag column, if the other is there to remain."""
    lemma, feats = 1 << Field.LEMMA, 1 << Field.FEATS
    tags = [1 << WHOLE_FIELDS[name] for name in ("upos", "xpos") if name in lexicon.filled]
    masks = [tag | rest for tag in [0, *tags * (len(tags) == 2)] for rest in (0, lemma, feats, lemma | feats)]
    choices = np.array(masks[1:], np.uint8)[random.randint(len(masks) - 1, size=n_sentences)]
    return choices * (random.random_sample(n_sentences) < share)
