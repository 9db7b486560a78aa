"""The scorers of dense vectors, seen through the kernels that use them and compared with NumPy."""

import numpy as np
import pytest
from models import TRAIN

from arcwise._core.graph.pruner import Pruner
from arcwise._core.scoring.dense import ArcScorer, SlotScorer, use_vector_path
from arcwise._core.scoring.labeller import Labeller
from arcwise._core.scoring.program import Program
from arcwise._core.scoring.weights import vector_paths
from arcwise._core.transition.greedy import GreedyRun
from arcwise._core.transition.oracles import ArcHybridOracle
from arcwise._core.transition.transitions import ArcHybrid
from arcwise.features.layout import Layout
from arcwise.features.lexicon import Lexicon
from arcwise.pipeline.doc import Doc
from arcwise.treebank import read_trees

HEAD, DEP, S0, B0 = range(4)
NO_PROGRAM = Program([], [])
TREES = read_trees([TRAIN])
WORDS = Layout(Lexicon.collect(Doc(TREES.batch))).extract(Doc(TREES.batch))
SENTENCES = np.arange(WORDS.n_sentences, dtype=np.int32)
LENGTHS = np.diff(WORDS.starts)
TOKENS = WORDS.word_tokens()
ROOTS = np.repeat(TOKENS[WORDS.starts[:-1]] - 1, LENGTHS)


@pytest.fixture(params=vector_paths())
def path(request):
    use_vector_path(request.param)
    yield
    use_vector_path(vector_paths()[-1])


def floats(seed, *shape):
    return np.random.RandomState(seed).standard_normal(shape).astype(np.float32)


def vectors(seed, width):
    return floats(seed, len(WORDS.table), width + 5)[:, 2:-3]


def labeller(scorer):
    names = [str(number) for number in range(scorer.n_outputs)]
    return Labeller(scorer, names, [True] * len(names), [True] * len(names))


def label(scorer):
    odds = np.zeros(WORDS.n_words, np.float32)
    return labeller(scorer).label_trees(WORDS, TREES.heads, SENTENCES, odds=odds), odds


def label_network(width, n_labels):
    head, dep, left, right = vectors(1, width), vectors(2, width), vectors(3, 7), vectors(4, 7)
    table, weights, bias = floats(5, 3, width), floats(6, width + 7, n_labels) / 20, floats(7, n_labels)
    extras = {"products": [((HEAD, left), (DEP, right))], "embeddings": [(DEP, table)], "is_wide": True}
    scorer = SlotScorer(WORDS, NO_PROGRAM, [(HEAD, head), (DEP, dep)], weights, bias, **extras)
    heads = ROOTS + TREES.heads
    summed = head[heads] + dep[TOKENS] + table[(TOKENS - ROOTS) % 3]
    return scorer, np.hstack([summed.clip(0), left[heads] * right[TOKENS]]) @ weights + bias


@pytest.mark.parametrize(("width", "n_labels"), [(1, 2), (16, 16), (37, 50), (128, 130)])
@pytest.mark.usefixtures("path")
def test_slots_score_as_the_formula_says(width, n_labels):
    scorer, scores = label_network(width, n_labels)
    labels, odds = label(scorer)
    assert (labels == scores.argmax(1)).all()
    ranked = np.sort(scores.astype(float))
    assert odds == pytest.approx(ranked[:, -1] - np.logaddexp.reduce(ranked[:, :-1], axis=1), abs=1e-4)


def test_every_instruction_set_gives_the_same_bits():
    results = set()
    for name in vector_paths():
        use_vector_path(name)
        results.add(label(label_network(37, 50)[0])[1].tobytes())
    assert len(results) == 1


