"""A network's heads for tags and lemmas, and the pipelines that have them."""

import pickle
from functools import cache

import numpy as np
import pytest
from models import TEST, TRAIN, Messages, blanked, las, train, with_columns
from trees import sentences

import arcwise
from arcwise.training.recipes import Recipe

pytest.importorskip("torch")

SMALL = "device=cpu rate=0.01 network.hidden=32 network.embedding=32 tags.width=32 epochs=30"
SMALL += " network.dropout=0.05 network.input_dropout=0.05 word_dropout=0.2"
TEXT = TRAIN.read_text()
WORDS = blanked(TEXT, 2, 3, 4, 5, 6, 7)
SPECS = [f"pipeline:neural {SMALL}", f"malt:neural {SMALL} tagger=true direction=right-to-left"]

trained = cache(lambda spec: train(spec, threads=1))


def cells(text):
    return np.array([row[2:6] for rows in sentences(text) for row in rows])


@pytest.mark.parametrize("spec", SPECS)
def test_one_stage_gives_every_column_from_the_forms_alone(spec):
    model = trained(spec)
    assert not model.step("tagger")
    parsed = model.parse(WORDS)
    assert (cells(parsed) == cells(TEXT)).mean(axis=0).min() > 0.85
    assert las(TEXT, parsed) > 70
    assert blanked(model.parse(TEXT, retag=True), 8) == blanked(parsed, 8)


def test_the_pipeline_takes_running_text():
    doc = trained(SPECS[0])("The dogs bark. She didn't.")
    assert [(word.lemma, word.upos) for word in doc.words][:2] == [("the", "DET"), ("dog", "NOUN")]
    assert len(doc.sentences) == 2


def test_columns_agree_with_each_other_and_with_given_cells():
    nouns = with_columns(WORDS, lambda row: [*row[:3], "NOUN", *row[4:]])
    seen = {pair for row in cells(TEXT) for pair in ((row[1], row[2]), (row[1], row[3]))}
    for text in nouns, blanked(TEST.read_text(), 2, 3, 4, 5):
        found = cells(trained(SPECS[0]).parse(text))
        assert {pair for row in found for pair in ((row[1], row[2]), (row[1], row[3]))} <= seen
    assert set(cells(trained(SPECS[0]).parse(nouns))[:, 1]) == {"NOUN"}


def test_an_unknown_word_gets_a_rule_that_fits_it():
    plurals = "".join(f"1\t{form}\t_\tNOUN\tNNS\tNumber=Plur\n\n" for form in ("zorks", "Dogs", "zork"))
    assert cells(trained(SPECS[0]).parse(plurals))[:, 0].tolist() == ["zork", "dog", "zork"]


def test_a_file_that_lacks_a_column_teaches_nothing_there():
    model = train(SPECS[0], [TRAIN, *[arcwise.Doc.from_conllu(blanked(TEXT, 2, 4, 5))] * 2], threads=1)
    assert (cells(model.parse(WORDS)) == cells(TEXT)).mean(axis=0).min() > 0.85


def test_a_treebank_without_tags_gives_a_parser_of_words():
    bare = blanked(TEXT, 2, 3, 4, 5)
    parsed = train(f"{SPECS[0]} epochs=10", arcwise.Doc.from_conllu(bare), threads=1).parse(bare)
    assert set(cells(parsed).flat) == {"_"} and las(TEXT, parsed) > 40


@pytest.mark.parametrize("spec", SPECS)
def test_it_can_tag_without_parsing(spec):
    model = trained(spec)
    tagged = model.tag(WORDS)
    assert tagged == blanked(model.parse(WORDS), 6, 7)
    assert pickle.loads(pickle.dumps(model.up_to("tagger"))).parse(WORDS) == tagged


def test_the_linear_tagger_is_there_if_it_is_named_or_has_settings():
    def stages(*arguments, **options):
        recipe = Recipe.of(*arguments, **options)
        return [plan.name for plan in recipe.plans], recipe.settings["tagging"]

    assert stages("mst", "neural") == (["parser"], False)
    assert stages("mst", "neural", tagger=True) == (["parser"], True)
    assert stages("pipeline", "transformer") == (["tokenizer", "parser"], True)
    assert stages("mst", "neural", ["tagger.epochs=3"]) == stages("mst", "neural", tagger="default")
    assert stages("mst", "neural", tagger="default") == (["tagger", "parser"], False)


def test_training_says_how_long_it_will_take(monkeypatch):
    monkeypatch.setattr("arcwise.neural.descent.SETTLING", 0)
    monkeypatch.setattr("arcwise.neural.descent.TIMED", 0)
    train(f"mst:neural {SMALL} epochs=1", progress=(messages := Messages()))
    assert sum("will take about" in note for note in messages.notes) == 1


def test_a_real_encoder_reaches_its_floor_on_held_out_data(treebanks):
    pytest.importorskip("transformers")
    gold, test = (arcwise.read(treebanks / "en_ewt" / f"{split}.conllu.gz") for split in ("dev", "test"))
    settings = ["encoder=sentence-transformers/all-MiniLM-L6-v2", "encoder_rate=0.0004", "epochs=2", "calibrate=false"]
    model = arcwise.train("pipeline", gold, config="transformer", settings=settings)
    held_out = test.select(np.arange(0, test.batch.n_sentences, 4))
    scores = arcwise.evaluate(held_out, model(held_out, retag=True)).systems[0]
    assert model.stages[-1].runtime.component.parts["encoder"].parts["layers"].parts.popitem()[1].arrays["gain"].size
    assert (scores["UPOS"] > 90, scores["Lemmas"] > 92, scores["LAS"] > 70) == (True, True, True), scores


def test_relatives_come_from_the_other_forms_of_a_stem_alone():
    from arcwise.features import Layout, Lexicon
    from arcwise.neural.relatives import Relatives, key_columns
    from arcwise.tagger.relatives import with_stems

    tags = {"walks": "VERB", "walked": "VERB", "walker": "NOUN", "house": "NOUN", "houses": "NOUN", "zebra": "NOUN"}
    doc = arcwise.Doc.from_words([[{"form": form, "upos": tag} for form, tag in tags.items()]])
    layout = Layout(with_stems(Lexicon.collect(doc), doc.batch))
    relatives, columns = Relatives.collect(layout.lexicon, doc), key_columns(layout)
    words = layout.extract(arcwise.Doc.from_words([["zebra", "qqq", "walker", "walking", "housed", "zebras"]]))
    words.table[:, 0] = 0  # as dropout leaves it
    ((alone, unknown, verb, new_verb, noun, new_noun),) = relatives.of(words, columns)
    assert alone == unknown != verb == new_verb != noun == new_noun != alone
