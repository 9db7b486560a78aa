import math

import numpy as np
import pytest
from trees import all_trees, is_projective, is_tree

from arcwise._core.decode.arcs import Arcs
from arcwise._core.decode.eisner import Eisner
from arcwise.decoders import chu_liu_edmonds, eisner, k_best, marginals


def score_of(scores, heads):
    return scores[list(heads), np.arange(1, len(scores))].sum()


@pytest.mark.parametrize("n", range(1, 6))
def test_the_enumerator_finds_the_known_numbers_of_trees(n):
    assert len(all_trees(n)) == (n + 1) ** (n - 1)
    assert len(all_trees(n, single_root=True)) == n ** (n - 1)
    assert len(all_trees(n, projective=True)) == math.comb(3 * n, n) // (2 * n + 1)


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("decode", [chu_liu_edmonds, eisner])
@pytest.mark.parametrize("forbidden", [0, 0.5])
def test_decoders_match_brute_force(decode, single_root, forbidden):
    random = np.random.RandomState(0)
    for trial in range(400):
        n = trial % 5 + 1
        scores = random.randint(-9, 9, (n + 1, n + 1)).astype(float)
        scores[0] += random.randint(12)  # tempts the decoder with several roots
        scores[random.rand(n + 1, n + 1) < forbidden] = -np.inf
        trees = all_trees(n, single_root=single_root, projective=decode is eisner)
        best = scores[np.array(trees), np.arange(1, n + 1)].sum(1).max()
        if best == -np.inf:
            with pytest.raises(ValueError, match="no tree"):
                decode(scores, single_root=single_root)
        else:
            heads = decode(scores, single_root=single_root)
            assert tuple(heads) in trees
            assert score_of(scores, heads) == best


def test_the_best_single_root_need_not_be_a_root_of_the_best_tree():
    random = np.random.RandomState(1)
    for _ in range(30):
        scores = random.randint(100, size=(31, 31)).astype(float)
        scores[0] += 15
        by_root = []
        for root in range(1, 31):
            forced = scores.copy()
            forced[0, np.arange(31) != root] = -np.inf
            by_root.append(score_of(scores, chu_liu_edmonds(forced, single_root=False)))
        assert score_of(scores, chu_liu_edmonds(scores)) == max(by_root)


@pytest.mark.parametrize("single_root", [True, False])
def test_decoding_in_pieces_gives_a_projective_tree(single_root):
    arcs = Arcs.from_matrix(np.random.RandomState(2).rand(41, 41).astype(np.float32))
    heads = Eisner(7).best_tree(arcs, single_root=single_root)
    assert is_tree(heads, single_root=single_root)
    assert is_projective(heads)


@pytest.mark.parametrize("scores", [np.zeros((2, 3)), np.zeros(4), np.zeros((0, 0)), np.full((3, 3), np.nan)])
def test_bad_scores_are_refused(scores):
    with pytest.raises(ValueError, match="scores must"):
        chu_liu_edmonds(scores)


def random_problems(projective, single_root, spread):
    """Scores that hold a tree, all trees, and their scores."""
    random = np.random.RandomState(3)
    for trial in range(150):
        n = trial % 5 + 1
        scores = (random.randn(n + 1, n + 1) * spread).astype(np.float32).astype(float)
        scores[random.rand(n + 1, n + 1) < trial % 2 * 0.3] = -np.inf
        trees = np.array(all_trees(n, single_root=single_root, projective=projective))
        totals = scores[trees, np.arange(1, n + 1)].sum(1)
        if totals.max() > -np.inf:
            yield scores, trees, totals


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("projective", [True, False])
def test_k_best_matches_brute_force(projective, single_root):
    for scores, trees, totals in random_problems(projective, single_root, 1):
        found, found_scores = k_best(scores, 30, projective=projective, single_root=single_root)
        expected = np.argsort(-totals)[: min(30, np.isfinite(totals).sum())]
        assert found.tolist() == trees[expected].tolist()
        assert found_scores == pytest.approx(totals[expected])


@pytest.mark.parametrize("single_root", [True, False])
def test_long_projective_lists_match_brute_force(single_root):
    """A chain of forced arcs before the first word fills the sentence up, and leaves the choices of a short problem."""
    n_added = 90
    for scores, trees, totals in random_problems(True, single_root, 1):
        places = np.array([0, *range(n_added + 1, n_added + len(scores))])
        padded = np.full((n_added + len(scores),) * 2, -np.inf)
        padded[np.ix_(places, places)] = scores
        padded[np.arange(2, n_added + 2), np.arange(1, n_added + 1)] = 0
        found, found_scores = k_best(padded, 30, projective=True, single_root=single_root)
        expected = np.argsort(-totals)[: min(30, np.isfinite(totals).sum())]
        assert found[:, n_added:].tolist() == places[trees[expected]].tolist()
        assert found_scores == pytest.approx(totals[expected])


@pytest.mark.parametrize("single_root", [True, False])
def test_both_ways_to_list_projective_trees_agree(single_root):
    """80 words are partitioned. One more, which can only hang from its neighbour, sends them to the chart."""
    scores = np.full((82, 82), -np.inf)
    scores[:81, :81], scores[80, 81] = np.random.RandomState(4).randn(81, 81), 0
    short, long = (k_best(part, 20, projective=True, single_root=single_root) for part in (scores[:81, :81], scores))
    assert long[0][:, :80].tolist() == short[0].tolist()


@pytest.mark.parametrize("spread", [1, 30])
@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("projective", [True, False])
def test_marginals_match_brute_force(projective, single_root, spread):
    for scores, trees, totals in random_problems(projective, single_root, spread):
        weights = np.exp(totals - totals.max())
        expected = np.zeros_like(scores)
        np.add.at(expected, (trees, np.arange(1, len(scores))), (weights / weights.sum())[:, None])
        assert marginals(scores, projective=projective, single_root=single_root) == pytest.approx(expected, abs=1e-9)
