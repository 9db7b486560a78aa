"""`evaluate --by`."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcwise._core.trees.shapes import UNROOTED, Forest


def write(path, *sentences, forms=None, labels=None):
    """Each sentence is a list of heads."""
    path.write_text(
        "".join(
            "".join(
                f"{i + 1}\t{forms[i] if forms else 'w'}\t_\tX\t_\t_\t{head}\t{labels[i] if labels else 'dep'}\t_\t_\n"
                for i, head in enumerate(heads)
            )
            + "\n"
            for heads in sentences
        ),
        "utf-8",
    )
    return path


def ancestors(heads, word):
    """The word and those above it, or nothing if they do not lead to the root."""
    path = []
    while word >= 0 and word not in path:
        path.append(word)
        word = heads[word]
    return path if word == -1 else []


def check_shapes(heads):
    paths = [ancestors(heads, word) for word in range(len(heads))]
    degrees = []
    for dep, head in enumerate(heads):
        between = range(min(head, dep) + 1, max(head, dep)) if head >= 0 else ()
        degree = sum(head not in paths[word] and heads[word] not in between for word in between if heads[word] != dep)
        degrees.append(min(degree, 3) if paths[dep] else UNROOTED)
    forest = Forest(np.array(heads, np.int32))
    assert forest.depths.tolist() == [len(path) or UNROOTED for path in paths]
    assert forest.degrees(3).tolist() == degrees


@given(st.integers(1, 9).flatmap(lambda n: st.lists(st.integers(-2, n - 1), min_size=n, max_size=n)))
def test_shapes_of_any_heads_follow_the_definitions(heads):
    check_shapes(heads)


@pytest.mark.parametrize("seed", range(10))
def test_long_arcs_skip_no_word_that_counts(seed):
    generator = np.random.default_rng(seed)
    heads = list(range(-1, 299))
    for word in generator.integers(1, 300, 6).tolist():
        heads[word] = int(generator.integers(word))
    check_shapes(heads)


def test_precision_goes_by_the_system_and_recall_by_gold(run, tmp_path):
    gold, system = write(tmp_path / "gold", [0, 1, 2, 3]), write(tmp_path / "system", [0, 1, 1, 3])
    by = json.loads(run("evaluate", gold, system, "--by", "all", "--json").stdout)["systems"][0]["by"]

    def scores(factor):
        return {row["bin"]: (row["precision"], row["recall"]) for row in by[factor]}

    assert scores("depth") == {"1": (100, 100), "2": (50, 100), "3": (100, 0), "4": (None, 100)}
    assert scores("dependency-length") == {"root": (100, 100), "1": (100, 66.67), "2": (0, None)}
    assert scores("siblings") == {"0": (100, 75), "1": (50, None)}
    assert scores("sentence-length") == {"1-10": (75, 75)}


@pytest.mark.parametrize("scheme", ["ud", "conllx"])
def test_bins_add_up_with_cycles_and_punctuation(run, tmp_path, scheme):
    gold = write(tmp_path / "gold", [0, 1, 2, 3, 1], forms="abc,e")
    system = write(tmp_path / "system", [0, 3, 2, 3, "_"], forms="abc,e")
    result = json.loads(run("evaluate", gold, system, "--by", "all", "--json", "--scheme", scheme).stdout)["systems"][0]
    assert result["by"]["depth"][-1]["bin"] == "none"
    for rows in result["by"].values():
        assert sum(row["gold_words"] for row in rows) == sum(row["system_words"] for row in rows) == result["words"]
        right = sum(row["gold_words"] * (row["LAS"] or 0) for row in rows)
        assert right / result["words"] == pytest.approx(result["LAS"], abs=0.01)


def test_labels_stay_text(run, tmp_path):
    gold = write(tmp_path / "gold", [0, 1, 1], labels=["=1+1", '"@x', "a\x1b[2J"])
    rows = csv.DictReader(run("evaluate", gold, gold, "--by", "label", "--tsv").stdout.splitlines(), delimiter="\t")
    assert {row["bin"] for row in rows if row["table"] == "label"} == {"'=1+1", '"@x', r"a\x1b[2J"}
    assert r"a\x1b[2J" in run("evaluate", gold, gold, "--by", "label").stdout


def test_unknown_factor_is_refused_before_reading(run):
    result = run("evaluate", "missing", "missing", "--by", "length")
    assert result.exit_code == 2
    assert "dependency-length" in result.stderr
