"""Weighs the judges' opinions and the variants into findings. Scores are log odds against the treebank's choice."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arcwise.checking.findings import Finding, Kind
from arcwise.checking.judges import Opinion, tag_field
from arcwise.checking.variation import find_variants
from arcwise.pipeline import Doc
from arcwise.treebank import Field

type Scores = NDArray[np.float64]

HEAD_WEIGHT, TAG_WEIGHT = 0.5, 0.5
VARIATION_WEIGHT = 1.5
MOST_ODDS = 20


def commonest(rounds: NDArray[np.int32], avoided: NDArray[np.int32]) -> NDArray[np.intp]:
    """For each word, the round whose choice is the most frequent one that is not to be avoided, if there is any."""
    votes = (rounds[:, None] == rounds).sum(axis=0) * (rounds != avoided)
    best: NDArray[np.intp] = votes.argmax(axis=0)
    return best


def weigh(doc: Doc, opinion: Opinion) -> tuple[Scores, Scores, Scores]:
    """Against each word's head, label and tag."""
    trees, tags = doc.trees, doc.batch.strings(tag_field(doc))[0]
    heads, labels, tag_doubts = (-odds.clip(-MOST_ODDS, MOST_ODDS).mean(axis=0, dtype=float) for odds in opinion[:3])
    return HEAD_WEIGHT * heads, labels + _log_share(trees.labels), TAG_WEIGHT * (tag_doubts + _log_share(tags))


def _log_share(codes: NDArray[np.int32]) -> Scores:
    """Models doubt whatever is rare, but people seldom choose it by mistake."""
    counts = np.bincount(codes)
    return np.log(counts[codes] / counts.max()) / 2


def improbable(doc: Doc, opinion: Opinion) -> Iterator[Finding]:
    trees, words, field = doc.trees, np.arange(doc.batch.n_words), tag_field(doc)
    (tags, tag_names), names = doc.batch.strings(field), trees.label_names
    by_head, by_label, by_tag = weigh(doc, opinion)
    chosen = commonest(opinion.heads, trees.heads)
    heads, head_labels = opinion.heads[chosen, words], opinion.head_labels[chosen, words]
    labels = opinion.labels[commonest(opinion.labels, trees.labels), words]
    likelier_tags = opinion.tags[commonest(opinion.tags, tags), words]
    by_head = np.where(heads != trees.heads, by_head, -np.inf)
    by_label = np.where(labels != trees.labels, by_label, -np.inf)
    by_arc = np.logaddexp(0, by_head) + np.logaddexp(0, by_label)  # a wrong head makes its label look odd too
    for word in np.flatnonzero(np.maximum(by_head, by_label) > 0).tolist():
        if by_head[word] > min(by_label[word], 1):
            kind: Kind = "head"
            likelier = {Field.HEAD: str(heads[word]), Field.DEPREL: names[head_labels[word]]}
        else:
            kind, likelier = "label", {Field.DEPREL: names[labels[word]]}
        yield Finding(word, float(by_arc[word]), kind, f"the {kind} is improbable", likelier)
    for word in np.flatnonzero((by_tag > 0) & (likelier_tags != tags)).tolist():
        if "_" not in (tag_names[tags[word]], likelier_tag := tag_names[likelier_tags[word]]):
            yield Finding(word, float(by_tag[word]), "tag", "the tag is improbable", {field: likelier_tag})


def varying(doc: Doc, doubts: Scores, numbers: NDArray[np.intp]) -> Iterator[Finding]:
    """`doubts` are the words' scores so far, and `numbers` the sentences' in their file."""
    trees, field, starts = doc.trees, tag_field(doc), doc.batch.starts
    (tags, tag_names), (codes, forms) = doc.batch.strings(field), doc.batch.strings(Field.FORM, as_written=True)
    for *columns, reach in find_variants(trees, tags):
        for word, twin, n_own, n_other in zip(*(column.tolist() for column in columns), strict=True):
            sentence, other = starts.searchsorted([word, twin], "right") - 1
            first, stop = starts[sentence : sentence + 2]
            span = codes[max(first, word + min(reach, 0) - 1) : min(stop, word + max(reach, 0) + 2)]
            likelier = {field: tag_names[tags[twin]]}
            if reach:
                likelier = {
                    Field.HEAD: str(word - first + 1 + reach),
                    Field.DEPREL: trees.label_names[trees.labels[twin]],
                }
            elif "_" in (tag_names[tags[word]], likelier[field]):
                continue
            others = f" and {n_other - 1:,} more" * (n_other > 1)
            reason = f"“{' '.join(forms[code] for code in span)}” is otherwise in sentence {numbers[other]}{others}"
            score = doubts[word] + VARIATION_WEIGHT * (n_other - n_own + 1) / (n_other + 1)
            yield Finding(word, float(score), "variation", reason, likelier)
