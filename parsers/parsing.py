"""A batch in, its parsed text out; and the checks that the input is what the model was trained for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from arcwise.constraints import parse_words
from arcwise.errors import DataError, UsageError
from arcwise.features.fit import Fit
from arcwise.features.lexicon import WHOLE_FIELDS
from arcwise.parser import Parse, Request
from arcwise.pipeline import Pipeline
from arcwise.progress import Progress
from arcwise.storage import Component
from arcwise.tags import fill_tags, find_untagged
from arcwise.treebank import Batch, Column, Field, ReadOptions, Strings, read_text, render
from arcwise.treebank.blocks import BLOCK_BYTES
from arcwise.treebank.formats import FormatName

MOST_TREES = 1000
WORDS_TO_JUDGE = 100_000  # a long run reports missing columns after this many words, not only at its end


class Annotated(NamedTuple):
    text: bytes
    file: str
    fit: Fit
    n_pretagged: int  # words whose own tags kept the model's tagger out
    n_proved: int | None
    skipped: list[DataError]


class ParseOptions(TypedDict, total=False):
    """The keyword arguments of `Annotator`."""

    skip_invalid: bool
    keep_deps: bool
    keep_arcs: bool
    retag: bool
    confidence: bool
    k_best: int | None


@dataclass(frozen=True)
class Annotator:
    pipeline: Pipeline
    skip_invalid: bool = False
    keep_deps: bool = False
    keep_arcs: bool = False
    retag: bool = False
    confidence: bool = False
    k_best: int | None = None

    def __post_init__(self) -> None:
        if self.k_best is not None and not 1 <= self.k_best <= MOST_TREES:
            raise UsageError(f"--k-best takes a number from 1 to {MOST_TREES}")
        if self.keep_arcs or self.confidence or self.k_best:
            self.check()

    def reading(self, encoding: str, format: FormatName) -> ReadOptions:
        """Many trees for each sentence need smaller blocks, for results of the usual size."""
        block_bytes = min(BLOCK_BYTES, 4 * BLOCK_BYTES // (self.k_best or 1))
        return ReadOptions(encoding, self.skip_invalid, format, block_bytes)

    def check(self) -> None:
        """Parsers and kernels check their arguments as they run, so one word finds what they refuse."""
        word = read_text("1\tcheck\t_\t_\t_\t_\t0\troot\t_\t_\n")
        self._annotate(word, [word] * self.pipeline.n_guide_files, skip_invalid=True)

    def annotate(self, batch: Batch, *guide_batches: Batch) -> Annotated:
        """Safe to call from several threads at once."""
        return self._annotate(batch, guide_batches, skip_invalid=self.skip_invalid)

    def _annotate(self, batch: Batch, guide_batches: Iterable[Batch], *, skip_invalid: bool) -> Annotated:
        parser = self.pipeline.parser
        from_files = [Parse.from_columns(guide) for guide in guide_batches]
        tagged, words, faults = self.pipeline.prepare(batch, from_files, retag=self.retag)
        given = None
        if self.keep_arcs:
            from arcwise.given_arcs import read_given_arcs

            given = read_given_arcs(batch, parser)
            faults = given.faults | faults
        if faults and not skip_invalid:
            raise faults[min(faults)]
        parse = parse_words(parser, words, Request(self.confidence, self.k_best, given.heads if given else None), given)
        if parse.tags:
            tagged = fill_tags(tagged, parse.tags, retag=self.retag)
        elif self.retag and not self.pipeline.tagger and batch.n_words:
            raise UsageError("--retag needs a model that has a tagger; train one with --tagger")
        skipped = sorted([*batch.problems, *faults.values()], key=lambda error: error.line or 0)
        text = self._render(tagged, parse, np.isin(np.arange(batch.n_sentences), list(faults)) if faults else None)
        has_tagger = self.pipeline.tagger and not self.retag
        n_pretagged = batch.n_words - int(find_untagged(batch).sum()) if has_tagger else 0
        fit = Fit.of(parser.lexicon, words, tagged)
        return Annotated(text, batch.files[0], fit, n_pretagged, parse.n_proved, skipped)

    def _render(self, batch: Batch, parse: Parse, untouched: NDArray[np.bool_] | None) -> bytes:
        heads, labels, misc, order, comments = parse.heads, parse.labels, parse.probabilities, None, None
        if parse.ranking is not None:
            order, ranks, scores = parse.ranking
            if untouched is not None:  # a skipped sentence is written once
                is_written = (ranks == 0) | ~untouched[order]
                kept = np.repeat(is_written, np.diff(batch.starts)[order])
                heads, labels, misc = heads[kept], labels[kept], {name: misc[name][kept] for name in misc}
                order, ranks, scores = order[is_written], ranks[is_written], scores[is_written]
            pairs = zip(ranks.tolist(), scores.tolist(), strict=True)
            comments = [f"# rank = {rank + 1}\n# score = {score:.4f}\n" for rank, score in pairs]
        columns: dict[Field, Column] = {Field.HEAD: heads, Field.DEPREL: Strings(labels, parse.label_names)}
        return render(
            batch, columns, keep_deps=self.keep_deps, untouched=untouched, misc=misc, comments=comments, order=order
        )

    def report(self, results: Iterable[Annotated], progress: Progress, format: FormatName) -> Iterator[bytes]:
        """Passes the texts on, telling `progress` of skipped sentences and of files unlike the model's data."""
        n_searched = n_proved = 0
        progress.start("parsing", None, "words")
        for file, parts in groupby(results, lambda result: result.file):
            fit, n_pretagged, told = Fit(), 0, set[str]()
            for result in parts:
                for error in result.skipped:
                    progress.warn(f"skipped {error}")
                fit.add(result.fit)
                n_pretagged += result.n_pretagged
                if result.n_proved is not None:
                    n_searched, n_proved = n_searched + result.fit.n_sentences, n_proved + result.n_proved
                if fit.n_words >= WORDS_TO_JUDGE:
                    self._complain(file, fit, n_pretagged, format, told, progress)
                yield result.text
                progress.advance(result.fit.n_words)
            self._complain(file, fit, n_pretagged, format, told, progress)
        if n_searched:
            progress.note(
                f"the search proved {n_proved:,} of {n_searched:,} trees ({n_proved / n_searched:.1%}) the best"
            )

    def _complain(
        self, file: str, fit: Fit, n_pretagged: int, format: FormatName, told: set[str], progress: Progress
    ) -> None:
        complaints = dict(fit.complaints(self.pipeline.parser.lexicon, WHOLE_FIELDS))
        complaints = {name: complaints[name] for name in complaints.keys() - told if reads(self.pipeline, name)}
        if 2 * n_pretagged > fit.n_words:
            complaints["tagger"] = "the input has tags, so the model's tagger is not used; --retag would replace them"
        if format == "text" and 2 * fit.n_glued > fit.n_sentences:
            complaints["form"] = "this text looks untokenised; --format text needs spaces around punctuation too"
        for name in sorted(complaints.keys() - told):
            progress.warn(f"{file}: {complaints[name]}")
            told.add(name)


def reads(pipeline: Pipeline, column: str) -> bool:
    """Whether a parser's features, or a guide's, look at a column. Only templates can leave one out."""
    templates = "\n".join(_templates(pipeline.parser.component()))
    is_neural = "device" in pipeline.settings
    if column == "form" and (pipeline.kind == "dmv" or "encoder" in pipeline.settings):
        return False
    if is_neural or not templates or column in templates:
        return True
    is_counted = column == "upos" and "between" in templates
    return is_counted or any(reads(guide, column) for guide in pipeline.guides if guide)


def _templates(component: Component) -> Iterator[str]:
    yield from component.meta.get("templates", ())
    for part in component.parts.values():
        yield from _templates(part)
