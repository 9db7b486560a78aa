"""The decoders for parts that no dynamic program can hold, and unique labels."""

import re
from dataclasses import replace

import numpy as np
import pytest
from higher_order import Problem
from models import DEV, TEST, TRAIN, Messages, las, syntax, train, trained, with_columns, word_salad
from trees import all_trees, heads_of, is_tree, sentences

import arcwise
from arcwise._core.decode.factors import Kind
from arcwise.decoders import k_best
from arcwise.errors import UsageError
from arcwise.mst.ilp import solve
from arcwise.mst.search import Search
from arcwise.pipeline import Request

EVERY_KIND = list(Kind)[1:]
LISTED = EVERY_KIND[:-1]  # all but sequences
both_roots = pytest.mark.parametrize("single_root", [True, False])


def decode(problem, name, single_root=True, iterations=1, **options):
    decoder, marginals = Search(name, iterations, single_root, **options).decoder_for(problem.factors)
    heads = decoder.best_tree(problem.factors, single_root=single_root).tolist()
    assert is_tree(heads, single_root=single_root)
    return heads, decoder, marginals


def exact_marginals(problem, n, single_root):
    """For each arc, by dependent and then by head."""
    trees = np.array(all_trees(n, single_root=single_root))
    weights = np.exp([problem.score(tree) for tree in trees.tolist()])
    pairs = [(head, dep) for dep in range(1, n + 1) for head in range(n + 1) if head != dep]
    return np.array([weights[trees[:, dep - 1] == head].sum() for head, dep in pairs]) / weights.sum()


