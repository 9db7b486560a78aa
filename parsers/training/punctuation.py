"""Gives the tagger and the parser the punctuation of real text, where a treebank has too much of it or none."""

from dataclasses import replace

import numpy as np

from arcwise.evaluation.schemes import is_punctuation
from arcwise.learning import Job
from arcwise.learning.scores import find_punctuation
from arcwise.pipeline import Doc
from arcwise.pipeline.doc import concatenate
from arcwise.progress import SILENT
from arcwise.tokenizer.variation import DASHES, PAIRS, PAUSES, STOPS
from arcwise.treebank import DEFAULT_OPTIONS, Field, read_trees
from arcwise.treebank.universal import UNIVERSAL_TAGS

UNSTOPPED = 0.1  # the least share of sentences that should end in a word
PUNCTUATED = 0.1  # the share that gets punctuation, in a treebank without

type Rows = list[list[str]]


def vary_punctuation(job: Job) -> Job:
    """Changes some sentences in their places. Only UD says how to annotate punctuation that a treebank lacks."""
    trees, random = job.trees, np.random.RandomState(job.seed % 2**32)
    batch, is_mark = trees.batch, find_punctuation(trees.batch)
    if is_mark.any():
        share, change = UNSTOPPED - 1 + float(is_mark[batch.starts[1:] - 1].mean()), _without_last_mark
    elif "root" in trees.label_names and set(batch.strings(Field.UPOS)[1]) <= UNIVERSAL_TAGS:
        share, change = PUNCTUATED, _with_marks
    else:
        return job
    chosen = np.flatnonzero(random.random_sample(batch.n_sentences) < share).tolist()
    changed = {sentence: rows for sentence in chosen if (rows := change(batch.fields(sentence), random))}
    if not changed:
        return job
    copies = Doc.from_conllu(
        "".join("".join("\t".join(row) + "\n" for row in rows) + "\n" for rows in changed.values())
    )
    order = np.arange(batch.n_sentences)
    order[list(changed)] = batch.n_sentences + np.arange(len(changed))
    both = concatenate([job.train, Doc.of_trees(read_trees(copies, DEFAULT_OPTIONS, SILENT, partial=True))])
    return replace(job, train=both.select(order))


def _without_last_mark(rows: Rows, random: np.random.RandomState) -> Rows | None:
    *rest, last = rows
    is_leaf = all(row[Field.HEAD] != last[Field.ID] for row in rest)
    return rest if rest and is_leaf and is_punctuation(last[Field.FORM]) else None


def _with_marks(rows: Rows, random: np.random.RandomState) -> Rows | None:
    """A last stop hangs from the root, and any other mark from the word beside it."""
    if not (roots := [row[Field.ID] for row in rows if row[Field.HEAD] == "0"]):
        return None

    def mark(form: str, head: str) -> list[str]:
        return ["", form, form, "PUNCT", "_", "_", head, "punct", "_", "_"]

    inner = [*PAUSES, *DASHES, "-"]
    first, last = sorted(random.randint(len(rows), size=2).tolist())
    pair = PAIRS[random.randint(len(PAIRS))] if random.random_sample() < 0.4 else ""
    result = []
    for i, row in enumerate(rows):
        result += [mark(own, row[Field.ID]) for own in pair[:1] * (i == first)]
        result += [row, *(mark(own, row[Field.ID]) for own in pair[1:] * (i == last))]
        if i + 1 < len(rows) and random.random_sample() < 0.1:
            result.append(mark(inner[random.randint(len(inner))], row[Field.ID]))
    result.append(mark(STOPS[random.randint(len(STOPS))], roots[0]))
    ids = {row[Field.ID]: str(number) for number, row in enumerate(result, 1)}
    return [
        [
            str(number),
            *row[Field.FORM : Field.HEAD],
            ids.get(row[Field.HEAD], row[Field.HEAD]),
            row[Field.DEPREL],
            "_",
            "_",
        ]
        for number, row in enumerate(result, 1)
    ]
