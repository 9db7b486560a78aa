"""A model says so when its input, or its dev data, is not what it was trained for."""

import json
import re

import pytest
from models import DEV, INPUTS, TEST, TRAIN, Messages, blanked, las, syntax, train, trained, with_columns, word_salad
from trees import sentences

import arcwise
from arcwise.errors import ArcwiseWarning, DataError, UsageError
from arcwise.models.streaming import Annotator
from arcwise.pipeline.stage import Request
from arcwise.treebank.reader import map_text

TEXT = TRAIN.read_text()
TAGGING = "malt:fast tagger.folds=3"


def parse(text, spec="malt", **options):
    return trained(spec).parse(text, progress=(messages := Messages()), **options), messages.warnings


def test_penn_tags_in_both_columns_count_as_no_upos():
    parsed, warnings = parse(with_columns(TEXT, lambda row: [*row[:3], row[4], *row[4:]]))
    assert syntax(parsed) == syntax(parse(blanked(TEXT, 3))[0])
    assert len(warnings) == 1 and "UPOS does not hold the model's tags for 100%" in warnings[0]


def test_the_older_universal_tags_give_way_to_xpos():
    old = {"PUNCT": ".", "AUX": "VERB", "PROPN": "NOUN", "PART": "PRT", "CCONJ": "CONJ", "SCONJ": "ADP"}
    parsed, warnings = parse(with_columns(TEXT, lambda row: [*row[:3], old.get(row[3], row[3]), *row[4:]]))
    assert las(TEXT, parsed) > las(TEXT, parse(blanked(TEXT, 3))[0]) - 0.5
    assert "UPOS does not hold" in warnings[0]


def test_swapped_columns_are_refused():
    with pytest.raises(DataError, match="look swapped"):
        parse((INPUTS / "tags/tag-columns-swapped.conllu").read_text())


def test_a_model_with_one_tag_set_takes_it_in_either_column(tmp_path):
    (path := tmp_path / "fine").write_text(blanked(TEXT, 3))
    moved = with_columns(TEXT, lambda row: [*row[:3], row[4], "_", *row[5:]])
    model = train("malt:fast", path)
    assert syntax(model.parse(moved, progress=Messages())) == syntax(model.parse(path.read_text()))


@pytest.mark.parametrize("path", [TEST, DEV, INPUTS / "tags/short-input-feats-warning.conllu"], ids=lambda p: p.name)
def test_good_input_gets_no_warning(path):
    assert parse(path.read_text())[1] == []


def test_each_file_is_judged_and_named(tmp_path):
    (third := tmp_path / "third").write_text(blanked(TEST.read_text(), 3))
    trained("malt").parse_files([TRAIN, TRAIN, third], tmp_path / "out", progress=(messages := Messages()))
    assert [warning.partition(" is empty")[0] for warning in messages.warnings] == [f"{third}: UPOS"]


def test_python_programs_get_the_warnings():
    with pytest.warns(ArcwiseWarning, match="FEATS is empty"):
        trained("malt").parse(blanked(TEXT, 5))


def test_real_treebanks_fit_their_own_models_and_no_other(treebanks, tmp_path):
    for name, other in ("wo_wtb", "got_proiel"), ("ug_udt", "vi_vtb"):
        model = train("malt:fast epochs=1", treebanks / name / "train.conllu.gz")
        for split in ("dev", "test"):
            model.parse_files(treebanks / name / f"{split}.conllu.gz", tmp_path / "out", progress=(own := Messages()))
            assert own.warnings == []
        foreign = Messages()
        model.parse_files(treebanks / other / "dev.conllu.gz", tmp_path / "out", progress=foreign, skip_invalid=True)
        assert any("another language" in warning for warning in foreign.warnings)


def test_another_language_is_reported_if_the_model_reads_words():
    foreign = with_columns(TEXT, lambda row: [row[0], row[1][::-1] + "ø", *row[2:]])
    assert "another language" in parse(foreign)[1][0]
    assert parse(foreign, "malt:delexicalised")[1] == []


def test_an_unused_tagger_is_reported():
    assert "tagger only fills gaps" in parse(TEXT, TAGGING)[1][0]
    assert parse(TEXT, TAGGING, retag=True)[1] == parse(blanked(TEXT, 2, 3, 4, 5), TAGGING)[1] == []


def test_untokenised_text_is_reported():
    prose = "\n".join(re.findall(r"(?m)^# text = (.*)", TEXT))
    words = "\n".join(" ".join(row[1] for row in rows) for rows in sentences(TEXT))
    assert "untokenised" in parse(prose, TAGGING, input_format="text")[1][0]
    assert parse(words, TAGGING, input_format="text")[1] == []


