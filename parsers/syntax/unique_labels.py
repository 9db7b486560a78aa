"""Labels that a word may give to only one of its dependents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.words import Words
from arcwise.errors import UsageError
from arcwise.syntax.label_set import LabelSet
from arcwise.treebank import Field, Parse, Trees, word_indices

FEWEST_USES = 20  # of a label, to tell that it does not repeat
MOST_REPEATS = 0.002  # of its uses: annotation has slips

type Codes = NDArray[np.int32]


def find_repeats(
    heads: NDArray[np.int32], labels: NDArray[np.int32], lengths: NDArray[np.int32], words: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Those of `words` that have the head and label of one that comes earlier in `words`."""
    words = words[heads[words] > 0]
    firsts = np.repeat(lengths.cumsum() - lengths, lengths)[words]
    keys = (firsts.astype(np.int64) + heads[words]) << 32 | labels[words]
    return np.delete(words, np.unique(keys, return_index=True)[1])


def choose_unique_labels(setting: str | Sequence[str], trees: Trees) -> list[str]:
    """The unique labels, then another one to fall back on; nothing if there are none."""
    if not setting:
        return []
    names, words = trees.label_names, np.flatnonzero((trees.labels >= 0) & (trees.heads > 0))
    uses = np.bincount(trees.labels[words], minlength=len(names))
    by_use = [names[label] for label in np.argsort(-uses, kind="stable") if uses[label]]
    if setting == "auto":
        repeated = find_repeats(trees.heads, trees.labels, np.diff(trees.batch.starts), words)
        repeats = np.bincount(trees.labels[repeated], minlength=len(names))
        setting = [
            name for i, name in enumerate(names) if uses[i] >= FEWEST_USES and repeats[i] <= MOST_REPEATS * uses[i]
        ]
        setting = setting if set(by_use) - set(setting) else [name for name in setting if name != by_use[0]]
    for name in set(setting) - set(names):
        from arcwise.system.config import suggest

        raise UsageError(f"unique_labels: the training data has no label '{name}'; {suggest(name, names)}")
    free = [name for name in by_use if name not in setting]
    if not free:
        raise UsageError("unique_labels must leave one label free, or a word could not have many dependents")
    return [*setting, _likest(free, setting, trees, words)] if setting else []


def _likest(free: list[str], unique: Sequence[str], trees: Trees, words: NDArray[np.intp]) -> str:
    """The free label that is most often on words with the tags of the unique ones. The most frequent may be `punct`."""
    (coarse, _), (fine, fine_names) = map(trees.batch.strings, (Field.UPOS, Field.XPOS))
    tags = np.unique((coarse.astype(np.int64) * len(fine_names) + fine)[words], return_inverse=True)[1]
    labels, names = trees.labels[words], trees.label_names
    shares = np.bincount(tags, np.isin(names, unique)[labels]) / np.bincount(tags)
    weights = np.bincount(labels, shares[tags], len(names))
    return max(free, key=lambda name: weights[names.index(name)])


def label_by_margin(
    free: Labeller,
    strict: Labeller,
    labels: LabelSet,
    words: Words,
    heads: Codes,
    sentences: Codes,
    odds: NDArray[np.float32] | None,
    temperature: float,
) -> Codes:
    """As `strict.label_trees`, but of the siblings that want one unique label, the surest gets it and not the first."""
    chosen = free.label_trees(words, heads, sentences, odds=odds, temperature=temperature)
    lengths = np.diff(words.starts)
    is_unique = np.array([name in labels.unique[:-1] for name in labels.names])
    rivals = np.flatnonzero(is_unique[chosen])
    if not len(repeats := find_repeats(heads, chosen, lengths, rivals)):
        return chosen
    sentences = np.unique(words.starts.searchsorted(repeats, "right") - 1).astype(np.int32)
    sureness, rows = np.zeros(words.n_words, np.float32), np.full(words.n_words, -1, np.int32)
    free.label_trees(words, heads, sentences, odds=sureness, temperature=temperature)
    # Rounded, so that no CPU's last bits decide.
    losers = find_repeats(heads, chosen, lengths, rivals[np.argsort(-sureness[rivals].round(2), kind="stable")])
    rows[losers], others = chosen[losers], np.array(labels.on_word) & ~np.eye(len(labels.names), dtype=bool)
    again = strict.label_trees(words, heads, sentences, odds=odds, temperature=temperature, limits=(rows, others))
    places = word_indices(words.starts, sentences)
    chosen[places] = again[places]
    return chosen


def enforce(parse: Parse, labels: LabelSet, starts: NDArray[np.int32], n_own_labels: int) -> Parse:
    """Relabels the repeats that the labeller could not see: those with a given label, or of a lowered arc.

    Labels from `n_own_labels` on were given by the input, and stay.
    """
    *unique, fallback = labels.unique
    codes = np.array([unique.index(name) if name in unique else -1 for name in parse.label_names], np.int32)[
        parse.labels
    ]
    words = np.flatnonzero(codes >= 0)
    is_own = parse.labels[words] < n_own_labels
    lengths = np.diff(starts)[parse.ranking.sentences if parse.ranking else slice(None)]
    repeats = find_repeats(parse.heads, codes, lengths, np.concatenate([words[~is_own], words[is_own]]))
    names = parse.label_names if fallback in parse.label_names else [*parse.label_names, fallback]
    parse.labels[repeats[parse.labels[repeats] < n_own_labels]] = names.index(fallback)
    return replace(parse, label_names=names)
