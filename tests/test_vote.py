"""Voting, through the command line; and its kernel against brute force."""

import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trees import all_trees, heads_of, is_projective, is_tree, sentences

from arcwise._core.compare.ballot import elect
from arcwise._core.decode.eisner import Eisner
from arcwise._core.decode.spanning import ChuLiuEdmonds
from arcwise.treebank import blocks


def conllu(heads, labels=None, misc=None, tags=None):
    labels = labels.split() if labels else ["top" if head == 0 else "arc" for head in heads]
    misc, tags = (column.split() if column else "_" * len(heads) for column in (misc, tags))
    rows = enumerate(zip(heads, labels, misc, tags, strict=True), 1)
    return "".join(f"{i}\tw\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t{m}\n" for i, (head, label, m, tag) in rows) + "\n"


def column(result, field):
    assert result.exit_code == 0, result.stderr
    return " ".join(row[field] for rows in sentences(result.stdout) for row in rows)


@pytest.fixture
def vote(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(texts, *options):
        for i, text in enumerate(texts):
            (tmp_path / f"m{i}").write_text(text)
        return run("vote", *(f"m{i}" for i in range(len(texts))), *options)

    return invoke


@settings(max_examples=300)
@given(st.integers(1, 5), st.integers(2, 4), st.booleans(), st.booleans(), st.booleans(), st.integers(0, 10**6))
def test_no_tree_has_more_votes(n, n_members, projective, labelled, single_root, seed):
    generator = np.random.default_rng(seed)
    heads, labels, weights = (
        generator.integers(*span, (n_members, n), np.int32) for span in ((-1, n + 1), (0, 2), (0, 4))
    )
    groups = [labels == 0, labels == 1] if labelled else [labels >= 0]
    votes = [np.max([(weights * (heads == head) * group).sum(0) for group in groups], 0) for head in range(n + 1)]
    decoder, starts = Eisner() if projective else ChuLiuEdmonds(), np.array([0, n], np.int32)
    rules = {"is_projective": projective, "is_labelled": labelled, "single_root": single_root}
    found = tuple(elect(starts, heads, labels, weights, decoder, **rules).heads.tolist())
    legal = all_trees(n, single_root=single_root, projective=projective)
    scores = {tree: sum(votes[head][word] for word, head in enumerate(tree)) for tree in legal}
    assert scores[found] == max(scores.values())


def test_only_the_syntax_of_the_first_file_changes(vote):
    first = "# text = w w\n1-2\tww" + "\t_" * 8 + "\n1\tw\tl\tN\tn\tA=B\t{}\t{}\tK=V\n2\tw\t_\t_\t_\t_\t{}\t_\t_\n\n"
    texts = [first.format("0\ttop", "0:top", "1\tarc"), conllu([2, 0]), conllu([2, 0])]
    assert vote(texts).stdout == first.format("2\tarc", "_", "0\ttop")
    assert vote(texts, "--keep-deps").stdout == first.format("2\tarc", "0:top", "0\ttop")


@pytest.mark.parametrize("method", ["chu-liu-edmonds", "eisner", "word"])
def test_ties_go_to_the_earlier_file(vote, method):
    a, b = conllu([2, 0, 2], "a top b"), conllu([3, 3, 0], "c d top")
    assert [vote(pair, "--method", method).stdout for pair in ([a, b], [b, a])] == [a, b]
    assert vote([a, b, b], "--method", method, "--weights", "0.3,0.1,0.2").stdout == a


def test_heads_first_and_labelled_votes(vote):
    texts = [conllu([0, 1, 1], "top a b"), conllu([0, 1, 2], "top a c"), conllu([0, 1, 2], "top a d")]
    assert vote(texts, "--votes", "heads-first").stdout == texts[1]
    assert vote(texts, "--votes", "labelled").stdout == texts[0]


def test_word_by_word_counts_what_is_not_a_tree(vote):
    texts = [conllu(heads) + conllu([0]) for heads in ([2, 3, 0], [2, 0, 1], [0, 3, 1])]
    result = vote(texts, "--method", "word", "--quiet")
    assert column(result, 6) == "2 3 1 0"
    assert "1 of 2 results are not trees" in result.stderr
    assert column(vote(texts), 6) == "2 3 0 0"


def test_roots_follow_the_members_in_each_sentence(vote):
    single = [conllu(heads) for heads in ([0, 1, 1, 1], [0, 1, 1, 1], [2, 0, 2, 2])]
    assert vote([text + conllu([0, 0]) for text in single]).stdout == single[0] + conllu([0, 0])
    assert vote([conllu([0, 0, 1]), conllu([0, 3, 1]), conllu([3, 0, 2])]).stdout.count("top") == 1
    assert vote([conllu([0, 0, 1])] * 2, "--single-root", "true").stdout == conllu([0, 1, 1])


def test_a_label_that_cannot_be_known_is_reported(vote):
    result = vote([conllu([2, 1])] * 2)
    assert sorted(column(result, 7).split()) == ["_", "arc"]
    assert "DEPREL is _ for 1 of 2 words" in result.stderr


@pytest.mark.parametrize("method", ["chu-liu-edmonds", "eisner"])
def test_any_heads_give_trees_whatever_the_blocks_and_threads(vote, monkeypatch, method):
    generator = random.Random(1)
    lengths = [*(generator.randint(1, 6) for _ in range(300)), 700]
    texts = [
        conllu([0, 1]) + "".join(conllu([generator.randint(0, n) for _ in range(n)]) for n in lengths) for _ in range(3)
    ]
    options = ["--method", method, "--single-root", "true"]
    whole = vote(texts, *options, "--threads", 1).stdout
    assert len(sentences(whole)) == len(lengths) + 1
    for rows in sentences(whole):
        assert is_tree(heads_of(rows), single_root=True)
        assert method != "eisner" or is_projective(heads_of(rows))
        assert all(row[7] == ("top" if row[6] == "0" else "arc") for row in rows)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    assert vote(texts, *options, "--threads", 3).stdout == whole


def test_head_prob_scales_a_vote(vote):
    texts = [conllu([0, 1], misc="A=B|HeadProb=0.4 HeadProb=0.4|LabelProb=1"), conllu([2, 0])]
    assert vote(texts).stdout == conllu([2, 0], misc="A=B _")
    assert column(vote(texts, "--ignore-head-prob"), 6) == "0 1"


def test_confidence_is_the_share_of_agreement(vote):
    texts = [conllu([0, 1, 1], "top a b"), conllu([0, 1, 1], "top c b"), conllu([0, 1, 2], "top a b")]
    shares = "HeadProb=1.000|LabelProb=1.000 HeadProb=1.000|LabelProb=0.750 HeadProb=0.750|LabelProb=1.000"
    assert column(vote(texts, "--confidence", "--weights", "2,1,1"), 9) == shares


def test_a_missing_head_is_no_vote(vote):
    result = vote([conllu(["_", "_"], "_ _"), conllu([2, 0])])
    assert result.stdout == conllu([2, 0])
    assert "m0 has no HEAD, and so no vote, for 2 of 2 words" in result.stderr


@pytest.mark.parametrize(("by", "heads"), [("overall", "0 1 2"), ("pos", "0 1 1"), ("label", "0 1 1")])
def test_learned_weights_trust_each_member_where_it_is_right(vote, tmp_path, by, heads):
    gold, a, b = (conllu(tree, "top a b", tags="V A B") for tree in ([0, 1, 1], [0, 1, 2], [0, 3, 1]))
    (tmp_path / "gold").write_text(gold * 9)
    assert vote([a * 9, b * 9], "--learn", "gold", "--by", by, "-o", "w.json").exit_code == 0
    assert [member["overall"] for member in json.loads((tmp_path / "w.json").read_text())["members"]] == [0.6667] * 2
    assert column(vote([a, b], "--weights", "w.json"), 6) == heads


def test_empty_and_skipped_input_passes_through(vote):
    for text in ("", "# alone\n", "1\tbroken\n\n" + conllu([0])):
        result = vote([text, text], "--skip-invalid", "--confidence")
        assert (result.exit_code, result.stdout.replace("HeadProb=1.000|LabelProb=1.000", "_")) == (0, text)


GOOD = conllu([0, 1])


@pytest.mark.parametrize(
    ("texts", "options", "status", "message"),
    [
        ([GOOD], "", 2, "at least two"),
        ([GOOD, GOOD * 2], "", 1, "m1, line 4: a sentence starts here"),
        ([GOOD, conllu([0, 7])], "", 1, "m1, line 2: HEAD 7"),
        ([conllu(["_"])] * 2, "", 1, "no file has a HEAD"),
        *(([GOOD, conllu([0, 1], misc=f"_ HeadProb={p}")], "", 1, "m1, line 2: HeadProb") for p in ("0,5", "80")),
        *(([GOOD] * 2, f"--weights {weights}", 2, "weight") for weights in ("1,2,3", "0,0", "1,-1", "1,nan", "1;2")),
        ([GOOD] * 2, "--weights m0", 1, "not a file of vote weights"),
        ([GOOD] * 2, "--by pos", 2, "--learn"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(vote, tmp_path, texts, options, status, message):
    result = vote(texts, *options.split(), "-o", "out")
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert not (tmp_path / "out").exists()


def test_other_parsers_outputs(run, treebanks, tmp_path):
    members = [treebanks.parent / "outputs" / f"wo_wtb.{name}.conllu.gz" for name in ("turboparser", "udpipe")]
    members += [treebanks.parent / "outputs" / f"wo_wtb.{name}.conllu.gz" for name in ("maltparser", "mstparser")]
    assert run("vote", *members, "-o", tmp_path / "voted").exit_code == 0
    assert all(is_tree(heads_of(rows)) for rows in sentences((tmp_path / "voted").read_text(encoding="utf-8")))
    result = run("evaluate", treebanks / "wo_wtb" / "test.conllu.gz", tmp_path / "voted", *members, "--json")
    voted, *others = (system["LAS"] for system in json.loads(result.stdout)["systems"])
    assert voted > max(others)
