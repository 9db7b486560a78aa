"""Reads pretrained word vectors in the text format of word2vec, fastText and GloVe."""

import os

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from arcwise.errors import DataError
from arcwise.progress import Progress
from arcwise.treebank import OWN_TEXT, Batch, read_text


def read_vectors(path: str, most: int, progress: Progress) -> tuple[Batch, NDArray[np.float32]]:
    """The first `most` words, each as a sentence, and their vectors. A word may contain spaces, unless it is first.

    A word that is blank or not UTF-8 is skipped: word2vec cuts long words in the middle of a character.
    """
    forms: list[str] = []
    vectors: list[NDArray[np.float32]] = []
    skipped: list[int] = []  # lines
    number = width = 0
    try:
        with xopen(os.path.expanduser(path), "rb", threads=0) as file:
            for number, line in enumerate(file, 1):
                cells = line.removeprefix(b"\xef\xbb\xbf").split()
                if not cells or (number == 1 and len(cells) == 2 and all(map(bytes.isdigit, cells))):
                    continue
                most_numbers = len(cells) - (not line[:1].isspace())
                width = width or most_numbers
                vector = np.array(cells[-width:], np.float32)
                if not 0 < width <= most_numbers or not np.isfinite(vector).all():
                    raise ValueError
                form = b" ".join(cells[:-width]).decode(errors="replace")
                if not form or "\ufffd" in form:
                    skipped.append(number)
                    continue
                forms.append(form)
                vectors.append(vector)
                if len(forms) == most:
                    break
    except ValueError:
        cause = f"expected a word and {width or 'some'} numbers; give word vectors as text, not binary"
        raise DataError(cause, file=path, line=number) from None
    except (OSError, EOFError) as error:
        raise DataError(f"cannot read the word vectors: {getattr(error, 'strerror', error)}", file=path) from error
    if len(skipped) > len(forms):
        raise DataError("most of the words are not UTF-8; save the file so", file=path, line=skipped[0])
    if not forms:
        raise DataError("there are no word vectors in this file", file=path)
    if skipped:
        progress.warn(f"{path}, line {skipped[0]}: skipped a word that is blank or not UTF-8 ({len(skipped):,} in all)")
    return read_text("".join(f"1\t{form}" + "\t_" * 8 + "\n\n" for form in forms), options=OWN_TEXT), np.stack(vectors)
