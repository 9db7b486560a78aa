"""A batch in, its parsed text out; and the checks that the input is what the model was trained for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcwise.errors import DataError
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.parser import Parser
from arcwise.progress import Progress
from arcwise.treebank import Batch, Column, Field, Strings, render

WORDS_TO_JUDGE = 100_000  # a long run reports missing columns after this many words, not only at its end


class Annotated(NamedTuple):
    text: bytes
    n_words: int
    n_missing: NDArray[np.int64]  # for each field
    skipped: list[DataError]


@dataclass(frozen=True)
class Annotator:
    parser: Parser
    skip_invalid: bool = False
    keep_deps: bool = False

    def annotate(self, batch: Batch) -> Annotated:
        """Safe to call from several threads at once."""
        lexicon = self.parser.lexicon
        words = lexicon.extract(batch)
        skipped, untagged = list(batch.problems), None
        if lexicon.needs_tags and words.untagged.any():
            untagged = words.untagged
            for sentence in np.flatnonzero(untagged).tolist():
                skipped.append(_untagged_error(batch, sentence, lexicon))
                if not self.skip_invalid:
                    raise skipped[-1]
            skipped.sort(key=lambda error: error.line or 0)
        parse = self.parser.parse(words)
        columns: dict[Field, Column] = {Field.HEAD: parse.heads, Field.DEPREL: Strings(parse.labels, parse.label_names)}
        text = render(batch, columns, keep_deps=self.keep_deps, untouched=untagged)
        return Annotated(text, batch.n_words, words.n_missing, skipped)

    def report(self, results: Iterable[Annotated], progress: Progress) -> Iterator[bytes]:
        """Passes the texts on, telling `progress` of skipped sentences and of columns that are mostly missing."""
        n_words, n_missing = 0, np.zeros(Field.HEAD, np.int64)
        unreported = list(self.parser.lexicon.filled)

        def report_missing() -> None:
            for name in [name for name in unreported if 2 * n_missing[WHOLE_FIELDS[name]] > n_words]:
                unreported.remove(name)
                state = "empty or unknown to the model" if name in ("upos", "xpos") else "empty"
                progress.warn(
                    f"{name.upper()} is {state} for {n_missing[WHOLE_FIELDS[name]] / n_words:.0%} of the words, "
                    "but the training data had it; expect lower accuracy"
                )

        progress.start("parsing", None, "words")
        for result in results:
            for error in result.skipped:
                progress.warn(f"skipped {error}")
            n_words += result.n_words
            n_missing += result.n_missing
            if n_words >= WORDS_TO_JUDGE:
                report_missing()
            yield result.text
            progress.advance(result.n_words)
        report_missing()


def _untagged_error(batch: Batch, sentence: int, lexicon: Lexicon) -> DataError:
    rows = batch.fields(sentence)
    found = dict.fromkeys(row[field] for field in (Field.UPOS, Field.XPOS) for row in rows if row[field] != "_")
    if not found:
        return batch.error("the model needs tags, and this sentence has none in UPOS or XPOS; tag it first", sentence)
    known = "; ".join(f"{name.upper()} such as {' '.join(tags[:5])}" for name, tags in lexicon.tags.items() if tags)
    return batch.error(
        f"the model does not know most of this sentence's tags ({' '.join(list(found)[:8])}); it was trained on "
        f"{known}. Use the same tag set in the same columns, or another model",
        sentence,
    )