@pytest.mark.parametrize("width", [1, 16, 77])
@pytest.mark.usefixtures("path")
def test_arcs_score_as_the_formula_says(width):
    heads, deps, by_distance = vectors(1, width), vectors(2, width), floats(3, 7)
    best = []
    for token, root, length in zip(TOKENS, ROOTS, np.repeat(LENGTHS, LENGTHS), strict=True):
        distances = np.arange(root, root + length + 1) - token
        scores = heads[token + distances] @ deps[token] + by_distance[3 + np.r_[0, distances[1:].clip(-3, 3)]]
        best.append(np.where(distances, scores, -np.inf).argmax())
    pruner = Pruner(ArcScorer(WORDS, heads, deps, by_distance), WORDS, 1, 0)
    assert pruner.measure(np.array(best, np.int32))[0] == 1
    assert pruner.measure(TREES.heads)[0] < 0.6


def trace(weights, exploration):
    system = ArcHybrid(swap=True)
    scorer = SlotScorer(WORDS, NO_PROGRAM, [(S0, vectors(1, 8)), (B0, vectors(2, 8))], weights, floats(4, 4))
    run = GreedyRun(system, scorer, labeller(label_network(4, 2)[0]), WORDS, single_root=True)
    return run.trace(
        ArcHybridOracle(), TREES.heads, TREES.labels, [S0, B0], [DEP], is_static=False, exploration=exploration, seed=1
    )


def test_a_trace_holds_the_states_and_their_best_moves():
    roots, legal, best, s0, b0 = trace(floats(3, 8, 4), 0)[0].T
    assert set(roots) <= set(ROOTS)
    assert ((best > 0) & (best & ~legal == 0) & (best != legal)).all()
    is_left_arc = best == 1 << 1
    assert is_left_arc.sum() > WORDS.n_words / 4
    assert (TREES.heads[TOKENS.searchsorted((roots + s0)[is_left_arc])] == b0[is_left_arc]).all()


@pytest.mark.parametrize(("exploration", "least", "most"), [(0, 1, 1), (1, 0.01, 0.6)])
def test_a_trace_holds_the_correct_arcs_and_exploration_loses_some(exploration, least, most):
    roots, labels, heads, deps = trace(floats(3, 8, 4), exploration)[1].T
    words = TOKENS.searchsorted(roots + deps)
    assert (TREES.heads[words] == heads).all()
    assert (TREES.labels[words] == labels).all()
    assert least <= len(set(words)) / WORDS.n_words <= most


def test_scores_that_are_not_numbers_still_give_labels():
    scorer = SlotScorer(WORDS, NO_PROGRAM, [(DEP, vectors(1, 4))], floats(2, 4, 9) * np.nan, floats(3, 9))
    labels, odds = label(scorer)
    assert np.isfinite(odds).all()
    assert not labels.any()


@pytest.mark.parametrize(
    "change",
    [
        {"slots": [(DEP, vectors(1, 8)[:-1])]},
        {"slots": [(DEP, vectors(1, 8)), (HEAD, vectors(1, 7))]},
        {"slots": [(DEP, vectors(1, 16)[:, ::2])]},
        {"slots": [(DEP, vectors(1, 8).astype(float))]},
        {"slots": [(6, vectors(1, 8))]},
        {"slots": [(-1, vectors(1, 8))]},
        {"slots": []},
        {"weights": floats(1, 7, 3)},
        {"bias": floats(1, 4)},
        {"embeddings": [(DEP, floats(1, 0, 8))]},
        {"embeddings": [(DEP, floats(1, 2, 9))]},
        {"products": [((HEAD, vectors(1, 2)), (DEP, vectors(1, 3)))], "weights": floats(1, 10, 3)},
    ],
)
def test_slots_of_the_wrong_shape_are_refused(change):
    right = {"slots": [(DEP, vectors(1, 8))], "weights": floats(2, 8, 3), "bias": floats(3, 3)}
    SlotScorer(WORDS, NO_PROGRAM, **right)
    with pytest.raises(ValueError, match=r"network|slot|dtype"):
        SlotScorer(WORDS, NO_PROGRAM, **right | change)


@pytest.mark.parametrize(("deps", "n_distances"), [(vectors(1, 7), 3), (vectors(1, 8)[1:], 3), (vectors(1, 8), 0)])
def test_arc_vectors_of_the_wrong_shape_are_refused(deps, n_distances):
    with pytest.raises(ValueError, match="network"):
        ArcScorer(WORDS, vectors(2, 8), deps, floats(3, n_distances))
