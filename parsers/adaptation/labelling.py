"""Models label text, and a uniform sample is kept of the sentences that they are sure of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.adaptation.selection import agreement, sentence_means
from arcwise.errors import DataError
from arcwise.models.model import Model
from arcwise.pipeline import Doc, Request, run
from arcwise.pipeline.stage import CPU, can_tag
from arcwise.progress import SILENT, Progress
from arcwise.treebank import Batch, Parse, Trees
from arcwise.treebank.coverage import is_untagged
from arcwise.treebank.keys import sentence_keys

type Selection = Literal["agreement", "confidence", "all"]

LENGTH_EDGES = np.array([6, 11, 16, 21, 31])  # where each class of sentence lengths begins, after the first
LAST_KEY = 2**64 - 1
MOST_BOOST = 3.0  # of a sentence whose length is rare among those kept


class Labelled(NamedTuple):
    """What became of some unlabeled text."""

    trees: Trees  # the selected sentences
    keys: NDArray[np.uint64]  # their places in the random order of the sample
    n_sentences: int  # read
    n_selected: int
    n_by_length: NDArray[np.float64]  # words read, in each class of lengths
    n_untagged: int  # words
    skipped: list[DataError]


@dataclass(frozen=True)
class Labeller:
    models: Sequence[Model]  # the first one's trees are used; with none, the text is only counted
    selection: Selection
    threshold: float
    seed: int
    skip_invalid: bool = False
    device: str = CPU
    last_key: int = LAST_KEY  # sentences with higher keys are passed over

    def identity(self) -> str:
        """All that its results depend on, besides the text."""
        sampling = (self.seed, self.last_key) if self.last_key < LAST_KEY else ()
        return repr(([model.digest() for model in self.models], self.selection, self.threshold, sampling))

    def label(self, batch: Batch) -> Labelled:
        """Depends on nothing but the batch, so any thread or machine may do any block. Never reads HEAD or DEPREL."""
        n_sentences, n_by_length, problems = batch.n_sentences, _words_by_length(batch), batch.problems
        n_untagged = int(is_untagged(batch).sum())
        if self.last_key < LAST_KEY:
            batch = batch.select(np.flatnonzero(sentence_keys(batch, self.seed) <= self.last_key))
        n_passed, nothing = n_sentences - batch.n_sentences, np.zeros(batch.n_words, np.int32)
        is_idle = not (self.models and batch.n_sentences)
        trees, faults = (Trees(batch, nothing, nothing, ["_"]), []) if is_idle else self._selected(batch)
        keys, n_selected = sentence_keys(trees.batch, self.seed), trees.batch.n_sentences + n_passed
        return Labelled(trees, keys, n_sentences, n_selected, n_by_length, n_untagged, [*problems, *faults])

    def _selected(self, batch: Batch) -> tuple[Trees, list[DataError]]:
        """The first model that can tag does so for all."""
        request = Request(self.skip_invalid, confidence=self.selection == "confidence", device=self.device)
        taggers = [model for model in self.models if can_tag(model)][:1]
        first = [
            model.up_to("tagger").stages[-1] for model in taggers if model.step("tagger") or model is not self.models[0]
        ]
        doc, parses = run(first, Doc(batch), request), list[Parse]()
        for model in self.models:
            stages = [step.stage for step in model.steps if step.name != "tagger"]
            doc = run(stages, Doc(batch, doc.tags, faults=doc.faults), request)
            parses += filter(None, [doc.parse])
        parse = parses[0]
        certainty = (
            sentence_means(batch, parse.probabilities["HeadProb"]) if request.confidence else agreement(batch, parses)
        )
        certainty[list(doc.faults)] = -1
        kept = np.flatnonzero(certainty >= self.threshold)
        trees = Trees(Doc(batch, doc.tags).written().batch, parse.heads, parse.labels, parse.label_names).select(kept)
        return trees, list(doc.faults.values())


def draw_sample(blocks: Iterable[Labelled], max_words: float, progress: Progress = SILENT) -> Labelled:
    """The distinct sentences with the lowest keys that fit into `max_words`, in the order of their keys.

    That is a uniform sample, wherever the text was cut into blocks. At most twice its size and one block are held.
    """
    nothing = np.zeros(0, np.int32)
    parts, keys = [Trees(Batch(), nothing, nothing, [])], [np.zeros(0, np.uint64)]
    n_sentences = n_selected = n_untagged = n_held = 0
    n_by_length = np.zeros(len(LENGTH_EDGES) + 1)
    limit = np.uint64(LAST_KEY)  # the lowest key that did not fit

    def shrink() -> None:
        nonlocal parts, keys, limit, n_held
        trees = Trees.concatenate(parts)
        distinct, order = np.unique(np.concatenate(keys), return_index=True)
        n = int(np.diff(trees.batch.starts)[order].cumsum().searchsorted(max_words, "right"))
        limit = distinct[n] if n < len(distinct) else limit
        parts, keys = [trees.select(order[:n])], [distinct[:n]]
        n_held = parts[0].batch.n_words

    for block in blocks:
        for error in block.skipped:
            progress.warn(f"skipped {error}")
        n_sentences, n_selected = n_sentences + block.n_sentences, n_selected + block.n_selected
        n_untagged, n_by_length = n_untagged + block.n_untagged, n_by_length + block.n_by_length
        if len(candidates := np.flatnonzero(block.keys < limit)):
            parts.append(block.trees.select(candidates))
            keys.append(block.keys[candidates])
            n_held += parts[-1].batch.n_words
        if n_held > 2 * max_words:
            shrink()
        progress.advance(int(block.n_by_length.sum()))
    shrink()
    return Labelled(parts[0], keys[0], n_sentences, n_selected, n_by_length, n_untagged, [])


def length_weights(sample: Labelled) -> NDArray[np.float64]:
    """Selection favours short sentences. These weights give each length about the share of words it had before."""
    batch = sample.trees.batch
    kept = _words_by_length(batch)
    boosts = np.minimum(sample.n_by_length / sample.n_by_length.sum() * kept.sum() / np.maximum(kept, 1), MOST_BOOST)
    weights: NDArray[np.float64] = boosts[np.digitize(np.diff(batch.starts), LENGTH_EDGES)]
    return weights


def _words_by_length(batch: Batch) -> NDArray[np.float64]:
    lengths = np.diff(batch.starts)
    return np.bincount(np.digitize(lengths, LENGTH_EDGES), lengths, len(LENGTH_EDGES) + 1).astype(np.float64)
