import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trees import all_trees, crossings, is_projective, is_tree, random_trees

from arcwise._core.transition.derivation import Derivation, are_derivable
from arcwise.malt.systems import SYSTEMS

VARIANTS = [
    *((name, {}) for name in SYSTEMS),
    ("arc-eager", {"allow_reduce": True}),
    ("covington", {"allow_shift": False}),
    ("covington-projective", {"allow_shift": False}),
]
every_system = pytest.mark.parametrize(("name", "options"), VARIANTS, ids=str)


def start(name, options, gold, single_root, moves=()):
    derivation = Derivation(SYSTEMS[name].system(**options), SYSTEMS[name].oracle(), gold, single_root=single_root)
    for move in moves:
        derivation.apply(move)
    return derivation


def finish(derivation, choose):
    while derivation.legal_moves():
        derivation.apply(choose(derivation))
    return derivation.heads()


@cache
def reachable(name, n, moves=()):
    """Every tree that legal moves lead to."""
    derivation = start(name, {}, [0] * n, False, moves)
    following = [reachable(name, n, (*moves, move)) for move in derivation.legal_moves()]
    return frozenset().union(*following) or frozenset([tuple(derivation.heads())])


def fits_planes(heads, n_planes):
    pairs = crossings([(head, dep) for dep, head in enumerate(heads, 1) if head])
    planes = {}
    while unplaced := [arc for pair in pairs for arc in pair if arc not in planes]:
        beside = [
            (b, 1 - planes[a]) for pair in pairs for a, b in (pair, pair[::-1]) if a in planes and b not in planes
        ]
        planes.update(beside[:1] or [(unplaced[0], 0)])
    return not pairs or (n_planes == 2 and all(planes[a] != planes[b] for a, b in pairs))


def is_in_class(name, heads):
    if name == "attardi":
        return tuple(heads) in reachable(name, len(heads))
    if "planar" in name:
        return fits_planes(heads, 2 if name == "2-planar" else 1)
    return is_projective(heads) or not SYSTEMS[name].needs_lifting


def may_leave_class(name, options):
    """Arcs can pass over a word with no head here, and attaching it at the end may cross them."""
    return "planar" in name or "allow_reduce" in options


@every_system
def test_the_oracle_rebuilds_exactly_the_short_trees_of_its_class(name, options):
    pick = random.Random(0).choice
    for n in range(1, 6):
        trees = all_trees(n)
        expected = [is_in_class(name, gold) for gold in trees]
        starts = np.arange(0, n * len(trees) + 1, n, dtype=np.int32)
        system, oracle = SYSTEMS[name].system(**options), SYSTEMS[name].oracle()
        derivable = are_derivable(system, oracle, np.array(trees, np.int32).ravel(), starts)
        assert derivable[expected].all()
        assert may_leave_class(name, options) or derivable.tolist() == expected
        for gold in np.array(trees)[expected].tolist():
            assert finish(start(name, options, gold, gold.count(0) == 1), lambda at: pick(at.best_moves())) == gold


@every_system
@settings(max_examples=60)
@given(n=st.integers(1, 30), chance=st.randoms(use_true_random=True), single_root=st.booleans())
def test_any_legal_moves_end_in_a_tree_that_the_oracle_rebuilds(name, options, n, chance, single_root):
    tree = finish(start(name, options, [0] * n, single_root), lambda at: chance.choice(at.legal_moves()))
    assert is_tree(tree, single_root=single_root)
    if not may_leave_class(name, options):
        assert finish(start(name, options, tree, single_root), lambda at: chance.choice(at.best_moves())) == tree


@pytest.mark.parametrize("name", ["arc-hybrid-swap", "swap-eager", "swap-lazy", "covington"])
@given(gold=random_trees(), chance=st.randoms(use_true_random=True))
def test_unrestricted_systems_rebuild_any_tree(name, gold, chance):
    assert finish(start(name, {}, gold, True), lambda at: chance.choice(at.best_moves())) == gold


@pytest.mark.parametrize("name", ["arc-eager", "arc-hybrid", "covington", "covington-projective", "planar"])
def test_dynamic_oracles_name_exactly_the_moves_that_lose_least(name):
    chance = random.Random(1)
    trees = [tree for tree in all_trees(4) if is_in_class(name, tree)]
    for gold in chance.choices(trees, k=150):

        def most_right(moves, gold=gold):
            return max(sum(a == b for a, b in zip(tree, gold, strict=True)) for tree in reachable(name, 4, moves))

        moves = ()
        while legal := (derivation := start(name, {}, gold, False, moves)).legal_moves():
            assert derivation.best_moves() == [
                move for move in legal if most_right((*moves, move)) == most_right(moves)
            ]
            moves += (chance.choice(legal),)


@every_system
def test_the_oracle_rebuilds_long_trees(name, options):
    """Short trees of the system's class, side by side, in a sentence too long for the loss to be counted."""
    chance = random.Random(2)
    trees = [tree for tree in all_trees(5) if is_in_class(name, tree)]
    for _ in range(10):
        gold = [head and head + 5 * i for i, tree in enumerate(chance.choices(trees, k=41)) for head in tree]
        if name == "covington" and options:  # looking at every pair of words spends the budget before the end
            assert finish(start(name, options, gold, False), lambda at: at.best_moves()[0])[:80] == gold[:80]
        else:
            assert finish(start(name, options, gold, False), lambda at: chance.choice(at.best_moves())) == gold


def test_the_lazy_oracle_swaps_less():
    gold = [2, 0, 2, 1, 6, 4]

    def n_swaps(name):
        moves = []
        finish(start(name, {}, gold, True), lambda at: moves.append(at.best_moves()[0]) or moves[-1])
        return moves.count(3)

    assert 0 < n_swaps("swap-lazy") < n_swaps("swap-eager")
