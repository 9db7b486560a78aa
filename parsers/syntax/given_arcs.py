"""The heads and labels that the input gives, for a parser to keep."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from arcwise._core.graph.pruner import ANY_WORD
from arcwise.errors import DataError
from arcwise.syntax.label_set import LabelSet
from arcwise.treebank import NO_HEAD, Batch, Field, Parse
from arcwise.treebank.trees import find_faults


@dataclass(frozen=True, eq=False)
class GivenArcs:
    heads: NDArray[np.int32]  # to force; all free in a sentence that has a fault
    labels: NDArray[np.int32]  # into `names`
    names: list[str]  # may include `_`
    faults: dict[int, DataError]  # by sentence

    def impose(self, parse: Parse, starts: NDArray[np.int32]) -> Parse:
        """Puts the given labels in the place of the parser's."""
        given = self.labels[parse.words(starts)]
        is_given = np.array([name != "_" for name in self.names], bool)[given]
        if "LabelProb" in parse.probabilities:
            parse.probabilities["LabelProb"][is_given] = 1
            parse.probabilities["HeadProb"][self.heads[parse.words(starts)] >= 0] = 1
        labels = np.where(is_given, given + len(parse.label_names), parse.labels)
        return replace(parse, labels=labels, label_names=parse.label_names + self.names)


def read_given_arcs(batch: Batch, known: LabelSet, *, single_root: bool) -> GivenArcs:
    """A label without a head still tells whether the head is the root, if training saw it only one way."""
    faults = dict(find_faults(batch, partial=True))
    heads, (labels, names) = batch.heads(strict=False), batch.strings(Field.DEPREL)
    implied = {
        name: NO_HEAD if on_root and on_word else 0 if on_root else ANY_WORD
        for name, on_root, on_word in zip(known.names, known.on_root, known.on_word, strict=True)
    }
    heads = np.where(heads >= 0, heads, np.array([implied.get(name, NO_HEAD) for name in names], np.int32)[labels])
    starts = batch.starts
    n_roots, n_free = (np.add.reduceat(heads == head, starts[:-1], dtype=np.int32) for head in (0, NO_HEAD))
    for sentence in np.flatnonzero((n_roots + n_free == 0) | (n_roots > 1) & single_root).tolist():
        cause = (
            f"{n_roots[sentence]} words are roots, by HEAD or by DEPREL, and this model's trees have one"
            if n_roots[sentence]
            else "no word can be the root, since each has a HEAD, or a DEPREL that never hangs from the root"
        )
        faults.setdefault(sentence, batch.error(f"the given arcs admit no tree: {cause}; blank some with _", sentence))
    for sentence in faults:
        heads[starts[sentence] : starts[sentence + 1]] = NO_HEAD
    return GivenArcs(heads, labels, names, faults)
