import random
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import DEV, INPUTS, TEST, TRAIN, blanked, las, model_bytes, syntax, trained, with_columns
from trees import sentences

import arcwise
from arcwise.errors import DataError, ModelError, UsageError
from arcwise.tagger.lemmas import apply_rule, find_rule

TAGS = (2, 3, 4, 5)


@cache
def tagger():
    return arcwise.train_tagger(TRAIN, dev=DEV)


@cache
def tagging_parser(kind):
    return arcwise.train(kind, TRAIN, config="fast", tagger=True)


def cells(text, field):
    return [row[field] for rows in sentences(text) for row in rows]


def accuracy(gold, tagged, field):
    return sum(a == b for a, b in zip(cells(gold, field), cells(tagged, field), strict=True)) / len(cells(gold, field))


@given(*[st.text("abABßİ ", min_size=1, max_size=8)] * 2)
def test_a_rule_turns_its_form_into_its_lemma(form, lemma):
    assert apply_rule(form, find_rule(form, lemma)) == lemma


def test_rules_carry_over_to_other_words():
    assert apply_rule("Ponies", find_rule("cities", "city")) == "pony"
    assert apply_rule("gemacht", find_rule("gesagt", "sagen")) == "machen"
    assert apply_rule("Ox", find_rule("cities", "city")) == "ox"


@pytest.mark.parametrize("field", TAGS)
def test_it_learns_every_column_from_the_forms_alone(field):
    assert accuracy(TRAIN.read_text(), tagger().tag(TRAIN.read_text(), retag=True), field) > 0.95
    tagged = tagger().tag(TEST.read_text(), retag=True)
    assert tagged == tagger().tag(blanked(TEST.read_text(), *TAGS))
    assert 0.6 < accuracy(TEST.read_text(), tagged, field) < 1
    assert blanked(tagged, *TAGS) == blanked(TEST.read_text(), *TAGS)


def test_the_commands_train_apply_describe_and_score(run, tmp_path):
    (tmp_path / "tags.conllu").write_text(blanked(TRAIN.read_text(), 4, 6, 7))
    model, out = tmp_path / "model", tmp_path / "out.conllu"
    assert run("tag", "train", tmp_path / "tags.conllu", "-m", model).exit_code == 0
    result = run("tag", "apply", "-m", model, "--format", "text", input="The dog sleeps .\n")
    assert (cells(result.stdout, 3)[0], set(cells(result.stdout, 4))) == ("DET", {"_"})
    assert "model: tag" in run("info", model).stdout
    assert "tag apply" in run("parse", TEST, "-m", model).stderr
    assert run("tag", "apply", "-m", model, "-o", out, "--retag", input=blanked(TEST.read_text(), 6, 7)).exit_code == 0
    assert arcwise.evaluate(TEST, out).systems[0]["UPOS"] == pytest.approx(
        100 * accuracy(TEST.read_text(), out.read_text(), 3)
    )
    assert "UPOS" in run("evaluate", TEST, out).stdout
    assert "UPOS" not in run("evaluate", TEST, TEST).stdout
    assert "morphology" in run("config", "tag").stdout


def test_thousands_of_tags_do_not_swell_the_model(tmp_path):
    chance = random.Random(0)
    text = with_columns(TRAIN.read_text() * 8, lambda row: [*row[:4], f"{row[3]}{chance.randrange(400)}", *row[5:]])
    (tmp_path / "many.conllu").write_text(text)
    (tmp_path / "few.conllu").write_text(TRAIN.read_text() * 8)
    many, few = (
        arcwise.train_tagger(tmp_path / name, settings={"epochs": 2}) for name in ("many.conllu", "few.conllu")
    )
    assert len(set(cells(text, 4))) > 3000
    assert len(model_bytes(many, tmp_path)) < 2 * len(model_bytes(few, tmp_path))
    assert all(row[4].startswith(row[3]) for rows in sentences(many.tag(TEST.read_text(), retag=True)) for row in rows)


def test_data_without_tags_is_refused():
    with pytest.raises(DataError, match="both are empty"):
        arcwise.train_tagger(INPUTS / "refuse" / "untagged.conllu")


@pytest.mark.parametrize("kind", ["malt", "mst"])
def test_a_parser_with_a_tagger_needs_only_words(kind, tmp_path):
    saved = model_bytes(tagging_parser(kind), tmp_path)
    model, text = arcwise.load(tmp_path / "saved.model"), TEST.read_text()
    parsed = model.parse(blanked(text, *TAGS))
    assert las(text, parsed) > 45
    assert cells(parsed, 3) == cells(arcwise.load_tagger(tmp_path / "saved.model").tag(text, retag=True), 3)
    assert model.parse(text, retag=True) == parsed
    lines = "".join(" ".join(row[1] for row in rows) + "\n" for rows in sentences(text))
    assert syntax(model.parse(lines, input_format="text")) == syntax(parsed)
    assert model_bytes(arcwise.train(kind, TRAIN, config="fast", tagger=True, threads=3), tmp_path) == saved


