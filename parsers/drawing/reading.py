"""Picks the sentences to draw from a file."""

import re
from collections.abc import Iterator, Sequence

from arcwise.drawing.sentence import Sentence, of_rows
from arcwise.errors import DataError, UsageError
from arcwise.treebank import DEFAULT_OPTIONS, ReadOptions, Source, read_batches, source_name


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
    source: Source, numbers: Sequence[range] = (), ids: Sequence[str] = (), options: ReadOptions = DEFAULT_OPTIONS
) -> Iterator[Sentence]:
    """Those with one of the numbers or ids, or all if neither is given. They need not be trees."""
    number, unseen_ids = 0, dict.fromkeys(ids)
    last = max((chosen[-1] for chosen in numbers), default=0)
    for batch in read_batches(source, options):
        for i in range(batch.n_sentences):
            number += 1
            name = batch.error("", i).sentence
            if (numbers or ids) and name not in ids and not any(number in chosen for chosen in numbers):
                continue
            unseen_ids.pop(name or "", None)
            yield of_rows(f"Sentence {number}" + (f": {name}" if name else ""), batch.fields(i))
            if (numbers or ids) and number >= last and not unseen_ids:
                return
    file = source_name(source)
    if number == 0:
        raise DataError("there are no sentences to draw", file=file)
    if unseen_ids:
        raise DataError(f"no sentence has the sent_id {next(iter(unseen_ids))!r}", file=file)
    if number < last:
        raise DataError(f"there is no sentence {last}; the last is {number}", file=file)
