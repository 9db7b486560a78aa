"""Picks the sentences to draw from a file."""

import re
from collections.abc import Iterator, Sequence

from arcwise.drawing.sentence import Sentence, against, of_rows
from arcwise.errors import DataError, UsageError
from arcwise.treebank import DEFAULT_OPTIONS, ReadOptions, Source, read_batches, source_name
from arcwise.treebank.aligned import read_aligned


def parse_ranges(text: str) -> list[range]:
    """Reads the like of `3,7-9`."""
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
        numbers = match and range(int(match[1]), int(match[2] or match[1]) + 1)
        if not numbers or numbers.start == 0:
            raise UsageError(f"{part!r} names no sentences; count from 1, as in 3,7-9, or use --id for a sent_id")
        ranges.append(numbers)
    return ranges


def read_sentences(
    sources: Sequence[Source],
    numbers: Sequence[range] = (),
    ids: Sequence[str] = (),
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    confidence: bool = False,
) -> Iterator[Sentence]:
    """Those with one of the numbers or ids. They need not be trees, and a second source is set against the first.

    Without numbers and ids, that is all of one source's, or those in which two differ.
    """
    number, unseen_ids, file = 0, dict.fromkeys(ids), source_name(sources[0])
    last, is_chosen = max((chosen[-1] for chosen in numbers), default=0), bool(numbers or ids)
    steps = read_aligned(sources, options, options.tree) if sources[1:] else zip(read_batches(sources[0], options))
    for batches in steps:
        if confidence and batches[0].n_sentences and not any(b"HeadProb=" in batch.text for batch in batches):
            raise DataError("there is no HeadProb to show; parse with --confidence", file=file)
        for i in range(batches[0].n_sentences):
            number += 1
            name = batches[0].error("", i).sentence
            if is_chosen and name not in ids and not any(number in chosen for chosen in numbers):
                continue
            unseen_ids.pop(name or "", None)
            title = f"Sentence {number}" + (f": {name}" if name else "")
            own, *others = (of_rows(title, batch.fields(i), confidence=confidence) for batch in batches)
            sentence = against(own, others[0]) if others else own
            if is_chosen or not others or sentence.below:
                yield sentence
            if is_chosen and number >= last and not unseen_ids:
                return
    if number == 0:
        raise DataError("there are no sentences to draw", file=file)
    if unseen_ids:
        raise DataError(f"no sentence has the sent_id {next(iter(unseen_ids))!r}", file=file)
    if number < last:
        raise DataError(f"there is no sentence {last}; the last is {number}", file=file)