def test_given_cells_are_kept_byte_for_byte():
    text = (INPUTS / "same" / "decomposed-accents.conllu").read_text()
    mixed = with_columns(text, lambda row: [*row[:3], "_", "_", "_", *row[6:]] if row[0] == "1" else row)
    parsed = tagging_parser("malt").parse(mixed)
    assert cells(parsed, 2) == cells(text, 2)
    assert all(given in ("_", tag) and tag != "_" for given, tag in zip(cells(mixed, 3), cells(parsed, 3), strict=True))


def test_a_stack_with_a_tagger():
    model = arcwise.stack(TRAIN, "mst:fast", ["malt:fast"], folds=2, tagger=True)
    assert las(TEST.read_text(), model.parse(blanked(TEST.read_text(), *TAGS))) > 45


def test_a_model_without_a_tagger_says_so(tmp_path):
    with pytest.raises(UsageError, match="--tagger"):
        trained("malt:fast").parse(TEST.read_text(), retag=True)
    model_bytes(trained("malt:fast"), tmp_path)
    with pytest.raises(ModelError, match="holds no tagger"):
        arcwise.load_tagger(tmp_path / "saved.model")


def treebank(rows, upos="NOUN"):
    """Sentences of `see` and one more word, from that word's (form, lemma, FEATS)."""
    first = "1\tsee\tsee\tVERB\t_\t_\t_\t_\t_\t_\n"
    return arcwise.Doc.from_conllu(
        "".join(f"{first}2\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t_\t_\t_\n\n" for form, lemma, feats in rows)
    )


def invented_stems(n):
    chance = random.Random(n)
    return ["".join(chance.choices("bdfgklmnprt", k=6)) for _ in range(n)]


def second_words(model, forms):
    return [sentence.words[1] for sentence in model([["see", form] for form in forms]).sentences]


def test_an_unknown_form_has_the_gender_of_its_stem():
    genders = {stem: f"Gender={'MF'[number % 2]}" for number, stem in enumerate(invented_stems(200))}
    rows = [(stem + ending, stem, gender) for stem, gender in genders.items() for ending in ("a", "o")]
    model = arcwise.train_tagger(treebank(rows), settings={"morphology.features": ["w.guide4_label"]})
    found = second_words(model, [f"{stem}u" for stem in genders])
    assert [word.feats["Gender"] for word in found] == [gender[-1] for gender in genders.values()]


def test_all_tags_learn_together_what_an_ending_means():
    stems = invented_stems(230)
    nouns = [
        (stem + "oou"[n % 3], stem, f"Case={'Gen' if n % 3 == 2 else 'Nom'}") for n, stem in enumerate(stems[:200])
    ]
    pronouns = treebank([("his", "he", "Case=Gen"), ("his", "he", "Case=Gen"), ("he", "he", "Case=Nom")], "PRON")
    model = arcwise.train_tagger([treebank(nouns), pronouns], settings={"morphology.features": ["w.suffix1"]})
    for ending, case in ("o", "Nom"), ("u", "Gen"):
        found = model([["see", {"form": stem + ending, "upos": "PRON"}] for stem in stems[200:]])
        assert {sentence.words[1].feats["Case"] for sentence in found.sentences} == {case}


@pytest.mark.parametrize(("as_lemma", "expected"), [(str.lower, "zebra"), (str, "Zebra")])
def test_a_lemma_keeps_its_capitals_unless_training_shows_otherwise(as_lemma, expected):
    stems = [*invented_stems(100), *map(str.capitalize, invented_stems(20))]
    model = arcwise.train_tagger(treebank((f"{stem}s", as_lemma(stem), "_") for stem in stems))
    found = second_words(model, ["Zebras", "O'Briens", "http://Example.com/AbC"])
    assert [word.lemma for word in found] == [expected, "O'Brien", "http://Example.com/AbC"]


def test_a_lemma_feature_may_read_the_label_of_a_missing_word():
    model = arcwise.train_tagger(TRAIN, settings=["epochs=2", "lemmas.features=[w.suffix1, w-1.label w.suffix2]"])
    assert [word.lemma for word in model([[{"form": "zorks", "upos": "NOUN", "xpos": "NNS"}]]).words] == ["zork"]
