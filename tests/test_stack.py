import numpy as np
import pytest
from models import DEV, TEST, TRAIN, blanked, las, model_bytes, trained, with_columns, word_salad
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.errors import DataError, UsageError
from arcwise.learning.folds import split_folds
from arcwise.treebank import read_text


def spoiled(path, folder):
    """The gold trees, but for the labels of determiners."""
    out = folder / f"guide-{path.name}"
    out.write_text(with_columns(path.read_text(), lambda row: [*row[:7], row[7].replace("det", "dep"), *row[8:]]))
    return out


@pytest.mark.parametrize(
    ("base", "guides"),
    [("mst", ["malt:fast"]), ("malt", ["mst:fast", "malt:classic"]), ("mst:classic", ["malt:classic"])],
)
def test_a_stack_is_one_repeatable_model(base, guides, tmp_path):
    models = [arcwise.stack(TRAIN, base, guides, dev=DEV, folds=3, threads=threads) for threads in (1, 2)]
    assert model_bytes(models[0], tmp_path) == model_bytes(models[1], tmp_path)
    loaded = arcwise.load(tmp_path / "saved.model")
    text = TEST.read_text()
    assert loaded.kind == "stack"
    assert loaded.parse(blanked(text, 6, 7)) == models[0].parse(text)
    assert las(text, loaded.parse(text)) > 65
    assert all(is_tree(heads_of(rows), single_root=True) for rows in sentences(loaded.parse(word_salad([1, 30, 3000]))))


@pytest.mark.parametrize(
    ("base", "settings"),
    [("mst", []), ("mst:classic", []), ("malt", []), ("malt:classic", []), ("malt", ["direction=right-to-left"])],
)
def test_the_base_learns_to_follow_a_good_guide(base, settings, tmp_path):
    model = arcwise.stack(TRAIN, base, guide_files=[spoiled(TRAIN, tmp_path)], settings=settings)
    model.parse_files(TEST, tmp_path / "out", guide_files=[spoiled(TEST, tmp_path)])
    score = las(TEST.read_text(), (tmp_path / "out").read_text())
    assert score > max(90, las(TEST.read_text(), trained(base).parse(TEST.read_text())) + 3)
    with pytest.raises(UsageError, match="--guide-file"):
        model.parse(TEST.read_text())
    with pytest.raises(DataError, match=DEV.name):
        model.parse_files(TEST, tmp_path / "out", guide_files=[DEV])


def test_a_guide_file_need_not_hold_trees(tmp_path):
    model = arcwise.stack(TRAIN, "malt", guide_files=[spoiled(TRAIN, tmp_path)])
    (tmp_path / "cycles").write_text(with_columns(TEST.read_text(), lambda row: [*row[:6], "1", *row[7:]]))
    model.parse_files(TEST, tmp_path / "out", guide_files=[tmp_path / "cycles"])
    assert all(is_tree(heads_of(rows), single_root=True) for rows in sentences((tmp_path / "out").read_text()))


def test_files_and_a_saved_guide_give_the_same_parses(run, tmp_path):
    guide, folds, guided = tmp_path / "guide.model", tmp_path / "folds.conllu", tmp_path / "guided.conllu"
    trained("malt:fast").save(guide)
    for arguments in [
        ["stack", "train", TRAIN, "-m", tmp_path / "a", "--base", "mst:fast", "--guide", guide, "--folds", 3],
        ["stack", "folds", TRAIN, "--guide", "malt:fast", "--folds", 3, "-o", folds],
        ["stack", "train", TRAIN, "-m", tmp_path / "b", "--base", "mst:fast", "--guide-file", folds],
        ["parse", TEST, "-m", guide, "-o", guided],
    ]:
        assert run(*arguments).exit_code == 0
    assert 50 < las(TRAIN.read_text(), folds.read_text()) < 90
    whole = run("stack", "parse", TEST, "-m", tmp_path / "a", "--confidence").stdout
    assert "HeadProb" in whole
    assert run("stack", "parse", TEST, "-m", tmp_path / "b", "--guide-file", guided, "--confidence").stdout == whole


def test_a_guide_that_has_seen_the_answers_is_refused():
    with pytest.raises(DataError, match="only learn to copy"):
        arcwise.stack(TRAIN, "mst", guide_files=[TRAIN])


@pytest.mark.parametrize(("guides", "message"), [([], "needs from 1"), (["mlat"], "did you mean 'malt'")])
def test_bad_members_are_explained(guides, message):
    with pytest.raises(UsageError, match=message):
        arcwise.stack(TRAIN, "mst", guides)


def test_folds_partition_the_data_and_keep_repeats_together():
    text = word_salad([5] * 20)
    folds = split_folds(read_text(text + text), 4)
    assert sorted(np.concatenate(folds)) == list(range(40))
    assert [fold.tolist() for fold in folds] == [[*range(i, i + 5), *range(i + 20, i + 25)] for i in range(0, 20, 5)]


def test_a_stack_that_has_lost_its_guide_is_refused(tmp_path):
    model = arcwise.stack(TRAIN, "mst:fast", ["malt:fast"], folds=2)
    arcwise.Model(model.steps[1:]).save(tmp_path / "forged.model")
    with pytest.raises(arcwise.errors.ModelError, match="lacks one of its guides"):
        arcwise.load(tmp_path / "forged.model")
