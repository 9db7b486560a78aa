"""One model whose scores are a weighted sum of two models' scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arcwise._core.scoring.labeller import FEWEST_OUTPUTS
from arcwise.adaptation.fine_tuning import load_linear
from arcwise.errors import UsageError
from arcwise.learning.scores import attachment_scores, tag_scores
from arcwise.malt.parser import MaltParser
from arcwise.models.model import Model
from arcwise.models.registry import KINDS, load_stage
from arcwise.pipeline import Doc, Request, Stage, Step, run
from arcwise.progress import SILENT, Progress
from arcwise.syntax.parser import Parser
from arcwise.system.files import FilePath
from arcwise.system.storage import Component
from arcwise.tagger.tagger import Tagger, TaggerPair
from arcwise.treebank import ColumnNames, ReadOptions, Sources, read_trees
from arcwise.treebank.words import read_words

CANDIDATE_WEIGHTS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0)  # ties go to the more even
MISMATCH = "only models of one kind, with the same parts, can be interpolated; `vote` takes any parsers"


def interpolate(
    first: FilePath,
    second: FilePath,
    *,
    weight: float | None = None,
    dev: Sources | None = None,
    encoding: str = "utf-8",
    columns: ColumnNames | None = None,
    progress: Progress = SILENT,
) -> Model:
    """`weight` is the first model's share. Without it, the best on `dev` is taken, or else a half."""
    if weight is not None and (dev is not None or not 0 <= weight <= 1):
        raise UsageError("give either a weight from 0 to 1, or dev data to choose it on")
    a, b, options = load_linear(first), load_linear(second), ReadOptions(encoding, columns=columns)
    if [step.kind for step in a.steps] != [step.kind for step in b.steps]:
        raise UsageError(MISMATCH)

    def mixed(share: float) -> Model:
        steps = [own._replace(stage=_mix(own, other.stage, share)) for own, other in zip(a.steps, b.steps, strict=True)]
        return Model(steps, {"weight": share, "first": a.training, "second": b.training})

    if dev is None:
        return mixed(0.5 if weight is None else weight)
    needs = KINDS[a.steps[-1].kind].learns_from
    if needs == "words":
        gold = Doc(read_words(dev, options, progress))
    else:
        gold = Doc.of_trees(read_trees(dev, options, progress, partial=needs != "trees"))

    def score(share: float) -> float:
        doc = run(mixed(share), gold, Request(retag=True))
        if gold.parse:
            return attachment_scores(gold.trees, doc.trees)["LAS"]
        return float(np.mean([*tag_scores(gold.batch, doc.tags).values()] or [0]))

    scores = {share: score(share) for share in CANDIDATE_WEIGHTS}
    best = max(scores, key=scores.__getitem__)
    progress.note(
        f"weight {best} scores {scores[best]:.2f} on the dev data; alone, {scores[1]:.2f} and {scores[0]:.2f}"
    )
    return mixed(best)


def _mix(step: Step, other: Stage, share: float) -> Stage:
    if step.kind == "tokenizer":
        return step.stage
    if isinstance(step.stage, Parser) and isinstance(other, Parser):
        return load_stage(step.kind, _mix_parsers(step.stage, other, share))
    if isinstance(step.stage, Tagger) and isinstance(other, Tagger):
        return TaggerPair(step.stage, other, share)
    raise UsageError("an interpolated model cannot be interpolated again")


def _mix_parsers(a: Parser, b: Parser, share: float) -> Component:
    """The search and the calibration are the first one's."""
    stored, other, lexicons = a.component(), b.component(), (a.layout.lexicon, b.layout.lexicon)
    if stored.parts.keys() != other.parts.keys():
        raise UsageError(MISMATCH)
    if stored.meta.get("system") != other.meta.get("system") or lexicons[0].is_mirrored != lexicons[1].is_mirrored:
        raise UsageError("these models have different transition systems or directions; `vote` takes any parsers")
    labels = a.labels.merged(b.labels)

    def mixture(members: Sequence[Component], outputs: Sequence[Sequence[int]], least_width: int = 0) -> Component:
        if any(member.kind == "mixture" for member in members):
            raise UsageError("an interpolated model cannot be interpolated again")
        meta = {
            "shares": [share, round(1 - share, 9)],
            "outputs": [list(own) for own in outputs],
            "widths": [max(len(own), least_width) for own in outputs],
            "wildcards": [[lexicon.attributes, lexicon.counted_tags] for lexicon in lexicons],
        }
        return Component("mixture", meta, parts=dict(zip(("first", "second"), members, strict=True)))

    parts = {"lexicon": lexicons[0].merged(lexicons[1], counts_both=True).component()}
    for name, part in stored.parts.items():
        if part.kind in ("linear", "mixture"):
            n_outputs = a.moves.scorer.n_outputs if isinstance(a, MaltParser) else 1
            parts[name] = mixture([part, other.parts[name]], [range(n_outputs)] * 2)
    labellers = [component.parts["labels"].parts["linear"] for component in (stored, other)]
    linear = mixture(labellers, [[*map(labels.names.index, parser.labels.names)] for parser in (a, b)], FEWEST_OUTPUTS)
    parts["labels"] = Component("labeller", labels.component().meta, parts={"linear": linear})
    if isinstance(a, MaltParser) and isinstance(b, MaltParser) and a.search.lowering and b.search.lowering:
        parts["lowering"] = a.search.lowering.merged(a.labels.names, b.search.lowering, b.labels.names).component()
    return replace(stored, parts=parts)
