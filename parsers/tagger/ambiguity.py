"""The tags that each form had in training, which let the tagger look ahead."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcwise._core.scoring.words import Words
from arcwise.system.storage import Component
from arcwise.tagger.dictionary import Dictionary, distinct_pairs
from arcwise.treebank import Strings

LEAST_SHARE = 0.1  # of a form's uses, for a tag to be in its class
MOST_IN_CLASS = 2


@dataclass(frozen=True, eq=False)
class Ambiguity:
    classes: list[str]  # the first is for unknown forms
    dictionary: Dictionary

    @classmethod
    def collect(cls, words: Words, tags: Strings, prior: Ambiguity | None = None) -> tuple[Self, Strings]:
        """Also returns each training word's class as it would be without that word, as new text will find it.

        The forms that `prior` knows keep their classes. Words without a tag are not counted.
        """
        forms, form_codes = np.unique(_forms(words), return_inverse=True)
        form_of, tag_of, pair_codes = distinct_pairs(form_codes.astype(np.int32), tags.codes + 1)
        counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for form, tag, count in zip(form_of, tag_of, np.bincount(pair_codes).tolist(), strict=True):
            if tag:
                counts[form][tags.names[tag - 1]] = count
        classes = {name: code for code, name in enumerate(prior.classes if prior else [""])}

        def class_of(uses: Counter[str]) -> int:
            usual = [tag for tag, count in uses.most_common(MOST_IN_CLASS) if count >= LEAST_SHARE * uses.total()]
            return classes.setdefault("|".join(sorted(usual)), len(classes))

        whole = np.array([class_of(counts[form]) for form in range(len(forms))])
        without = [
            class_of(counts[form] - Counter(tags.names[tag - 1 : tag]))
            for form, tag in zip(form_of, tag_of, strict=True)
        ]
        dictionary, codes = Dictionary.of(forms, whole), np.array(without, np.int32)[pair_codes]
        if prior:
            dictionary, codes = prior.dictionary.over(dictionary), prior.dictionary.look_up(_forms(words), codes)
        return cls(list(classes), dictionary), Strings(codes, list(classes))

    @classmethod
    def load(cls, component: Component) -> Self:
        classes = component.get("classes", list[str])
        return cls(classes, Dictionary.load(component.part("dictionary"), len(classes)))

    def component(self) -> Component:
        return Component("ambiguity", {"classes": self.classes}, parts={"dictionary": self.dictionary.component()})

    def of(self, words: Words) -> Strings:
        return Strings(self.dictionary.look_up(_forms(words), 0), self.classes)


def _forms(words: Words) -> NDArray[np.uint64]:
    return np.asarray(words.table[words.word_tokens(), 0], np.uint64)
