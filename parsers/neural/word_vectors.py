"""Reads pretrained word vectors in the text format of word2vec, fastText and GloVe."""

import os

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from arcwise.errors import DataError
from arcwise.treebank import Batch, read_text


def read_vectors(path: str, most: int) -> tuple[Batch, NDArray[np.float32]]:
    """The first `most` words, each as a sentence, and their vectors. A word may contain spaces, unless it is first."""
    forms: list[str] = []
    vectors: list[NDArray[np.float32]] = []
    number = width = 0
    try:
        with xopen(os.path.expanduser(path), "rb", threads=0) as file:
            for number, line in enumerate(file, 1):
                cells = line.removeprefix(b"\xef\xbb\xbf").split()
                if not cells or (number == 1 and len(cells) == 2 and all(map(bytes.isdigit, cells))):
                    continue
                width = width or len(cells) - 1
                vector = np.array(cells[-width:], np.float32)
                if not 0 < width < len(cells) or not np.isfinite(vector).all():
                    raise ValueError
                forms.append(b" ".join(cells[:-width]).decode())
                vectors.append(vector)
                if len(forms) == most:
                    break
    except ValueError:
        cause = f"expected a word in UTF-8 and {width or 'some'} numbers; give word vectors as text, not binary"
        raise DataError(cause, file=path, line=number) from None
    except (OSError, EOFError) as error:
        raise DataError(f"cannot read the word vectors: {getattr(error, 'strerror', error)}", file=path) from error
    if not forms:
        raise DataError("there are no word vectors in this file", file=path)
    return read_text("".join(f"1\t{form}" + "\t_" * 8 + "\n\n" for form in forms)), np.stack(vectors)
