"""Confidence, k-best lists and partial trees."""

import gzip
import itertools
import random
import re

import numpy as np
import pytest
from models import TEST, TRAIN, Messages, blanked, las, syntax, train, trained, with_columns, word_salad
from trees import heads_of, is_tree, sentences

from arcwise.errors import DataError

GRAPH_PARSERS = [
    "mst",
    "mst:fast",
    "mst:fast decoder=chu-liu-edmonds",
    "mst:accurate",
    "mst:classic",
    "mst decoder=dual iterations=20",
]
every_parser = pytest.mark.parametrize("spec", GRAPH_PARSERS)


def probabilities(text, name):
    return np.array([float(re.search(rf"{name}=([\d.]+)", row[9])[1]) for rows in sentences(text) for row in rows])


def with_syntax(text, cells):
    cells = iter(cells)
    return with_columns(text, lambda row: [*row[:6], *next(cells), "_", "_"])


@every_parser
def test_confidence_leaves_the_tree_alone_and_is_lower_for_errors(spec):
    text = TEST.read_text()
    parsed = trained(spec).parse(text, confidence=True)
    assert syntax(parsed) == syntax(trained(spec).parse(text))
    assert trained(spec).parse(parsed) == trained(spec).parse(text)  # no stale probability survives
    is_right = np.array([*itertools.chain(*syntax(parsed))]) == np.array([*itertools.chain(*syntax(text))])
    for column, name in enumerate(["HeadProb", "LabelProb"]):
        values = probabilities(parsed, name)
        assert ((values >= 0) & (values <= 1)).all()
        assert values[is_right[:, column]].mean() > values[~is_right[:, column]].mean() + 0.05


@every_parser
def test_k_best_trees_are_distinct_and_ranked(spec):
    lengths = [1, 2, 3, 8, 20, 250, 450]
    text = word_salad(lengths)
    parsed = trained(spec).parse(text, k_best=4, confidence=True)
    ranks = [int(rank) for rank in re.findall(r"# rank = (\d+)", parsed)]
    scores = [float(score) for score in re.findall(r"# score = (\S+)", parsed)]
    trees = [heads_of(rows) for rows in sentences(parsed)]
    assert ranks == [1, 1, 2, *[1, 2, 3, 4] * 5]
    assert all(is_tree(heads, single_root=True) for heads in trees)
    assert len(set(map(tuple, trees))) == len(trees)
    assert all(scores[i] <= scores[i - 1] for i, rank in enumerate(ranks) if rank > 1)
    if "fast" in spec:
        firsts = [cells for cells, rank in zip(syntax(parsed), ranks, strict=True) if rank == 1]
        assert firsts[:-1] == syntax(trained(spec).parse(text))[:-1]  # the longest is not decoded exactly


@every_parser
@pytest.mark.parametrize("options", [{}, {"k_best": 2, "confidence": True}], ids=str)
def test_given_arcs_are_kept_however_unlikely(spec, options):
    chance = random.Random(0)
    for n, share in [*itertools.product([1, 2, 5, 12, 40], [0.2, 0.7, 1]), (600, 0.5)]:
        order = chance.sample(range(1, n + 1), n)
        heads = {word: chance.choice(order[:place]) if place else 0 for place, word in enumerate(order)}
        given = [
            (str(heads[word]) if chance.random() < share else "_", "mine" if chance.random() < share / 2 else "_")
            for word in range(1, n + 1)
        ]
        for rows in sentences(trained(spec).parse(with_syntax(word_salad([n]), given), keep_arcs=True, **options)):
            assert is_tree(heads_of(rows), single_root=True)
            for row, cells in zip(rows, given, strict=True):
                assert all(cell in ("_", got) and got != "_" for cell, got in zip(cells, row[6:8], strict=True))


def test_a_label_alone_says_whether_its_word_is_the_root():
    given = [("_", "nsubj"), ("_", "obj"), ("_", "_"), ("_", "punct")]
    assert heads_of(sentences(trained("mst").parse(with_syntax(word_salad([4]), given), keep_arcs=True))[0])[2] == 0


@pytest.mark.parametrize(
    ("heads", "cause"), [("2 1 _", "words 1 and 2 form a cycle"), ("0 _ 0", "2 words are roots"), ("_ 7 _", "HEAD 7")]
)
def test_arcs_that_admit_no_tree_name_their_sentence(heads, cause):
    text = "# sent_id = odd\n" + with_syntax(word_salad([3]), [(head, "_") for head in heads.split()])
    with pytest.raises(DataError, match=f"sentence odd.*{cause}"):
        trained("mst").parse(text, keep_arcs=True)
    parsed = trained("mst").parse(text + word_salad([4]), keep_arcs=True, k_best=3, skip_invalid=True)
    assert parsed.startswith(text + "# rank = 1")


@pytest.mark.parametrize("option", [["--confidence"], ["--k-best", "2"], ["--keep-arcs"]])
def test_a_transition_parser_points_to_mst(run, option, tmp_path):
    trained("malt:fast").save(tmp_path / "model")
    result = run("parse", TEST, "-m", tmp_path / "model", *option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "arcwise mst train" in result.stderr


@pytest.mark.parametrize("spec", ["mst", "mst:fast"])
def test_training_on_partly_annotated_trees(spec, tmp_path):
    chance = random.Random(0)
    text = with_columns(
        TRAIN.read_text(),
        lambda row: [*row[:6], *(cell if chance.random() < 0.7 else "_" for cell in row[6:8]), *row[8:]],
    )
    (tmp_path / "partial.conllu").write_text(text)
    assert las(TRAIN.read_text(), train(spec, tmp_path / "partial.conllu").parse(blanked(text, 6, 7))) > 80


def test_dual_decomposition_reports_its_proofs(tmp_path):
    messages = Messages()
    trained(GRAPH_PARSERS[-1]).parse_files(TEST, tmp_path / "out", progress=messages)
    assert int(re.search(r"proved (\d+) of 15", messages.notes[-1])[1]) > 5


def test_confidence_is_calibrated_on_real_data(treebanks):
    text = gzip.decompress((treebanks / "wo_wtb" / "dev.conllu.gz").read_bytes()).decode()
    parsed = train("mst:fast", treebanks / "wo_wtb" / "train.conllu.gz").parse(text, confidence=True)
    is_right = np.array([*itertools.chain(*syntax(parsed))]) == np.array([*itertools.chain(*syntax(text))])
    for column, name in enumerate(["HeadProb", "LabelProb"]):
        values = probabilities(parsed, name)
        gaps = np.bincount(np.minimum(values * 10, 9).astype(int), values - is_right[:, column])
        assert np.abs(gaps).sum() / len(values) < 0.025
