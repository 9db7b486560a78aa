"""Small models trained on the sample treebank, and ways to look at their output."""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.errors import ModelError
from arcwise.progress import Progress
from arcwise.system import storage

DATA = Path(__file__).parent.parent / "data"
INPUTS = Path(__file__).parent / "inputs"
TRAIN, DEV, TEST = (DATA / f"sample-{split}.conllu" for split in ("train", "dev", "test"))


class Messages(Progress):
    def __init__(self):
        self.notes, self.warnings, self.epochs = [], [], []

    def note(self, message):
        self.notes.append(message)

    def warn(self, message):
        self.warnings.append(message)

    def epoch(self, task, number, figures):
        self.epochs.append(figures)


def train(spec, data=TRAIN, **options):
    name, *settings = spec.split()
    kind, _, preset = name.partition(":")
    return arcwise.train(kind, data, config=preset or None, settings=settings, **options)


trained = cache(train)


def model_bytes(model, folder):
    """Without the names of the training files."""
    replace(model, training={key: value for key, value in model.training.items() if key != "files"}).save(
        folder / "saved.model"
    )
    return (folder / "saved.model").read_bytes()


def syntax(text):
    return [[row[6:8] for row in rows] for rows in sentences(text)]


def las(gold, parsed):
    pairs = [pair for both in zip(syntax(gold), syntax(parsed), strict=True) for pair in zip(*both, strict=True)]
    return 100 * sum(a == b for a, b in pairs) / len(pairs)


def with_columns(text, change):
    rows = (line.split("\t") for line in text.split("\n"))
    return "\n".join("\t".join(change(row) if row[0].isdigit() else row) for row in rows)


def blanked(text, *fields):
    return with_columns(text, lambda row: ["_" if i in fields else cell for i, cell in enumerate(row)])


def word_salad(lengths, seed=0):
    words = [row[1:6] for rows in sentences(TRAIN.read_text()) for row in rows]
    choose = random.Random(seed).choice
    return "".join("".join("\t".join([str(i + 1), *choose(words)]) + "\n" for i in range(n)) + "\n" for n in lengths)


def count_refused(component, changes, text, folder):
    """Forges a model with each (mapping, name, wrong value) in turn. One that is not refused must still give trees."""
    n_refused = 0
    for mapping, name, wrong in changes:
        right, mapping[name] = mapping[name], wrong
        storage.save(component, folder / "forged.model")
        mapping[name] = right
        try:
            parsed = arcwise.load(folder / "forged.model").parse(text)
        except ModelError:
            n_refused += 1
        else:
            assert all(is_tree(heads_of(rows)) for rows in sentences(parsed)), (name, wrong)
    return n_refused
