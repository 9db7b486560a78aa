from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcwise.errors import DataError
from arcwise.progress import Progress
from arcwise.treebank import ReadOptions, read_trees

INPUTS = Path(__file__).parent / "inputs"
SKIP = ReadOptions(skip_invalid=True)


class Warnings(Progress):
    def __init__(self):
        self.messages = []

    def warn(self, message):
        self.messages.append(message)


def sentence(heads, label="dep"):
    return "".join(f"{number}\tw\t_\tX\t_\t_\t{head}\t{label}\n" for number, head in enumerate(heads, 1)) + "\n"


def test_select_keeps_heads_and_label_codes():
    trees = read_trees([INPUTS / "clean.conllu"])
    assert trees.label_names == ["case", "det", "nmod", "nsubj", "obj", "obl", "obl:unmarked", "punct", "root"]
    chosen = trees.select([2, 0])
    assert chosen.heads.tolist() == [2, 3, 0, 3, 6, 2, 3, 2, 3, 0, 5, 3, 3]
    assert chosen.labels.tolist() == [1, 3, 8, 6, 0, 2, 7, 1, 3, 8, 1, 4, 7]
    assert trees.select([]).heads.size == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("train-cycle.conllu", "sentence s2, line 16: words 5 and 6 form a cycle"),
        ("train-head-out-of-range.conllu", "sentence s2, line 14: HEAD 12 in a sentence of 8 words"),
        ("id-gap.conllu", "sentence s2, line 14: ID 9"),
    ],
)
def test_bad_trees_are_refused_or_skipped(name, message):
    with pytest.raises(DataError, match=message):
        read_trees([INPUTS / "refuse" / name])
    warnings = Warnings()
    assert read_trees([INPUTS / "refuse" / name], SKIP, warnings).batch.starts.tolist() == [0, 6, 13]
    assert len(warnings.messages) == 1 and message in warnings.messages[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("keep/empty.conllu", "no sentences"),
        ("same/dummy-heads.conll", "no arcs between words"),
        ("same/unparsed.conllu", "line 3: word 1 has no HEAD"),
    ],
)
def test_data_without_trees_is_refused(name, message):
    with pytest.raises(DataError, match=message):
        read_trees([INPUTS / name])


def test_partial_trees(tmp_path):
    path = tmp_path / "partial.conll"
    path.write_text(sentence([2, 0], "_") + sentence(["_", 1]))
    with pytest.raises(DataError, match="line 1: word 1 has no DEPREL"):
        read_trees([path])
    trees = read_trees([path], partial=True)
    assert (trees.heads.tolist(), trees.labels.tolist()) == ([2, 0, -1, 1], [-1, -1, 0, 0])


def is_tree(heads):
    ancestors = heads
    for _ in heads:
        ancestors = [word and heads[word - 1] for word in ancestors]
    return not any(ancestors)


@given(st.lists(st.integers(1, 9).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n))))
def test_exactly_the_trees_are_kept(tmp_path_factory, sentences):
    sentences = [list(range(9)), *sentences]
    path = tmp_path_factory.getbasetemp() / "random-heads.conll"
    path.write_text("".join(map(sentence, sentences)))
    assert read_trees([path], SKIP).heads.tolist() == [head for heads in sentences if is_tree(heads) for head in heads]