@both_roots
@pytest.mark.parametrize("kinds", [*([kind] for kind in LISTED), LISTED], ids=str)
def test_ilp_matches_brute_force(kinds, single_root):
    for seed in range(8):
        n = seed % 4 + 1
        problem = Problem(n, kinds, seed, forbidden=seed // 4 * 0.3, spread=1)
        best = max(all_trees(n, single_root=single_root), key=problem.score)
        heads, is_proved = solve(problem.factors, single_root, time_limit=60)
        assert is_proved
        assert problem.score(heads) == pytest.approx(problem.score(best), abs=2e-3)


def test_ilp_out_of_time_still_gives_a_tree():
    _, decoder, _ = decode(Problem(9, LISTED, 0), "ilp", time_limit=1e-6)
    assert decoder.n_proved == 0


def test_ilp_leaves_too_large_a_sentence_to_swap(monkeypatch):
    solved = []
    monkeypatch.setattr("arcwise.mst.ilp.solve", lambda factors, *_, **__: solved.append(factors.n_words) or (None, 0))
    for n in (10, 50):  # the pairs of arcs that cross grow as n⁴
        problem = Problem(n, [Kind.CROSSINGS], 0)
        assert decode(problem, "ilp")[0] == decode(problem, "swap")[0]
    assert solved == [10]


@pytest.mark.parametrize(("name", "iterations", "least"), [("gibbs", 200, 8), ("belief", 10, 7), ("rerank", 200, 11)])
def test_approximate_decoders_mostly_reach_the_optimum(name, iterations, least):
    n_optimal = 0
    for seed in range(12):
        problem = Problem(5, LISTED, seed, forbidden=0.3, spread=0.2)
        score = problem.score(decode(problem, name, iterations=iterations, temperature=0.7)[0])
        best = problem.score(decode(problem, "ilp")[0])
        assert score < best + 2e-3
        n_optimal += score > best - 2e-3
    assert n_optimal >= least


def test_reranking_takes_the_best_of_its_list():
    problem = Problem(6, EVERY_KIND, 0)
    assert decode(problem, "rerank", iterations=9)[0] == max(k_best(problem.arcs, 9)[0].tolist(), key=problem.score)


@both_roots
def test_sampling_converges_to_the_exact_marginals(single_root):
    problem = Problem(4, [Kind.SIBLINGS, *LISTED[4:]], 1, spread=0.3)
    marginals = decode(problem, "gibbs-marginals", single_root, 60_000, temperature=1)[2]
    assert marginals.last() == pytest.approx(exact_marginals(problem, 4, single_root), abs=0.02)


@pytest.mark.parametrize("kind", LISTED, ids=str)
def test_beliefs_are_nearer_the_exact_marginals_than_arc_scores_alone(kind):
    error = blind_error = 0
    for seed in range(6):
        problem = Problem(4, [kind], seed, spread=0.3)
        exact = exact_marginals(problem, 4, True)
        error += np.abs(decode(problem, "belief", True, 30, temperature=1)[2].last() - exact).mean()
        blind_error += np.abs(exact_marginals(Problem(4, [], seed), 4, True) - exact).mean()
    assert error < 0.7 * blind_error


@pytest.mark.parametrize("decoder", ["gibbs-marginals", "belief", "ilp"])
def test_each_decoder_parses_with_confidence(decoder, tmp_path):
    messages = Messages()
    model = train(f"mst global_parts=true decoder={decoder} epochs=6 calibrate=false pruner.most_heads=4")
    model.parse_files(TEST, tmp_path / "out", confidence=True, progress=messages)
    parsed = (tmp_path / "out").read_text()
    assert las(TEST.read_text(), parsed) > 65
    assert all(is_tree(heads_of(rows), single_root=True) and "HeadProb" in rows[0][9] for rows in sentences(parsed))
    assert any("proved 15 of 15" in note for note in messages.notes) == (decoder == "ilp")


def test_reranking_reports_its_oracle():
    messages = Messages()
    train("mst decoder=rerank epochs=4", dev=DEV, progress=messages)
    base, oracle = re.search(r"([\d.]+) for the base model, ([\d.]+) for", " ".join(messages.notes)).groups()
    assert float(oracle) > float(base)


def test_a_model_chooses_among_other_parsers_trees(run, tmp_path):
    own = trained("mst:fast").parse(TEST.read_text())
    trained("mst:fast").save(tmp_path / "model")
    (tmp_path / "own").write_text(own)
    (tmp_path / "chain").write_text(with_columns(own, lambda row: [*row[:6], str(int(row[0]) - 1), "x", *row[8:]]))
    (tmp_path / "cycle").write_text(with_columns(own, lambda row: [*row[:6], "1", *row[7:]]))
    result = run("rerank", *(tmp_path / name for name in ("cycle", "own", "chain")), "-m", tmp_path / "model")
    assert syntax(result.stdout) == syntax(own)


def n_repeats(parsed, labels):
    arcs = [[tuple(cells) for cells in rows if cells[1] in labels] for rows in syntax(parsed)]
    return sum(len(rows) - len(set(rows)) for rows in arcs)


@pytest.mark.parametrize("spec", ["mst:fast", "malt", "malt system=arc-eager", "malt:fast beam=4"])
def test_unique_labels_never_repeat_under_a_head(spec):
    salad = word_salad([30] * 60)
    assert n_repeats(train(f"{spec} unique_labels=[]").parse(salad), {"nsubj", "obj"}) > 0
    assert n_repeats(train(f"{spec} unique_labels=[nsubj,obj]").parse(salad), {"nsubj", "obj"}) == 0
    found = trained(spec)
    assert "nsubj" in found.stages[-1].labels.unique[:-1]
    assert "punct" not in found.stages[-1].labels.unique
    assert las(TRAIN.read_text(), found.parse(TRAIN.read_text())) > 90


def test_a_unique_label_goes_to_the_surest_sibling():
    doc, parser = arcwise.Doc.from_conllu(word_salad([30] * 200)), train("mst:fast unique_labels=[nsubj]").stages[-1]
    words, nsubj = parser.layout.extract(doc), parser.labels.names.index("nsubj")
    free, _, odds = replace(parser, labels=replace(parser.labels, unique=[])).parse_with_odds(
        words, Request(confidence=True)
    )
    labels, families = parser.parse(words).labels, np.repeat(words.starts[:-1], 30) + free.heads
    groups = [np.flatnonzero((families == family) & (free.labels == nsubj)) for family in np.unique(families)]
    surest = [group[odds[group].argmax()] for group in groups if len(group) > 1 and odds[group].argmax() > 0]
    assert len(surest) > 5 and np.mean(labels[surest] == nsubj) > 0.9


def test_a_given_label_counts_toward_uniqueness():
    def give_last(row):
        return [*row[:6], *(["3", "nsubj"] if row[0] == "5" else ["_", "_"]), *row[8:]]

    text = with_columns((TRAIN.parent.parent / "tests/inputs/clean.conllu").read_text(), give_last)
    parsed = train("mst:fast unique_labels=[nsubj]").parse(text, keep_arcs=True)
    assert n_repeats(parsed, {"nsubj"}) == 0
    assert all(rows[4] == ["3", "nsubj"] for rows in syntax(parsed))


def test_an_unknown_unique_label_is_refused():
    with pytest.raises(UsageError, match="did you mean 'nsubj'"):
        train("mst:fast unique_labels=[nsbj]")