def test_dev_data_is_judged_as_input_is(tmp_path):
    (dev := tmp_path / "dev").write_text(blanked(DEV.read_text(), 2, 3, 4, 5))
    with pytest.raises(DataError, match="needs tags"):
        train("malt:fast", dev=dev)
    with pytest.raises(DataError, match="needs tags"):
        arcwise.train_tagger(TRAIN, dev=dev)
    train(TAGGING, dev=dev, progress=(messages := Messages()))
    assert messages.epochs[-1]["LAS"] > 40
    dev.write_text(blanked(DEV.read_text(), 3))
    train("malt:fast epochs=1", dev=dev, progress=(messages := Messages()))
    assert messages.warnings[0].startswith(f"{dev}: UPOS is empty")


def test_dev_data_that_is_the_training_data_is_reported():
    for dev, n_warnings in (TRAIN, 1), (DEV, 0):
        train("malt:fast epochs=1", dev=dev, progress=(messages := Messages()))
        arcwise.train_tagger(TRAIN, dev=dev, settings=["epochs=1"], progress=messages)
        assert sum("is in the training data" in warning for warning in messages.warnings) == 2 * n_warnings


def test_a_saved_model_brings_its_tagger(run, tmp_path):
    trained(TAGGING).save(saved := tmp_path / "saved")
    (config := tmp_path / "same.yaml").write_text(run("info", saved, "--config").stdout)
    assert run("malt", "train", TRAIN, "-c", config, "-m", tmp_path / "again").exit_code == 0
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()
    from_words, from_tags = (
        las(TEXT, run("stack", "folds", TRAIN, "--guide", guide, "--folds", 3).stdout) for guide in (saved, "malt:fast")
    )
    assert from_words < from_tags - 5
    for base, guide in (saved, "mst:fast"), ("mst:fast", saved):
        assert syntax(arcwise.stack(TRAIN, base, [guide], folds=2).parse(blanked(TEST.read_text(), 2, 3, 4, 5)))


def test_learned_weights_follow_their_parsers_names(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for split, path in ("dev", DEV), ("test", TEST):
        for name in ("good", "weak", "poor"):
            text = (
                path.read_text()
                if name == "good"
                else trained(f"malt:fast epochs={1 + (name == 'weak')}").parse(path.read_text())
            )
            (tmp_path / f"{name}.{split}").write_text(text)
    run("vote", "good.dev", "weak.dev", "--learn", DEV, "-o", "two.json")
    assert syntax(run("vote", "weak.test", "good.test", "--weights", "two.json").stdout) == syntax(TEST.read_text())
    run("vote", "good.dev", "weak.dev", "poor.dev", "--learn", DEV, "-o", "three.json")
    assert json.loads((tmp_path / "three.json").read_text())["members"][0]["overall"] == 1
    unsure = run("vote", TEST, DEV, "good.test", "--weights", "three.json")
    assert unsure.exit_code == 2 and "in that order" in unsure.stderr


def test_fine_tuning_applies_or_refuses_each_setting(tmp_path):
    from arcwise.adaptation.fine_tuning import fine_tune

    train("mst:fast epochs=1 unique_labels=[obj]").save(old := tmp_path / "old")
    settings = {"single_root": False, "iterations": 7, "temperature": 0.5, "time_limit": 3}
    parser = fine_tune(old, DEV, settings=settings | {"unique_labels": ["nsubj"]}).stages[-1]
    assert {name: getattr(parser.search, name) for name in settings} == settings
    assert parser.labels.unique[:-1] == ["nsubj"]
    with pytest.raises(UsageError, match=r"arcs\.max_bits"):
        fine_tune(old, DEV, settings=["arcs.max_bits=12"])


def test_unique_labels_hold_in_dev_scores_and_folds(run, tmp_path):
    labels = sorted({row[7] for rows in sentences(TEXT) for row in rows} - {"dep", "vocative", "root", "case"})
    settings = {"system": "arc-eager", "epochs": 1, "unique_labels": labels}
    model = arcwise.train("malt", TRAIN, dev=DEV, settings=settings, progress=(messages := Messages()))
    model.parse_files(DEV, tmp_path / "parsed")
    assert messages.epochs[-1]["LAS"] == pytest.approx(
        arcwise.evaluate(DEV, tmp_path / "parsed").systems[0]["LAS"], abs=0.01
    )
    model.save(tmp_path / "model")
    for rows in sentences(run("stack", "folds", TRAIN, "--guide", tmp_path / "model").stdout):
        arcs = [(row[6], row[7]) for row in rows if row[7] in labels]
        assert len(arcs) == len(set(arcs))


def test_many_trees_come_in_small_blocks():
    text = word_salad([12] * 400)
    options = Annotator(trained("mst:fast"), Request(k_best=1000)).reading
    batches = list(map_text(text, lambda batch: batch, options))
    assert max(batch.n_words for batch in batches) < 100
    assert [batch.error("", 0).line for batch in batches[:2]] == [1, 1 + 13 * batches[0].n_sentences]
    assert sum(batch.n_words for batch in batches) == 4800
