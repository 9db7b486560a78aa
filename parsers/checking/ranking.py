"""From a treebank to its suspect words, the most suspect first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise.checking.evidence import improbable, varying
from arcwise.checking.findings import CERTAIN, Finding, Kind
from arcwise.checking.judges import opinions, tag_field
from arcwise.checking.slips import misplaced_root_labels, near_misses
from arcwise.errors import DataError, UsageError
from arcwise.learning import Job
from arcwise.pipeline import Doc
from arcwise.progress import WARNINGS, Progress
from arcwise.system.threads import Workers, usable_cpus
from arcwise.treebank import (
    NO_HEAD,
    Batch,
    ColumnNames,
    Field,
    ReadOptions,
    Source,
    Strings,
    Trees,
    read_treebank,
    source_name,
    word_indices,
)
from arcwise.treebank.keys import sentence_keys
from arcwise.treebank.trees import find_faults

FEWEST_SENTENCES = 20  # for models to have an opinion


@dataclass(frozen=True)
class Suspect:
    sentence: int  # from 1 in the file
    word: int  # from 1 in the sentence
    line: int | None
    sent_id: str | None
    kind: Kind
    score: float
    reason: str
    likelier: Mapping[Field, str]  # the cells to have instead, if any are known
    rows: list[list[str]]  # the sentence's cells

    @property
    def cells(self) -> list[str]:
        return self.rows[self.word - 1]

    def as_dict(self) -> dict[str, Any]:
        def named(cells: Mapping[Field, str]) -> dict[str, Any]:
            return {f.name.lower(): int(c) if f == Field.HEAD and c.isdecimal() else c for f, c in cells.items()}

        own = {field: self.cells[field] for field in (Field.FORM, Field.UPOS, Field.XPOS, Field.HEAD, Field.DEPREL)}
        place = {"sentence": self.sentence, "word": self.word, "line": self.line, "sent_id": self.sent_id}
        verdict = {"kind": self.kind, "score": round(self.score, 2), "reason": self.reason}
        return place | named(own) | verdict | {"likelier": named(self.likelier)}


def check(
    treebank: Source,
    *,
    top: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    cluster: Workers | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    progress: Progress = WARNINGS,
) -> list[Suspect]:
    """Each suspect word once, or the `top` ones. Sentences without any head are taken to be not yet annotated."""
    if top is not None and top < 1:
        raise UsageError("--top takes a number from 1")
    batch = read_treebank(treebank, ReadOptions(encoding, columns=columns, tree="gold"))
    is_begun = np.logical_or.reduceat(batch.heads(strict=False) != NO_HEAD, batch.starts[:-1])
    if not is_begun.any():
        raise DataError("there are no trees to check", file=source_name(treebank))
    if not is_begun.all():
        progress.note(f"{(~is_begun).sum():,} sentences have no heads yet, and are left out")
    broken = {sentence: error for sentence, error in find_faults(batch, False, "a tree") if is_begun[sentence]}
    findings = [_of_fault(batch, sentence, error) for sentence, error in broken.items()]
    if len(sound := np.setdiff1d(np.flatnonzero(is_begun), list(broken))):
        doc = Doc.of_trees(Trees.from_columns(batch.select(sound)))
        job = Job(doc, seed=seed, threads=threads or usable_cpus(), progress=progress, cluster=cluster)
        places = word_indices(batch.starts, sound).tolist()
        findings += [finding._replace(word=places[finding.word]) for finding in _examine(job, sound + 1)]
    best: dict[int, Finding] = {}
    for finding in sorted(findings, key=lambda finding: (-round(finding.score, 2), finding.word)):
        best.setdefault(finding.word, finding)
    rows: dict[int, list[list[str]]] = {}
    return [_suspect(batch, finding, rows) for finding in list(best.values())[:top]]


def _of_fault(batch: Batch, sentence: int, error: DataError) -> Finding:
    first, stop = batch.starts[sentence : sentence + 2].tolist()
    word = next((i for i in range(stop - first) if batch.error("", sentence, i).line == error.line), 0)
    return Finding(first + word, CERTAIN + 1, "broken", error.cause, {})


def _examine(job: Job, numbers: NDArray[np.intp]) -> Iterator[Finding]:
    doc, trees = job.train, job.trees
    doubts, labels, tags = np.zeros(doc.batch.n_words), None, None
    if len(set(sentence_keys(doc.batch).tolist())) < FEWEST_SENTENCES:
        job.progress.warn(f"models need {FEWEST_SENTENCES} sentences to judge by, so only slips are looked for")
    else:
        opinion = opinions(job)
        labels, tags = opinion.labels.choices, opinion.tags.choices
        for finding in improbable(doc, opinion):
            doubts[finding.word] = max(doubts[finding.word], finding.score)
            yield finding
    yield from varying(doc, doubts, numbers)
    yield from near_misses(Field.DEPREL, Strings(trees.labels, trees.label_names), labels)
    for field in Field.UPOS, Field.XPOS:
        yield from near_misses(field, Strings(*doc.batch.strings(field)), tags if field == tag_field(doc) else None)
    yield from misplaced_root_labels(trees, labels)


def _suspect(batch: Batch, finding: Finding, rows: dict[int, list[list[str]]]) -> Suspect:
    """`rows` lets a sentence's suspects share its cells."""
    sentence = int(batch.starts.searchsorted(finding.word, "right")) - 1
    word = finding.word - int(batch.starts[sentence])
    if sentence not in rows:
        rows[sentence] = batch.fields(sentence)
    place, (_, score, kind, reason, likelier) = batch.error("", sentence, word), finding
    return Suspect(sentence + 1, word + 1, place.line, place.sentence, kind, score, reason, likelier, rows[sentence])
