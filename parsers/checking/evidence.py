"""Weighs the judges' opinions and the variants into findings."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arcwise.checking.findings import Finding, Kind
from arcwise.checking.judges import Opinion, Verdict, tag_field
from arcwise.checking.variation import find_variants
from arcwise.pipeline import Doc
from arcwise.treebank import Field

type Scores = NDArray[np.float64]

# The scale and shift of each judge's log odds, chosen on errors planted in four treebanks.
PARSE, HEADS, LABELS, TAGS = (0.3, -2.0), (1.5, -3.0), (1.0, 0.0), (1.0, -1.5)
RARITY_WEIGHT = 0.75
VARIATION_WEIGHT = 1.5
MOST_ODDS = 30  # which keeps every sum below a plain slip's score
LEAST_SCORE = 0.7  # that of even odds


def _doubt(verdict: Verdict, line: tuple[float, float], codes: NDArray[np.int32] | None = None) -> Scores:
    """With `codes`, a rare choice is forgiven: models doubt it, but people seldom make it by mistake."""
    odds = line[1] - line[0] * verdict.odds.astype(float)
    if codes is not None:
        counts = np.bincount(codes)
        odds += RARITY_WEIGHT * np.log(counts[codes] / counts.max())
    doubt: Scores = np.logaddexp(0, odds.clip(max=MOST_ODDS))
    return doubt


def improbable(doc: Doc, opinion: Opinion) -> Iterator[Finding]:
    """The doubts about an arc add up, and the judge with the most gives the likelier one."""
    trees, field, (parse, heads, labels, tags) = doc.trees, tag_field(doc), opinion
    (own_tags, tag_names), names = doc.batch.strings(field), trees.label_names
    doubts = np.stack([_doubt(parse, PARSE), _doubt(heads, HEADS), _doubt(labels, LABELS, trees.labels)])
    differs = np.stack([parse.choices != trees.heads, heads.choices != trees.heads, labels.choices != trees.labels])
    scores, judges = doubts.sum(axis=0), (doubts * differs).argmax(axis=0)
    for word in np.flatnonzero((scores > LEAST_SCORE) & (doubts * differs).any(axis=0)).tolist():
        verdict = opinion[judges[word]]
        likelier = {Field.HEAD: str(verdict.choices[word]), Field.DEPREL: names[verdict.labels[word]]}
        kind: Kind = "label" if verdict is labels else "head"
        if verdict is labels:
            del likelier[Field.HEAD]
        yield Finding(word, float(scores[word]), kind, f"the {kind} is improbable", likelier)
    scores = _doubt(tags, TAGS, own_tags)
    for word in np.flatnonzero((scores > LEAST_SCORE) & (tags.choices != own_tags)).tolist():
        if "_" not in (tag_names[own_tags[word]], tag := tag_names[tags.choices[word]]):
            yield Finding(word, float(scores[word]), "tag", "the tag is improbable", {field: tag})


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
