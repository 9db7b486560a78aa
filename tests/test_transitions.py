import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import all_trees, is_tree, random_trees

from arcwise._core.derivation import Derivation
from arcwise._core.oracles import ArcHybridOracle
from arcwise._core.transitions import ArcHybridSwap


def derive(gold, choose, *, single_root):
    derivation = Derivation(ArcHybridSwap(), ArcHybridOracle(), gold, single_root=single_root)
    while derivation.legal_moves():
        derivation.apply(choose(derivation))
    return derivation.heads()


@pytest.mark.parametrize("n", range(1, 7))
def test_the_oracle_rebuilds_every_short_tree(n):
    pick = random.Random(n).choice
    for gold in all_trees(n):
        assert derive(gold, lambda state: pick(state.best_moves()), single_root=gold.count(0) == 1) == list(gold)


@given(random_trees(), st.randoms())
def test_the_oracle_rebuilds_long_trees(gold, chance):
    assert derive(gold, lambda state: chance.choice(state.best_moves()), single_root=True) == gold


@given(random_trees(), st.randoms(), st.booleans())
def test_any_legal_moves_end_in_a_tree(gold, chance, single_root):
    heads = derive(gold, lambda state: chance.choice(state.legal_moves()), single_root=single_root)
    assert is_tree(heads, single_root=single_root)
