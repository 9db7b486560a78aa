import re

import numpy as np
import pytest
from models import DEV, TEST, TRAIN

import arcwise
from arcwise.adaptation.labelling import Labeller, draw_sample, length_weights
from arcwise.treebank import Field, read_treebank

QUICK = ("--set", "epochs=2")


def rewritten(path, target, **cells):
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    for row in rows:
        for name, value in cells.items():
            if row[0].isdigit():
                row[Field[name]] = value
    target.write_text("".join("\t".join(row) + "\n" for row in rows))
    return target


def sentence(*arcs, misc="_"):
    rows = (f"{i}\tw{i}\t_\tX\t_\t_\t{head}\t{label}\t_\t{misc}\n" for i, (head, label) in enumerate(arcs, 1))
    return "".join(rows) + "\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, parser, tagger in (("malt", "malt", False), ("mst", "mst", False), ("tagging", "malt", True)):
        arcwise.train(parser, TRAIN, settings=["epochs=2"], tagger=tagger, threads=1).save(folder / name)
    return folder


@pytest.fixture
def self_train(run, tmp_path):
    return lambda text, *options: run(
        "adapt", "self-train", TRAIN, "--unlabeled", text, *options, "-m", tmp_path / "new", *QUICK
    )


@pytest.mark.parametrize("options", [(), ("--select", "all", "--rounds", 2), ("--select", "confidence")])
def test_neither_the_texts_trees_nor_threads_change_the_model(self_train, tmp_path, saved, options):
    options += () if "all" in options else ("--partner", saved / "mst")
    assert "selected" in self_train(DEV, *options, "--threads", 1).stderr
    first = (tmp_path / "new").read_bytes()
    assert self_train(rewritten(DEV, tmp_path / "x", HEAD="1", DEPREL="x"), *options, "--threads", 3).exit_code == 0
    assert (tmp_path / "new").read_bytes() == first
    assert arcwise.load(tmp_path / "new").training["model-labelled words"] > 0


def test_the_sample_is_capped_distinct_seeded_and_the_same_for_any_blocks(saved):
    batch = read_treebank([TRAIN, TRAIN])

    def sample(n_blocks, seed=1):
        label = Labeller([arcwise.load(saved / "malt")], "all", 0, seed).label
        blocks = np.array_split(np.arange(batch.n_sentences), n_blocks)
        return draw_sample((label(batch.select(block)) for block in blocks), 100).trees.batch

    whole = sample(1)
    assert 60 < whole.n_words <= 100
    assert len({str(whole.fields(i)) for i in range(whole.n_sentences)}) == whole.n_sentences
    assert sample(17).text == whole.text != sample(1, seed=2).text


def test_weights_restore_the_share_of_long_sentences(saved):
    label = Labeller([arcwise.load(saved / "malt")], "all", 0, 1).label
    block = label(read_treebank(TRAIN))
    assert length_weights(block) == pytest.approx(1)
    is_long = np.diff(block.trees.batch.starts) > 5
    kept = np.flatnonzero(~is_long | (np.arange(len(is_long)) % 3 == 0))
    weights = length_weights(block._replace(trees=block.trees.select(kept)))
    assert weights[~is_long[kept]].max() < weights[is_long[kept]].min()


def test_all_files_after_unlabeled_are_unlabeled(self_train, tmp_path, saved):
    assert self_train(DEV, TEST, "--teacher", saved / "mst").exit_code == 0
    training = arcwise.load(tmp_path / "new").training
    assert training["words"] == read_treebank(TRAIN).n_words
    assert training["model-labelled words"] > read_treebank(DEV).n_words


def test_untagged_text_needs_a_tagger_and_yields_one(self_train, tmp_path, saved):
    text = rewritten(DEV, tmp_path / "words", UPOS="_", XPOS="_")
    refused = self_train(text, "--teacher", saved / "mst")
    assert refused.exit_code == 1
    assert "--tagger" in refused.stderr
    assert self_train(text, "--teacher", saved / "tagging").exit_code == 0
    assert "\tVERB\t" in arcwise.load(tmp_path / "new").parse(text.read_text())


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("-", ("--rounds", 2), "use a file"),
        (DEV, ("--weight", "nan"), "--weight"),
        (DEV, ("--select", "all", "--threshold", 0.5), "--threshold"),
        (DEV, ("--select", "confidence", "--partner", "malt"), "graph parser"),
    ],
)
def test_bad_usage(self_train, text, options, cause):
    result = self_train(text, *options)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_empty_text_is_refused(self_train, tmp_path, saved):
    (tmp_path / "empty").write_text("# sent_id = only a comment\n")
    assert "no sentences" in self_train(tmp_path / "empty", "--teacher", saved / "mst").stderr
    assert not (tmp_path / "new").exists()


def test_select_by_agreement(run, tmp_path):
    tree = sentence((0, "root"), (1, "a"))
    (a := tmp_path / "a").write_text("# one\n" + tree + "# two\n" + tree + "# three\n" + tree)
    (b := tmp_path / "b").write_text(sentence((0, "root"), (1, "b")) + tree + sentence((2, "a"), (0, "root")))
    assert run("adapt", "select", a, b).stdout == "# two\n" + tree
    assert run("adapt", "select", a, b, "--threshold", 0.5).stdout == "# one\n" + tree + "# two\n" + tree
    worst = run("adapt", "select", a, b, "--least-certain", 2).stdout
    marks = re.findall(r"Disputed=(.*)", worst)
    assert marks == ["2:a", "0:root", "1:b"]
    unmarked = re.sub(r"Disputed=.*", "_", worst)
    assert unmarked == "# three\n# certainty = 0.000\n" + tree + "# one\n# certainty = 0.500\n" + tree
    assert run("show", input=worst).stdout.count("?") == 3


def test_select_by_confidence(run, tmp_path):
    sure, unsure = (sentence((0, "root"), (1, "a"), misc=f"HeadProb={p}") for p in (0.95, 0.4))
    assert run("adapt", "select", "-", input=unsure + sure).stdout == sure
    (tmp_path / "mixed").write_text(sure + sentence((0, "root")))
    refused = run("adapt", "select", tmp_path / "mixed")
    assert refused.exit_code == 1
    assert "line 4" in refused.stderr


@pytest.mark.parametrize("parser", ["malt", "mst"])
def test_delexicalised_presets_read_upos_alone(parser, tmp_path):
    model = arcwise.train(parser, TRAIN, config="delexicalised", threads=1)
    foreign = rewritten(DEV, tmp_path / "foreign", FORM="x", LEMMA="y", XPOS="Z", FEATS="A=B")
    own, other = (model(path.read_text()).columns() for path in (DEV, foreign))
    assert own["head"].tolist() == other["head"].tolist()
    assert own["deprel"].tolist() == other["deprel"].tolist()
    assert (own["head"] == read_treebank(DEV).heads()).mean() > 0.6
