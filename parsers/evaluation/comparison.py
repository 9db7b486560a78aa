"""A system's file set against the gold file, word by word. Every score is a sum over these arrays."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from arcwise.evaluation.alignment import UNALIGNED, align
from arcwise.evaluation.annotation import ROOT, Annotation, Column, Flags, Indices
from arcwise.evaluation.schemes import (
    CONTENT_LABELS,
    FUNCTION_LABELS,
    Scheme,
    is_punctuation,
    universal_features,
    without_subtype,
)


class Comparison:
    """Arrays have one value per gold word, unless they say otherwise. An unaligned word has nothing right."""

    def __init__(self, gold: Annotation, system: Annotation, scheme: Scheme, *, is_induction: bool = False):
        self.gold = gold
        self.system = system
        self.scheme = scheme
        self.is_induction = is_induction  # are undirected arcs and brackets scored too? Then the words are the same
        self.partners: Indices = align(gold, system, scheme)  # the system's word, or UNALIGNED
        self.is_aligned: Flags = self.partners != UNALIGNED

    @cached_property
    def is_counted(self) -> Flags:
        """Whether the scheme scores the word."""
        if self.scheme is Scheme.UD:
            return np.ones(self.gold.n_words, np.bool_)
        return ~self.gold.forms.where(is_punctuation)

    def agree(self, gold: Column, system: Column, key: Callable[[str], str] | None = None) -> Flags:
        """Whether the partner has the same value in a column, or the same `key` of it."""
        same: Flags = gold.codes_by(key) == system.codes_by(key)[self.partners]
        return same & self.is_aligned

    @cached_property
    def has_right_head(self) -> Flags:
        heads = self.gold.heads
        expected = np.where(heads == ROOT, ROOT, self.partners[heads])
        is_possible = self.is_aligned & ((heads == ROOT) | self.is_aligned[heads])
        right: Flags = is_possible & (self.system.heads[self.partners] == expected)
        return right

    @cached_property
    def has_right_full_label(self) -> Flags:
        return self.agree(self.gold.labels, self.system.labels)

    @cached_property
    def has_right_base_label(self) -> Flags:
        return self.agree(self.gold.labels, self.system.labels, without_subtype)

    @property
    def has_right_label(self) -> Flags:
        return self.has_right_base_label if self.scheme is Scheme.UD else self.has_right_full_label

    @cached_property
    def has_right_arc(self) -> Flags:
        return self.has_right_head & self.has_right_label

    @cached_property
    def has_right_lemma(self) -> Flags:
        """A gold word without a lemma accepts any."""
        is_open = self.gold.lemmas.where("_".__eq__) & self.is_aligned
        return is_open | self.agree(self.gold.lemmas, self.system.lemmas)

    @cached_property
    def has_right_morphology(self) -> Flags:
        """UPOS and the universal features."""
        gold, system = self.gold, self.system
        return self.agree(gold.upos, system.upos) & self.agree(gold.feats, system.feats, universal_features)

    @cached_property
    def has_right_function_words(self) -> Flags:
        """The same function words depend on the word, with the same labels and morphology."""
        is_function = _has_label(self.gold, FUNCTION_LABELS)
        n_gold = _count_dependents(self.gold, is_function)
        n_right = _count_dependents(self.gold, is_function & self.has_right_arc & self.has_right_morphology)
        n_system = _count_dependents(self.system, _has_label(self.system, FUNCTION_LABELS))
        right: Flags = (n_right == n_gold) & (n_system[self.partners] == n_gold)
        return right & self.is_aligned

    @cached_property
    def has_right_root_status(self) -> Flags:
        """The word is a root in both files or in neither; here an unaligned word is just not a root."""
        is_system_root = self.is_aligned & (self.system.heads[self.partners] == ROOT)
        right: Flags = is_system_root == (self.gold.heads == ROOT)
        return right

    @cached_property
    def is_same_sentence(self) -> Flags:
        """Per gold sentence: the system has a sentence of exactly these words."""
        gold, system = self.gold, self.system
        first = self.partners[gold.starts[:-1]]
        sentence = system.sentence_of(first)
        same: Flags = (system.starts[sentence] == first) & (system.lengths[sentence] == gold.lengths)
        is_last: Flags = self.partners[gold.starts[1:] - 1] == first + gold.lengths - 1
        return same & is_last & gold.all_in_sentence(self.is_aligned)

    @cached_property
    def is_tree(self) -> Flags:
        """Per system sentence. Several roots are a fault, unless a gold sentence that it overlaps has several too."""
        gold, system = self.gold, self.system
        may_have_several = np.zeros(system.n_sentences, np.bool_)
        in_forest = np.repeat(gold.n_roots > 1, gold.lengths) & self.is_aligned
        may_have_several[system.sentence_of(self.partners[in_forest])] = True
        has_legal_roots: Flags = (system.n_roots == 1) | may_have_several
        return system.all_in_sentence(system.is_well_attached) & has_legal_roots


def is_content_word(file: Annotation) -> Flags:
    return _has_label(file, CONTENT_LABELS)


def _has_label(file: Annotation, labels: frozenset[str]) -> Flags:
    return file.labels.where(lambda label: without_subtype(label) in labels)


def _count_dependents(file: Annotation, chosen: Flags) -> Indices:
    return np.bincount(file.heads[chosen & (file.heads >= 0)], minlength=file.n_words).astype(np.int32)
