"""What a run tells its user: skipped sentences, and files that are unlike the model's data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from arcwise.errors import DataError
from arcwise.features.input_checks import GLUED
from arcwise.pipeline import Doc, Stage
from arcwise.pipeline.filling import PRETAGGED
from arcwise.progress import Progress
from arcwise.syntax.parser import PROVED, SEARCHED
from arcwise.treebank import Field

WORDS_TO_JUDGE = 100_000  # a long file is judged after this many words, not only at its end


@dataclass(frozen=True)
class Outcome[Result]:
    """Of one batch."""

    result: Result
    file: str
    counts: Counter[str]
    skipped: list[DataError]

    @staticmethod
    def of(doc: Doc, result: Result) -> Outcome[Result]:
        skipped = sorted([*doc.batch.problems, *doc.faults.values()], key=lambda error: error.line or 0)
        counts = Counter({**doc.counts, "words": doc.batch.n_words, "sentences": doc.batch.n_sentences})
        return Outcome(result, doc.name, counts, skipped)


def report[Result](
    outcomes: Iterable[Outcome[Result]], stages: Sequence[Stage], progress: Progress, *, is_tokenised_text: bool
) -> Iterator[Result]:
    """Passes the results on."""
    columns, last = {field for stage in stages for field in stage.reads}, stages[-1]

    def complain(file: str, counts: Counter[str], told: set[str]) -> None:
        complaints = dict(last.complaints(counts, columns))
        if 2 * counts[PRETAGGED] > counts["words"]:
            complaints["tagger"] = (
                "the input has tags, so the model's tagger only fills gaps; --retag would replace them"
            )
        if is_tokenised_text and 2 * counts[GLUED] > counts["sentences"]:
            complaints["form"] = "this text looks untokenised; --format text needs spaces around punctuation too"
        for topic in sorted(complaints.keys() - told):
            progress.warn(f"{file}: {complaints[topic]}")
            told.add(topic)

    total: Counter[str] = Counter()
    progress.start(
        "parsing" if Field.HEAD in last.writes else "tokenizing" if Field.FORM in last.writes else "tagging",
        None,
        "words",
    )
    for file, parts in groupby(outcomes, lambda outcome: outcome.file):
        counts, told = Counter[str](), set[str]()
        for outcome in parts:
            for error in outcome.skipped:
                progress.warn(f"skipped {error}")
            counts.update({key: n for key, n in outcome.counts.items() if key in counts or len(counts) < 1000})
            if counts["words"] >= WORDS_TO_JUDGE:
                complain(file, counts, told)
            yield outcome.result
            progress.advance(outcome.counts["words"])
        complain(file, counts, told)
        total.update({key: counts[key] for key in (PROVED, SEARCHED)})
    if n_searched := total[SEARCHED]:
        progress.note(
            f"the search proved {total[PROVED]:,} of {n_searched:,} trees ({total[PROVED] / n_searched:.1%}) the best"
        )
