"""Errors that counting shows: mistyped labels and tags, and root labels out of place."""

from collections.abc import Collection, Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from arcwise.checking.findings import CERTAIN, Finding
from arcwise.evaluation.schemes import UNIVERSAL_LABELS, without_subtype
from arcwise.treebank import Field, Strings, Trees
from arcwise.treebank.universal import UNIVERSAL_TAGS

RARITY = 10  # the right name is at least this many times as frequent as a mistyped one
USUAL = 0.9  # a share of uses that makes a rule
MOST_NAMES = 200  # in a larger set, such as one of positional tags, most names are a letter from another
INVENTORIES: dict[Field, Collection[str]] = {Field.DEPREL: UNIVERSAL_LABELS, Field.UPOS: UNIVERSAL_TAGS}


def near_misses(field: Field, column: Strings, guesses: NDArray[np.int32] | None) -> Iterator[Finding]:
    """`guesses` are a model's codes. Real names can be a letter apart too (`csubj`, `nsubj`), so more must speak for a
    slip: only the case differs, UD has no such name in a UD treebank, or the model mostly puts the other there.
    """
    codes, names = column
    counts, inventory = np.bincount(codes, minlength=len(names)), INVENTORIES.get(field, ())
    is_listed = np.array([without_subtype(name) in inventory for name in names])
    has_inventory = counts[is_listed].sum() >= USUAL * len(codes)
    frequent = [code for code in np.argsort(-counts, kind="stable")[:MOST_NAMES].tolist() if names[code] != "_"]
    for code in compress(range(len(names)), counts):
        name = names[code]
        if name == "_" or name in inventory or (len(names) > MOST_NAMES and not has_inventory):
            continue
        is_foreign, words = has_inventory and not is_listed[code], np.flatnonzero(codes == code)
        for other in frequent:
            if counts[other] < counts[code] or other == code or (is_foreign and not is_listed[other]):
                continue
            is_rare = RARITY * counts[code] <= counts[other]
            if name.casefold() == names[other].casefold():
                is_slip = is_rare or is_foreign
            elif is_slip := (is_rare or is_foreign) and _is_one_edit(name.casefold(), names[other].casefold()):
                is_guessed = guesses is not None and len(name) > 2 and (guesses[words] == other).mean() > 0.5
                is_slip = is_foreign or (is_guessed and len(words) <= RARITY // 3)
            if is_slip:
                reason = f"{name} ({counts[code]:,} in all) is nearly {names[other]} ({counts[other]:,})"
                yield from (
                    Finding(word, CERTAIN, "near-miss", reason, {field: names[other]}) for word in words.tolist()
                )
                break


def _is_one_edit(one: str, other: str) -> bool:
    """A letter added, dropped or changed, or two neighbours swapped."""
    at = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    one, other = one[at:], other[at:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one[1::-1] + one[2:] == other


def misplaced_root_labels(trees: Trees, guesses: NDArray[np.int32] | None) -> Iterator[Finding]:
    """A scheme may have several labels for roots, or use them elsewhere too; then it has no rule to break."""
    is_root, names = trees.heads == 0, trees.label_names
    on_roots, in_all = (np.bincount(labels, minlength=len(names)) for labels in (trees.labels[is_root], trees.labels))
    label = int(on_roots.argmax())
    if on_roots[label] < USUAL * max(in_all[label], is_root.sum()) and names[label].lower() != "root":
        return
    for word in np.flatnonzero((trees.labels == label) & ~is_root).tolist():
        likelier = {} if guesses is None or guesses[word] == label else {Field.DEPREL: names[guesses[word]]}
        yield Finding(
            word, CERTAIN, "root-label", f"{names[label]} is the label of roots, and this word is none", likelier
        )
    if on_roots[label] >= USUAL * is_root.sum():
        for word in np.flatnonzero((trees.labels != label) & is_root).tolist():
            reason = f"this is a root, and those have the label {names[label]}"
            yield Finding(word, CERTAIN, "root-label", reason, {Field.DEPREL: names[label]})
