"""One model whose scores are a weighted sum of two models' scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arcwise._core.labeller import FEWEST_OUTPUTS
from arcwise.adaptation.fine_tuning import linear_pipeline, single
from arcwise.errors import UsageError
from arcwise.files import FilePath
from arcwise.learning.epochs import attachment_scores
from arcwise.malt.parser import MaltParser
from arcwise.model import Model
from arcwise.pipeline import Pipeline
from arcwise.progress import SILENT, Progress
from arcwise.registry import accepts_partial_trees, load_parser
from arcwise.storage import Component
from arcwise.tagger.model import TagModel, load_any
from arcwise.tagger.tagger import TaggerPair
from arcwise.tagger.training import accuracies, read_tagged
from arcwise.treebank import ReadOptions, read_trees
from arcwise.treebank.reader import Sources

CANDIDATE_WEIGHTS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9, 0.0, 1.0)  # ties go to the more even


def interpolate(
    first: FilePath,
    second: FilePath,
    *,
    weight: float | None = None,
    dev: Sources | None = None,
    encoding: str = "utf-8",
    progress: Progress = SILENT,
) -> Model | TagModel:
    """`weight` is the first model's share. Without it, the best on `dev` is taken, or else a half."""
    if weight is not None and (dev is not None or not 0 <= weight <= 1):
        raise UsageError("give either a weight from 0 to 1, or dev data to choose it on")
    a, b, options = load_any(first), load_any(second), ReadOptions(encoding)
    if isinstance(a, TagModel) != isinstance(b, TagModel):
        raise UsageError("a tagger and a parser cannot be interpolated")

    def mixed(share: float) -> Model | TagModel:
        record = {"weight": share, "first": a.training, "second": b.training}
        if isinstance(a, TagModel) and isinstance(b, TagModel):
            return TagModel(TaggerPair(single(a.tagger), single(b.tagger), share), record)
        assert isinstance(a, Model) and isinstance(b, Model)
        return Model(_mix_pipelines(linear_pipeline(a, first), linear_pipeline(b, second), share), record)

    if dev is None:
        return mixed(0.5 if weight is None else weight)
    if isinstance(a, TagModel):
        gold = read_tagged(dev, options, progress)
    else:
        gold = read_trees(dev, options, progress, partial=accepts_partial_trees(a.kind))

    def score(share: float) -> float:
        model = mixed(share)
        if isinstance(model, TagModel):
            return float(np.mean([*accuracies(gold.batch, model.tagger.tag(gold.batch)).values()] or [0]))
        return attachment_scores(gold, model.pipeline.parse(gold.batch, retag=True))["LAS"]

    scores = {share: score(share) for share in CANDIDATE_WEIGHTS}
    best = max(scores, key=scores.__getitem__)
    progress.note(
        f"weight {best} scores {scores[best]:.2f} on the dev data; alone, {scores[1]:.2f} and {scores[0]:.2f}"
    )
    return mixed(best)


def _mix_pipelines(first: Pipeline, second: Pipeline, share: float) -> Pipeline:
    """The search and the calibration are the first model's."""
    a, b = first.parser, second.parser
    stored, other = a.component(), b.component()
    if (
        stored.kind != other.kind
        or stored.parts.keys() != other.parts.keys()
        or bool(first.tagger) != bool(second.tagger)
    ):
        raise UsageError("only models of one kind, with the same parts, can be interpolated; `vote` takes any parsers")
    if stored.meta.get("system") != other.meta.get("system") or a.lexicon.is_mirrored != b.lexicon.is_mirrored:
        raise UsageError("these models have different transition systems or directions; `vote` takes any parsers")
    labels = a.labels.merged(b.labels)

    def mixture(members: Sequence[Component], outputs: Sequence[Sequence[int]], least_width: int = 0) -> Component:
        if any(member.kind == "mixture" for member in members):
            raise UsageError("an interpolated model cannot be interpolated again")
        meta = {
            "shares": [share, round(1 - share, 9)],
            "outputs": [list(own) for own in outputs],
            "widths": [max(len(own), least_width) for own in outputs],
            "wildcards": [[parser.lexicon.attributes, parser.lexicon.wild_tags] for parser in (a, b)],
        }
        return Component("mixture", meta, parts=dict(zip(("first", "second"), members, strict=True)))

    parts = {"lexicon": a.lexicon.merged(b.lexicon, counts_both=True).component()}
    for name, part in stored.parts.items():
        if part.kind in ("linear", "mixture"):
            n_outputs = a.moves.scorer.n_outputs if isinstance(a, MaltParser) else 1
            parts[name] = mixture([part, other.parts[name]], [range(n_outputs)] * 2)
    labellers = [component.parts["labels"].parts["linear"] for component in (stored, other)]
    linear = mixture(labellers, [[*map(labels.names.index, parser.labels.names)] for parser in (a, b)], FEWEST_OUTPUTS)
    parts["labels"] = Component("labeller", labels.component().meta, parts={"linear": linear})
    if isinstance(a, MaltParser) and isinstance(b, MaltParser) and a.search.lowering and b.search.lowering:
        parts["lowering"] = a.search.lowering.merged(a.labels.names, b.search.lowering, b.labels.names).component()
    tagger = first.tagger and TaggerPair(single(first.tagger), single(second.tagger), share)
    return replace(first, parser=load_parser(replace(stored, parts=parts)), tagger=tagger)
