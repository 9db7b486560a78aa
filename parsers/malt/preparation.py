"""What every transition parser settles before it learns: its search, and the trees that it is to build."""

from dataclasses import replace
from typing import Annotated, Literal

import msgspec
import numpy as np

from arcwise._core.transition.derivation import are_derivable
from arcwise.errors import UsageError
from arcwise.learning import Job, has_single_root
from arcwise.learning.settings import ParserSettings
from arcwise.malt.search import Search, Values
from arcwise.malt.systems import SYSTEMS, SystemName
from arcwise.system.settings import Probability
from arcwise.treebank import Trees
from arcwise.treebank.pseudo_projective import CoveredRoots, LiftingOrder, Lowering, Strategy, lift

RARE_MARKS = 4e-5  # of the words; `projectivize: auto` leaves rarer marks out, since each widens the labels' rows


class TransitionSettings(ParserSettings, frozen=True):
    system: SystemName
    direction: Literal["left-to-right", "right-to-left"]
    oracle: Literal["dynamic", "static"]
    exploration: Probability
    beam: Annotated[int, msgspec.Meta(ge=1, le=256)]
    projectivize: Literal["auto", "none"] | Strategy
    covered_roots: CoveredRoots
    lifting_order: LiftingOrder
    allow_reduce: bool
    allow_shift: bool
    root_label: Annotated[str, msgspec.Meta(pattern=r"^\S+\Z")] | None


def check_options(settings: TransitionSettings) -> None:
    for option, is_changed in ("allow_reduce", settings.allow_reduce), ("allow_shift", not settings.allow_shift):
        if is_changed and SYSTEMS[settings.system].option != option:
            raise UsageError(f"{option} does not apply to the system {settings.system}")


def prepare(settings: TransitionSettings, job: Job) -> tuple[Search, Trees]:
    """The search, and the training trees with the labels that it is to give."""
    trees, lowering = _transform(job.trees, settings)
    option = SYSTEMS[settings.system].option
    search = Search(
        lowering,
        settings.direction == "right-to-left",
        settings.system,
        {option: getattr(settings, option)} if option else {},
        settings.beam,
        has_single_root(settings.single_root, job),
    )
    return search, trees


def continued(
    search: Search, trees: Trees, old: Search, old_labels: list[str], labels: list[str]
) -> tuple[Search, Trees]:
    """What `prepare` gave, for a parser that goes on from an old one. `labels` are the old ones and then the new."""
    if old.lowering and search.lowering:
        search = replace(search, lowering=old.lowering.merged(old_labels, search.lowering, trees.label_names))
    return search, trees.with_label_names(labels)


def _transform(trees: Trees, settings: TransitionSettings) -> tuple[Trees, Lowering | None]:
    """The trees that the parser learns to build, and the way back from them."""
    if settings.root_label is not None:
        names = np.array([*trees.label_names, settings.root_label], object)
        used, labels = np.unique(np.where(trees.heads == 0, len(names) - 1, trees.labels), return_inverse=True)
        label_names, codes = np.unique(names[used], return_inverse=True)
        trees = replace(trees, labels=codes[labels].astype(np.int32), label_names=label_names.tolist())
    strategy = settings.projectivize
    if strategy == "auto":
        strategy = "head" if SYSTEMS[settings.system].needs_lifting else "none"
    if strategy == "none" and settings.covered_roots in ("none", "ignore"):
        return trees, None
    strategy = "baseline" if strategy == "none" else strategy
    least_share = RARE_MARKS if settings.projectivize == "auto" else 0
    return lift(trees, strategy, settings.covered_roots, settings.lifting_order, least_share)


def derivable_trees(trees: Trees, search: Search, job: Job) -> tuple[Values, Values]:
    """Heads and labels in the parser's direction. A tree that the system cannot build is made projective."""
    starts = trees.batch.starts
    heads, labels = search.directed(trees.heads, trees.labels, starts)
    fits = are_derivable(search.transitions(), SYSTEMS[search.system].oracle(), heads, starts)
    if fits.all():
        return heads, labels
    job.progress.note(f"{search.system} cannot build {(~fits).sum():,} training trees; their crossing arcs are lifted")
    heads = np.where(np.repeat(fits, np.diff(starts)), trees.heads, lift(trees, "baseline")[0].heads)
    return search.directed(heads, trees.labels, starts)
