"""Lifting crossing arcs and lowering them again."""

import random
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from trees import ancestors, is_projective, is_tree, random_trees

from arcwise.treebank import Parse, read_text, read_trees
from arcwise.treebank.pseudo_projective import CoveredRoots, LiftingOrder, Lowering, Strategy, lift
from arcwise.treebank.trees import checked_trees

strategies, coverings, orders = (
    st.sampled_from(get_args(kind.__value__)) for kind in (Strategy, CoveredRoots, LiftingOrder)
)
forests = random_trees(single_root=False)

# "A hearing is scheduled on the issue today", as in Nivre's papers.
HEARING = [2, 3, 0, 3, 2, 7, 5, 4], ["det", "sbj", "root", "vg", "pp", "det", "np", "adv"]


def treebank(heads, labels=None):
    labels = labels or [f"l{word}" for word in range(len(heads))]
    arcs = enumerate(zip(heads, labels, strict=True), 1)
    return checked_trees(read_text("".join(f"{i}\tw\t_\t_\t_\t_\t{h}\t{label}\n" for i, (h, label) in arcs)), "lifting")


def arcs_of(trees):
    return trees.heads.tolist(), [trees.label_names[label] for label in trees.labels]


def lowered(lifted, lowering, single_root=False):
    parse = Parse(lifted.heads, lifted.labels, lifted.label_names)
    return lowering.lower(parse, lifted.batch.starts, single_root=single_root)


def lift_step_by_step(original, order):
    """The definition: the heads, and the words that were lifted over."""
    heads, path = list(original), set()
    while crossing := [
        word
        for word, head in enumerate(heads, 1)
        if any(head not in ancestors(heads, other) for other in range(min(head, word) + 1, max(head, word)))
    ]:
        word = min(
            crossing, key=lambda w: abs(w - original[w - 1]) if order == "shortest" else -len(ancestors(heads, w))
        )
        path.add(heads[word - 1])
        heads[word - 1] = heads[heads[word - 1] - 1]
    return heads, path


@pytest.mark.parametrize(
    ("strategy", "labels"),
    [
        ("baseline", "det sbj root vg pp det np adv"),
        ("head", "det sbj root vg pp|sbj det np adv|vg"),
        ("path", "det sbj% root vg% pp| det np adv|"),
        ("head+path", "det sbj% root vg% pp|sbj det np adv|vg"),
    ],
)
def test_spelling(strategy, labels):
    lifted, _ = lift(treebank(*HEARING), strategy)
    assert arcs_of(lifted) == ([2, 3, 0, 3, 3, 7, 5, 3], labels.split())
    assert lifted.label_names == sorted(set(labels.split()))


@given(random_trees(14, single_root=False), orders)
def test_lifting_follows_the_definition(heads, order):
    new_heads, labels = arcs_of(lift(treebank(heads), "path", order=order)[0])
    path = {word for word, label in enumerate(labels, 1) if label.endswith("%")}
    assert (new_heads, path) == lift_step_by_step(heads, order)


@given(forests, strategies, coverings.filter(lambda covering: covering != "ignore"), orders)
def test_results_are_projective_and_stay_as_they_are(heads, strategy, covering, order):
    new_heads = lift(treebank(heads), strategy, covering, order)[0].heads.tolist()
    assert is_tree(new_heads, single_root=heads.count(0) == 1)
    assert is_projective(new_heads)
    trees = treebank(new_heads)
    assert arcs_of(lift(trees, strategy, covering, order)[0]) == arcs_of(trees)


@pytest.mark.parametrize(
    ("covering", "heads", "labels"),
    [
        ("none", [0, 0, 0], "a|c b c%"),
        ("ignore", [3, 0, 0], "a b c"),
        ("left", [3, 1, 0], "a b|null c"),
        ("right", [3, 3, 0], "a b|null c"),
        ("head", [3, 3, 0], "a b|null c"),
    ],
)
def test_covered_roots(covering, heads, labels):
    trees = treebank([3, 0, 0], ["a", "b", "c"])
    lifted, lowering = lift(trees, "head+path", covering)
    assert arcs_of(lifted) == (heads, labels.split())
    assert arcs_of(lowered(lifted, lowering)) == arcs_of(trees)


def test_labels_that_look_like_marks_are_not_misread():
    trees = treebank(HEARING[0], ["pp|null", "null", "root", "%", "pp", "a|", "np%", "|"])
    assert arcs_of(lowered(*lift(trees, "head+path"))) == arcs_of(trees)


@given(forests, strategies, coverings, forests, st.booleans(), st.randoms(use_true_random=True))
def test_any_marks_lower_to_a_tree_with_fitting_labels(gold, strategy, covering, heads, single_root, rng):
    assume(any(gold))
    lifted, lowering = lift(treebank(gold, [rng.choice("abc" if head else "RS") for head in gold]), strategy, covering)
    labels = np.array([rng.randrange(len(lifted.label_names)) for _ in heads], np.int32)
    parse = Parse(np.array(heads, np.int32), labels, lifted.label_names)
    new_heads, names = arcs_of(lowering.lower(parse, np.array([0, len(heads)], np.int32), single_root=single_root))
    assert is_tree(new_heads, single_root=single_root)
    assert [name in ("R", "S") for name in names] == [head == 0 for head in new_heads]
    assert parse.heads.tolist() == heads


def test_a_long_tangled_sentence():
    words = random.Random(1).sample(range(1, 10_001), 10_000)
    heads = [head for _, head in sorted(zip(words, [0, *words], strict=False))]
    lifted, lowering = lift(treebank(heads, [f"l{word % 40}" for word in words]), "head+path")
    assert (lifted.heads != heads).sum() > 9_000
    assert is_tree(lowered(lifted, lowering, True).heads.tolist(), single_root=True)


def test_saving_and_loading():
    lifted, lowering = lift(treebank(*HEARING), "head+path")
    loaded = Lowering.load(lowering.component(), len(lifted.label_names))
    assert arcs_of(lowered(lifted, loaded)) == HEARING


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("names", lambda names: names[1:]),
        ("names", lambda names: ["a\tb", *names[1:]]),
        ("names", lambda names: [1, *names[1:]]),
        ("meanings", lambda meanings: meanings[1:]),
        ("meanings", lambda meanings: meanings + 1),
        ("meanings", lambda meanings: meanings - 1),
        ("meanings", lambda meanings: meanings.astype(float)),
        ("counts", lambda counts: counts * 0),
        ("counts", lambda counts: counts.T),
    ],
)
def test_inconsistent_components_are_refused(field, damage):
    lifted, lowering = lift(treebank(*HEARING), "head+path")
    damaged = replace(lowering, **{field: damage(getattr(lowering, field))})
    with pytest.raises(ValueError, match=r"label|mark|names|shape"):
        Lowering.load(damaged.component(), len(lifted.label_names))


def test_head_and_path_restores_danish(treebanks):
    trees = read_trees(treebanks / "conllx_da" / "train.conll.gz")
    lifted, lowering = lift(trees, "head+path")
    parse = lowered(lifted, lowering)
    assert (lifted.heads == trees.heads).mean() < 0.995
    assert ((parse.heads == trees.heads) & (parse.labels == trees.labels)).mean() >= 0.999
