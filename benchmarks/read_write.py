"""`parse` without a parser: `read_write.py IN OUT` reads a treebank and writes it with new heads and labels."""

import sys

import numpy as np

from arcwise.system.file_kinds import Kind
from arcwise.system.files import open_output
from arcwise.treebank import Batch, Column, Field, Strings, as_read, map_batches, render


def chain(batch: Batch) -> bytes:
    """Attaches each word to the one before."""
    heads = np.arange(batch.n_words, dtype=np.int32) - np.repeat(batch.starts[:-1], np.diff(batch.starts))
    labels = Strings(np.minimum(heads, 1), ["root", "nsubj"])
    columns: dict[Field, Column] = {Field.HEAD: heads, Field.DEPREL: labels}
    return as_read(batch, render(batch, columns), columns)


if __name__ == "__main__":
    with open_output(sys.argv[2], kind=Kind.TREEBANK) as output:
        for text in map_batches(sys.argv[1], chain, threads=1):
            output.write(text)
