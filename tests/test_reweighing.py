"""Fine-tuning, interpolation and weighted training files."""

import pytest
from models import DEV, TEST, TRAIN, blanked, las, syntax, train, trained, with_columns, word_salad
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
from arcwise.adaptation.interpolation import interpolate
from arcwise.errors import UsageError

SPECS = ["malt", "malt system=arc-eager direction=right-to-left", "malt:accurate beam=4", "mst", "mst:fast"]


def restyled(path, folder):
    """Another domain: determiners have a tag and a label that the sample lacks."""

    def change(row):
        return [*row[:3], "ART", *row[4:7], "article", *row[8:]] if row[7] == "det" else row

    (folder / path.name).write_text(with_columns(path.read_text(), change))
    return folder / path.name


def saved(model, path):
    model.save(path)
    return path


def count(text, field, value):
    return sum(row[field] == value for rows in sentences(text) for row in rows)


@pytest.mark.parametrize("spec", SPECS)
def test_fine_tuning_learns_new_labels_and_keeps_what_it_knew(spec, tmp_path):
    new, test = restyled(DEV, tmp_path), restyled(TEST, tmp_path).read_text()
    tuned = arcwise.load(saved(fine_tune(saved(trained(spec), tmp_path / "old"), new), tmp_path / "new"))
    assert count(tuned.parse(test), 7, "article") >= count(test, 7, "article") - 1
    alone = [trained(spec).parse(test), train(spec, new).parse(test)]
    assert las(test, tuned.parse(test)) > max(las(test, parsed) for parsed in alone) + 3


@pytest.mark.parametrize("spec", SPECS)
def test_interpolation_goes_from_one_model_to_the_other(spec, tmp_path):
    models = [trained(spec), train(spec, restyled(DEV, tmp_path))]
    paths = [saved(model, tmp_path / name) for model, name in zip(models, "ab", strict=True)]
    for weight, model, data in (1, models[0], TRAIN), (0, models[1], tmp_path / DEV.name):
        mixed = arcwise.load(saved(interpolate(*paths, weight=weight), tmp_path / "mixed"))
        assert las(model.parse(data.read_text()), mixed.parse(data.read_text())) > 98
    test = restyled(TEST, tmp_path)
    chosen = interpolate(*paths, dev=test)
    assert las(test.read_text(), chosen.parse(test.read_text())) >= las(test.read_text(), mixed.parse(test.read_text()))
    assert all(is_tree(heads_of(rows), single_root=True) for rows in sentences(chosen.parse(word_salad([1, 40]))))


def test_taggers_alone_and_inside_a_parser(tmp_path):
    new, test = restyled(DEV, tmp_path), restyled(TEST, tmp_path).read_text()
    old = saved(arcwise.train_tagger(TRAIN), tmp_path / "old")
    tuned = saved(fine_tune(old, new), tmp_path / "tuned")
    assert count(arcwise.load_tagger(tuned).tag(test), 3, "ART") >= count(test, 3, "ART") - 2
    for weight, path in (1, old), (0, tuned):
        mixed = arcwise.load_tagger(saved(interpolate(old, tuned, weight=weight), tmp_path / "mixed"))
        assert mixed.tag(test) == arcwise.load_tagger(path).tag(test)
    old = saved(arcwise.train("malt", TRAIN, config="fast", tagger=True), tmp_path / "old")
    tuned = saved(fine_tune(old, new), tmp_path / "tuned")
    for model in arcwise.load(tuned), arcwise.load(saved(interpolate(old, tuned, dev=new), tmp_path / "mixed")):
        assert count(model.parse(blanked(test, 2, 3, 4, 5)), 3, "ART") > count(test, 3, "ART") / 2


def test_data_without_a_column_does_not_unteach_it(tmp_path):
    (tmp_path / "new").write_text(blanked(DEV.read_text(), 4))
    tuned = fine_tune(saved(arcwise.train_tagger(TRAIN), tmp_path / "old"), tmp_path / "new")
    assert count(tuned.tag(TEST.read_text()), 4, "_") == 0


def test_what_cannot_be_adapted_is_explained(tmp_path):
    malt, mst = (saved(trained(spec), tmp_path / spec) for spec in ("malt", "mst"))
    with pytest.raises(UsageError, match="of one kind"):
        interpolate(malt, mst)
    with pytest.raises(UsageError, match="cannot change the setting system"):
        fine_tune(malt, DEV, settings=["system=planar"])
    with pytest.raises(UsageError, match="interpolated model"):
        fine_tune(saved(interpolate(malt, malt), tmp_path / "mixed"), DEV)


@pytest.mark.parametrize("kind", ["malt", "mst"])
def test_the_heavier_file_wins_a_disagreement(run, kind, tmp_path):
    (tmp_path / "other").write_text(DEV.read_text().replace("\tnsubj\t", "\tsubject\t"))
    for weights, label in ("5,0.2", "nsubj"), ("0.2,5", "subject"):
        assert run(kind, "train", DEV, tmp_path / "other", "--weights", weights, "-m", tmp_path / "m").exit_code == 0
        labels = {cells[1] for rows in syntax(arcwise.load(tmp_path / "m").parse(DEV.read_text())) for cells in rows}
        assert labels & {"nsubj", "subject"} == {label}
    assert run(kind, "train", DEV, "--weights", "1,2", "-m", tmp_path / "m").exit_code == 2
