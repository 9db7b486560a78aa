"""Input of any size, made by repeating a treebank."""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

SYNTAX = slice(6, 9)  # HEAD, DEPREL, DEPS


class Corpus(NamedTuple):
    path: Path
    n_words: int


def split_file(treebank: Path, split: str) -> Path:
    found = sorted(treebank.glob(f"{split}.conll*"))
    if not found:
        sys.exit(f"{treebank} has no {split}.conllu; fetch it with `arcwise download`, or choose with --treebanks")
    return found[0]


def repeat(treebank: Path, target: Path, *, words: int = 0, sentences: int = 0, keep_trees: bool = False) -> Corpus:
    """Writes the treebank's sentences over and over, until there are so many words and sentences."""
    n_words = n_sentences = 0
    with target.open("wb") as file:
        for line in _lines_forever(treebank):
            fields = line.split(b"\t")
            if fields[0].isdigit():
                n_words += 1
            if len(fields) > SYNTAX.stop and not keep_trees:
                fields[SYNTAX] = [b"_"] * 3
            file.write(b"\t".join(fields))
            if line.isspace():
                n_sentences += 1
                if n_words >= words and n_sentences >= sentences:
                    break
    return Corpus(target, n_words)


def _lines_forever(treebank: Path) -> Iterator[bytes]:
    files = [split_file(treebank, "train"), *sorted(treebank.glob("dev.conll*")), split_file(treebank, "test")]
    for path in itertools.cycle(files):
        with xopen(path, "rb", threads=0) as file:
            yield from file
