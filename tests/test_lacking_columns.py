"""A column that a training file lacks teaches nothing."""

import pytest
from models import DEV, TEST, TRAIN, blanked, train
from trees import sentences

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
from arcwise.errors import DataError

COLUMNS = {"LEMMA": 2, "UPOS": 3, "XPOS": 4, "FEATS": 5}


def accuracies(tagger, path):
    text = path.read_text()
    gold, tagged = ([row for rows in sentences(it) for row in rows] for it in (text, tagger.tag(text, retag=True)))
    pairs = list(zip(gold, tagged, strict=True))
    return {name: 100 * sum(a[i] == b[i] for a, b in pairs) / len(pairs) for name, i in COLUMNS.items()}


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize("lacking", ["XPOS FEATS LEMMA", "UPOS", "FEATS", "UPOS XPOS", "UPOS XPOS FEATS LEMMA"])
def test_a_second_file_spoils_no_column(lacking, is_joined, tmp_path):
    second = blanked((TRAIN.read_text() + DEV.read_text()) * 3, *map(COLUMNS.get, lacking.split()))
    (path := tmp_path / "second").write_text(TRAIN.read_text() * is_joined + second)
    alone = accuracies(arcwise.train_tagger(TRAIN), TEST)
    both = accuracies(arcwise.train_tagger([path] if is_joined else [TRAIN, path]), TEST)
    assert all(both[name] > alone[name] - 6 for name in COLUMNS), (alone, both)


def test_the_columns_that_it_has_still_teach(tmp_path):
    (path := tmp_path / "second").write_text(blanked(DEV.read_text(), 2, 4, 5))
    both = arcwise.train_tagger([TRAIN, path])
    assert accuracies(both, DEV)["UPOS"] > 97 > accuracies(arcwise.train_tagger(TRAIN), DEV)["UPOS"]
    rows = [row for rows in sentences(both.tag(DEV.read_text(), retag=True)) for row in rows]
    assert all(row[4] != "_" for row in rows) and {row[5] for row in rows if row[3] == "PUNCT"} == {"_"}


def test_fine_tuning_keeps_the_columns_that_new_data_lacks(tmp_path):
    (old := arcwise.train_tagger(TRAIN)).save(tmp_path / "old")
    (path := tmp_path / "new").write_text(blanked(DEV.read_text(), 2, 4, 5))
    before, after = accuracies(old, TEST), accuracies(fine_tune(tmp_path / "old", path), TEST)
    assert all(after[name] > before[name] - 6 for name in COLUMNS), (before, after)


def test_untagged_trees_do_not_turn_off_the_check_of_tags(tmp_path):
    (path := tmp_path / "second").write_text(blanked(TRAIN.read_text() * 2, 2, 3, 4, 5))
    with pytest.raises(DataError, match="needs tags"):
        train("malt:fast epochs=1", [TRAIN, path]).parse(path.read_text())


def test_one_stray_cell_does_not_make_a_column(tmp_path):
    (path := tmp_path / "stray").write_text(blanked(TRAIN.read_text() * 4, 4).replace("NOUN\t_", "NOUN\tx", 1))
    tagged = arcwise.train_tagger(path).tag(DEV.read_text(), retag=True)
    assert {row[4] for rows in sentences(tagged) for row in rows} == {"_"}
