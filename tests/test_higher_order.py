import itertools

import pytest
from higher_order import Problem
from trees import all_trees, is_tree

from arcwise._core.decode.assignment import Assignment
from arcwise._core.decode.dual import DualDecomposition
from arcwise._core.decode.factors import Kind
from arcwise._core.decode.projective import HigherOrderEisner
from arcwise._core.decode.spanning import ChuLiuEdmonds
from arcwise._core.decode.swapping import ArcSwapping

AUTOMATON_KINDS = [Kind.SIBLINGS, Kind.GRANDPARENTS, Kind.GRAND_SIBLINGS, Kind.TRI_SIBLINGS]
COMBINATIONS = [*([kind] for kind in AUTOMATON_KINDS), AUTOMATON_KINDS[:2], AUTOMATON_KINDS]
both_roots = pytest.mark.parametrize("single_root", [True, False])


def close(value):
    return pytest.approx(value, abs=2e-3)


@both_roots
@pytest.mark.parametrize("kinds", COMBINATIONS, ids=str)
def test_the_dynamic_program_matches_brute_force(kinds, single_root):
    for seed in range(60):
        n = seed % 6 + 1
        problem = Problem(n, kinds, seed, forbidden=seed // 6 % 2 * 0.4, spread=1)
        trees = all_trees(n, single_root=single_root, projective=True)
        heads = tuple(HigherOrderEisner().best_tree(problem.factors, single_root=single_root).tolist())
        assert heads in trees
        assert problem.score(heads) == close(max(map(problem.score, trees)))


def test_a_tree_scores_the_sum_of_its_parts():
    problem = Problem(5, list(Kind)[1:], 0)
    for heads in all_trees(5)[::7]:
        assert Assignment(problem.factors).score(heads) == close(problem.score(heads))


@both_roots
def test_arc_swapping_ends_where_no_single_change_helps(single_root):
    n_improved = 0
    for seed in range(40):
        problem = Problem(7, AUTOMATON_KINDS, seed)
        heads = (
            ArcSwapping(problem.factors, ChuLiuEdmonds()).best_tree(problem.factors, single_root=single_root).tolist()
        )
        start = HigherOrderEisner().best_tree(problem.factors, single_root=single_root).tolist()
        assert is_tree(heads, single_root=single_root)
        n_improved += problem.score(heads) > problem.score(start) + 1e-3
        for word, head in itertools.product(range(7), range(8)):
            other = [*heads[:word], head, *heads[word + 1 :]]
            assert not is_tree(other, single_root=single_root) or problem.score(other) < problem.score(heads) + 1e-3
    assert n_improved > 10


@both_roots
@pytest.mark.parametrize("kinds", COMBINATIONS, ids=str)
def test_dual_decomposition_is_exact_whenever_it_says_so(kinds, single_root):
    n_proved = 0
    for seed in range(25):
        problem = Problem(seed % 5 + 1, kinds, seed, forbidden=0.2, spread=0.3)
        decoder = DualDecomposition(problem.factors, 300)
        heads = tuple(decoder.best_tree(problem.factors, single_root=single_root).tolist())
        trees = all_trees(len(heads), single_root=single_root)
        assert heads in trees
        assert not decoder.n_proved or problem.score(heads) == close(max(map(problem.score, trees)))
        n_proved += decoder.n_proved
    assert n_proved >= 15
