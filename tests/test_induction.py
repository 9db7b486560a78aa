from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from trees import all_trees, is_tree

import arcwise
from arcwise._core.decode.valence import best_trees, expect
from arcwise.induction import binary_trees, ccm, dmv
from arcwise.induction.sequences import TagSet, training_sequences
from arcwise.progress import SILENT
from arcwise.system.config import resolve
from arcwise.treebank import read_text, read_treebank

SAMPLE = Path(__file__).parents[1] / "data/sample-train.conllu"


def tagged(tags):
    return "".join(f"{i}\tw\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for i, tag in enumerate(tags, 1)) + "\n"


def decisions(tags, heads):
    counts = np.zeros(3), np.zeros((3, 2, 2)), np.zeros((3, 2, 2, 3))
    counts[0][tags[heads.index(0)]] += 1
    for head, tag in enumerate(tags):
        for side, outward in enumerate([range(head - 1, -1, -1), range(head + 1, len(tags))]):
            deps = [dep for dep in outward if heads[dep] == head + 1]
            counts[1][tag, side, min(len(deps), 1)] += 1
            for rank, dep in enumerate(deps):
                counts[2][tag, side, min(rank, 1), tags[dep]] += 1
    return counts


@pytest.mark.parametrize("n", range(1, 6))
def test_dmv_chart_agrees_with_brute_force(n):
    random = np.random.default_rng(n)
    tags, starts, distance = random.integers(3, size=n, dtype=np.int32), np.array([0, n], np.int32), random.random(n)
    scores = tuple(random.normal(size=shape) for shape in [3, (3, 2, 2), (3, 2, 2, 3)])
    trees = all_trees(n, single_root=True, projective=True)
    counts = [decisions(tags, heads) for heads in trees]
    logs = np.array([sum(map(np.vdot, own, scores, strict=True)) for own in counts])
    logs += [sum(distance[abs(head - dep)] for dep, head in enumerate(heads, 1) if head) for heads in trees]
    total, expected = expect(tags, starts, scores, distance)
    assert total == pytest.approx(np.logaddexp.reduce(logs))
    for found, tables in zip(expected, zip(*counts, strict=True), strict=True):
        assert np.allclose(found, np.average(tables, axis=0, weights=np.exp(logs)))
    assert logs[trees.index(tuple(best_trees(tags, starts, scores, distance) + 1))] == pytest.approx(logs.max())


def bracketings(start, stop):
    """Each one's spans, and its probability under random splitting."""
    if stop - start == 1:
        return [({(start, stop)}, 1)]
    return [
        ({(start, stop)} | left | right, p * q / (stop - start - 1))
        for split in range(start + 1, stop)
        for left, p in bracketings(start, split)
        for right, q in bracketings(split, stop)
    ]


@pytest.mark.parametrize("n", range(1, 7))
def test_ccm_chart_agrees_with_brute_force(n):
    spans = [(start, start + width) for width in range(n + 1) for start in range(n + 1 - width)]
    trees, chances = zip(*bracketings(0, n), strict=True)
    has_span = np.array([[span in tree for span in spans] for tree in trees], float)
    scores = np.random.default_rng(n).normal(size=(len(spans), 2))
    weights = np.exp(has_span @ scores)
    totals, expected = binary_trees.expect_spans(scores, n)
    assert np.allclose(totals, np.log(weights.sum(axis=0)))
    assert np.allclose(expected, has_span.T @ weights / weights.sum(axis=0))
    assert np.allclose(binary_trees.random_split_chances(n), chances @ has_span)
    best = trees[weights[:, 0].argmax()]
    for width, splits in binary_trees.best_splits(scores, n).items():
        for start, left in enumerate(splits[:, 0].tolist()):
            assert (start, start + width) not in best or {(start, start + left), (start + left, start + width)} <= best


@pytest.mark.parametrize(("preset", "extended"), [("classic", False), ("default", False), ("default", True)])
def test_em_never_lowers_its_objective(preset, extended):
    batch = read_treebank(SAMPLE)
    tag_set = TagSet.collect(batch, "upos")
    sequences = training_sequences(batch, tag_set, 10, SILENT)
    settings = resolve("dmv", dmv.Settings, preset, {"extended_valence": extended})
    em = dmv.Em(tag_set, sequences, settings)
    for steps in (
        iter(lambda: (em.step(em.distance), None), None),
        ccm.em_steps(sequences, ccm.resolve_settings(preset)),
    ):
        gains = np.diff([objective for objective, _ in islice(steps, 25)])
        assert gains.min() > -1e-7
        assert gains.sum() > 0


@pytest.fixture(scope="module")
def model(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("dmv") / "model"
    assert run("induce", "dmv", SAMPLE, "-m", path).exit_code == 0
    return path


def test_training_ignores_the_trees(run, model, tmp_path):
    rows = [line.split("\t") for line in SAMPLE.read_text("utf-8").split("\n")]
    bare = "\n".join("\t".join([*row[:6], "_", "_", *row[8:]] if len(row) == 10 else row) for row in rows)
    assert run("induce", "dmv", "-", "-m", tmp_path / "bare", input=bare).exit_code == 0
    assert arcwise.load(tmp_path / "bare").digest() == arcwise.load(model).digest()


def test_every_sentence_gets_a_tree(model):
    sentences = [["PUNCT"] * 2, ["DET", "ADP"], ["PUNCT", "NOUN", "NEW"], ["NOUN", "VERB", "PUNCT"] * 400, ["PUNCT"]]
    batch = read_text(arcwise.load(model).parse("".join(map(tagged, sentences))))
    for sentence in range(len(sentences)):
        rows = batch.fields(sentence)
        assert is_tree([int(row[6]) for row in rows], single_root=True)
        assert all(row[7] == ("root" if row[6] == "0" else "punct" if row[3] == "PUNCT" else "dep") for row in rows)


def test_refusals_name_their_cause(run, model, tmp_path):
    assert "need a graph parser" in run("parse", SAMPLE, "-m", model, "--confidence").stderr
    for text, cause in [("", "no sentences"), (tagged("__"), "needs tags"), (tagged("N" * 11), "raise max_length")]:
        result = run("induce", "dmv", "-", "-m", tmp_path / "model", input=text)
        assert result.exit_code == 1
        assert cause in result.stderr


def test_ccm_brackets_every_word_but_punctuation(run):
    text = tagged(["NOUN", "PUNCT", "VERB"]) + tagged(["PUNCT"]) + tagged(["NOUN"] * 90)
    lines = run("induce", "ccm", SAMPLE, "--apply", "-", input=text).stdout.splitlines()
    short, empty, long = (line.removeprefix("# brackets = ") for line in lines if line.startswith("#"))
    assert (short, empty, long.count("(")) == ("(1 3)", "()", 89)
