"""Training data that needs no trees."""

import numpy as np

from arcwise._core.text.batch import Batch
from arcwise.errors import DataError
from arcwise.progress import Progress
from arcwise.treebank.blocks import source_name
from arcwise.treebank.coverage import is_untagged
from arcwise.treebank.reader import ReadOptions, Sources, listed, read_batches


def read_words(sources: Sources, options: ReadOptions, progress: Progress, *, needs_tags: bool = False) -> Batch:
    """A sentence without the tags that it needs is refused, or left out with a warning under `skip_invalid`."""
    sources, parts = listed(sources), []
    for batch in read_batches(sources, options):
        is_bare = np.logical_and.reduceat(is_untagged(batch), batch.starts[:-1]) & needs_tags
        cause = "induction needs tags, and this sentence has none in UPOS or XPOS; tag it first"
        for error in (*batch.problems, *(batch.error(cause, i) for i in np.flatnonzero(is_bare).tolist())):
            if not options.skip_invalid:
                raise error
            progress.warn(f"skipped {error}")
        parts.append(batch.select(np.flatnonzero(~is_bare)) if batch.problems or is_bare.any() else batch)
    batch = Batch.concatenate(parts)
    if batch.n_sentences == 0:
        raise DataError("there are no sentences to learn from", file=", ".join(map(source_name, sources)))
    return batch
