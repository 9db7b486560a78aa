"""Sums a comparison up as percentages."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from arcwise.errors import DataError
from arcwise.evaluation.alignment import count_same_spans
from arcwise.evaluation.annotation import Flags
from arcwise.evaluation.comparison import Comparison, is_content_word
from arcwise.evaluation.induction import bracket_scores, has_undirected_arc
from arcwise.evaluation.schemes import Scheme, universal_features

TAG_METRICS = ("UPOS", "XPOS", "UFeats", "Lemmas")
SEGMENTATION_METRICS = ("Tokens", "Sentences", "Words")


@dataclass(frozen=True, repr=False)
class Scores:
    """One system's results. `scores["LAS"]` is an unrounded percentage."""

    file: str
    words: int  # gold words that the scheme counts
    sentences: int  # gold sentences
    aligned_words: int  # those of `words` that the system has too
    non_trees: int  # system sentences
    metrics: dict[str, float]
    deviations: dict[str, float] = field(default_factory=dict)  # where the metrics are means over seeds

    def __getitem__(self, metric: str) -> float:
        return self.metrics[metric]

    def __repr__(self) -> str:
        return f"<Scores of {self.file}: UAS {self['UAS']:.2f}, LAS {self['LAS']:.2f}>"

    def as_dict(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "words": self.words,
            **rounded(self.metrics),
            "sentences": self.sentences,
            "aligned_words": self.aligned_words,
            "non_trees": self.non_trees,
            **({"deviations": rounded(self.deviations)} if self.deviations else {}),
        }


@dataclass(frozen=True, repr=False)
class Evaluation:
    scheme: Scheme
    systems: tuple[Scores, ...]
    max_length: int | None = None

    def __repr__(self) -> str:
        return f"<Evaluation ({self.scheme.value}): {', '.join(map(repr, self.systems))}>"

    def as_dict(self) -> dict[str, Any]:
        """What `arcwise evaluate --json` prints."""
        limit = {} if self.max_length is None else {"max_length": self.max_length}
        return {"scheme": self.scheme.value, **limit, "systems": [system.as_dict() for system in self.systems]}


def score(comparison: Comparison) -> Scores:
    gold, system, scheme = comparison.gold, comparison.system, comparison.scheme
    is_counted = comparison.is_counted
    n_words = _count(is_counted)
    if n_words == 0:
        raise DataError(
            "there is only punctuation, which the conllx scheme leaves out; use --scheme ud", file=gold.file
        )

    def of_words(is_right: Flags) -> float:
        n_right = _count(is_right & is_counted)
        # Each in its official scorer's order of operations, which decides how an exact half is rounded.
        if scheme is Scheme.UD:
            return _f1(n_right, n_words, system.n_words)
        return 100 - (n_words - n_right) * 100 / n_words

    def of_sentences(is_right: Flags, is_eligible: Flags | bool = True) -> float:
        return 100 * _count(gold.all_in_sentence(is_right | ~is_counted) & is_eligible) / gold.n_sentences

    metrics = {
        "UAS": of_words(comparison.has_right_head),
        "LAS": of_words(comparison.has_right_arc),
        "LAS_full": of_words(comparison.has_right_head & comparison.has_right_full_label),
        "LAS_base": of_words(comparison.has_right_head & comparison.has_right_base_label),
        "LA": of_words(comparison.has_right_label),
        "UEM": of_sentences(comparison.has_right_head, comparison.is_same_sentence),
        "LEM": of_sentences(comparison.has_right_arc, comparison.is_same_sentence),
        "root": of_sentences(comparison.has_right_root_status),
    }
    if comparison.is_induction:
        metrics |= {"undirected": of_words(has_undirected_arc(gold, system)), **bracket_scores(gold, system)}
    if scheme is Scheme.UD:
        is_content = is_content_word(gold)
        totals = _count(is_content), _count(is_content_word(system))
        is_right = is_content & comparison.has_right_arc
        metrics |= {
            "CLAS": _f1(_count(is_right), *totals),
            "MLAS": _f1(
                _count(is_right & comparison.has_right_morphology & comparison.has_right_function_words), *totals
            ),
            "BLEX": _f1(_count(is_right & comparison.has_right_lemma), *totals),
        }
    tags = {
        "UPOS": comparison.agree(gold.upos, system.upos),
        "XPOS": comparison.agree(gold.xpos, system.xpos),
        "UFeats": comparison.agree(gold.feats, system.feats, universal_features if scheme is Scheme.UD else None),
        "Lemmas": comparison.has_right_lemma,
    }
    metrics |= {name: _f1(_count(is_right), gold.n_words, system.n_words) for name, is_right in tags.items()}
    if scheme is Scheme.UD and not comparison.is_induction:
        metrics |= segmentation(comparison)
    return Scores(
        file=system.file,
        words=n_words,
        sentences=gold.n_sentences,
        aligned_words=_count(comparison.is_aligned & is_counted),
        non_trees=_count(~comparison.is_tree),
        metrics=metrics,
    )


def segmentation(comparison: Comparison) -> dict[str, float]:
    gold, system = comparison.gold, comparison.system
    counts = count_same_spans(gold, system) | {"Words": (_count(comparison.is_aligned), gold.n_words, system.n_words)}
    return {name: _f1(*own) for name, own in counts.items()}


def rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores.items()}


def _count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


def _f1(n_right: int, n_gold: int, n_system: int) -> float:
    return 100 * (2 * n_right / (n_gold + n_system)) if n_right else 0.0
