"""The Python API: documents, their views, and models as functions."""

import itertools
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from models import DEV, INPUTS, TEST, TRAIN, blanked, syntax, trained
from trees import sentences

import arcwise
from arcwise import Doc
from arcwise.errors import DataError, UsageError

WORDS = [[row[1] for row in rows] for rows in sentences(TEST.read_text())]


@pytest.fixture(scope="module")
def model():
    return trained("mst:fast tagger.folds=3")


def test_the_views_show_what_the_file_holds():
    doc = arcwise.read(INPUTS / "keep/range-and-empty-node.conllu")
    (sentence,), (rows,) = doc.sentences, sentences(doc.to_conllu())
    assert [[str(w.id), w.form, w.lemma, w.upos, str(w.head), w.deprel] for w in sentence.words] == [
        [*row[:4], *row[6:8]] for row in rows
    ]
    assert sentence.comments == [f"# text = {sentence.text}"]
    assert [token.form for token in sentence.tokens if len(token.words) > 1] == re.findall(
        r"(?m)^\d+-\d+\t(\S+)", doc.to_conllu()
    )
    assert [word for token in sentence.tokens for word in token.words] == sentence.words == list(doc.words)
    for word in sentence.words:
        assert word in word.parent.children if word.parent else word is sentence.root
    assert doc.sentences[-1] is sentence


def test_a_sentence_without_a_text_comment_spells_its_tokens():
    for sentence in arcwise.read(TRAIN).sentences:
        bare = "".join(line for line in sentence.to_conllu().splitlines(True) if not line.startswith("#"))
        assert Doc.from_conllu(bare).sentences[0].text == sentence.text


def test_words_make_a_document_and_its_columns():
    doc = Doc.from_words([["New York", {"form": "wins", "feats": {"Tense": "Pres"}, "head": 0}], ["e\u0301"]])
    first, second, _ = doc.words
    assert (first.upos, first.head, first.feats, second.feats, second.head) == (None, None, {}, {"Tense": "Pres"}, 0)
    columns = {name: column.tolist() for name, column in doc.columns().items()}
    assert list(columns)[:3] == ["sentence", "id", "form"] and columns["form"] == ["New York", "wins", "e\u0301"]
    assert (columns["sentence"], columns["id"], columns["head"]) == ([0, 0, 1], [1, 2, 1], [-1, 0, -1])


def test_every_form_of_input_gives_the_same_trees(model, tmp_path):
    text = blanked(TEST.read_text(), 2, 3, 4, 5, 6, 7)
    (tmp_path / "in").write_text(text)
    model.parse_files(tmp_path / "in", tmp_path / "out")
    expected = (tmp_path / "out").read_text()
    assert model(text).to_conllu() == model(Doc.from_conllu(text)).to_conllu() == expected
    assert (
        syntax(model(WORDS).to_conllu())
        == syntax(expected)
        == syntax(model(arcwise.read(TEST), retag=True).to_conllu())
    )
    assert all(0 <= float(word.misc["HeadProb"]) <= 1 for word in model(WORDS, confidence=True).words)


@pytest.mark.parametrize("options", [{}, {"threads": 3}, {"k_best": 3}])
def test_pipe_gives_what_single_calls_do(model, options):
    texts = [[words] for words in WORDS] * 5 + [[], WORDS, Doc.from_words(WORDS[:2]), "", "# note\n1\tGo\t_\t_\t_\t_"]
    docs = list(model.pipe(texts, **options))
    assert [doc.to_conllu() for doc in docs] == [model(text, **options).to_conllu() for text in texts]
    assert [[word.form for word in doc.words] for doc in docs[:3]] == [
        words * options.get("k_best", 1) for words in WORDS[:3]
    ]


def test_pipe_is_lazy_and_names_the_text_at_fault(model):
    assert len(list(itertools.islice(model.pipe(itertools.repeat(WORDS)), 3))) == 3
    good = Doc.from_words(WORDS).to_conllu()
    with pytest.raises(DataError, match="text 8, line 2: ID 3"):
        list(model.pipe([good] * 7 + ["1\ta\t_\t_\t_\t_\n3\tb\t_\t_\t_\t_\n"]))


def test_training_scoring_and_voting_need_no_files():
    train, dev, gold = map(arcwise.read, (TRAIN, DEV, TEST))
    model = arcwise.train("malt", train, dev=dev, config="fast")
    assert model.digest() == arcwise.train("malt", TRAIN, dev=DEV, config="fast").digest()
    members = [own(gold) for own in (model, trained("mst:fast"), trained("malt"))]
    scores = arcwise.evaluate(gold, *members, arcwise.vote(*members), by="label")
    assert all(system["LAS"] > 60 for system in scores.systems) and "nsubj" in scores.breakdowns["label"].bins
    assert syntax(arcwise.vote(members[0], gold, weights=[1, 2]).to_conllu()) == syntax(gold.to_conllu())


def test_models_and_documents_can_be_pickled(model):
    doc = model(WORDS)
    copy, doc_copy, part = pickle.loads(pickle.dumps([model, doc, list(model.pipe([WORDS[:1], WORDS[1:]]))[1]]))
    assert copy(WORDS).to_conllu() == doc_copy.to_conllu() == doc.to_conllu() and copy.training == model.training
    assert np.array_equal(doc_copy.columns()["head"], doc.columns()["head"]) and len(part.sentences) == len(WORDS) - 1


def test_what_a_prompt_and_a_notebook_show(model):
    doc = model([["<b>", "bark"] * 40])
    shown = [model, doc, doc.sentences, doc.sentences[0], next(doc.words), arcwise.evaluate(doc, doc)]
    assert repr(model) == "<Model: tagger, mst>" and all(len(repr(thing)) < 90 for thing in shown)
    for thing in (doc, doc.sentences[0]):
        assert "<b>" in [element.text for element in ElementTree.fromstring(thing._repr_svg_()).iter()]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (["Dogs", "bark"], {}, "a sentence is a list of words"),
        ([[]], {}, "at least one word"),
        ([["a\tb"]], {}, "cannot hold a tab"),
        ([[""]], {}, "not empty"),
        ([[3]], {}, "a word is a string"),
        (3, {}, "not int"),
        (WORDS, {"threads": 0}, "threads is"),
        (WORDS, {"k_best": 0}, "from 1 to"),
    ],
)
def test_wrong_arguments_are_explained(model, text, options, message):
    with pytest.raises(UsageError, match=message):
        model(text, **options)


def test_wrong_training_arguments_are_explained():
    for arguments, options, message in [
        (["malt", 3], {}, "a file's path or a Doc"),
        (["malt", TRAIN], {"sed": 1}, "sed"),
    ]:
        with pytest.raises(UsageError, match=message):
            arcwise.train(*arguments, **options)


def test_a_tagger_fills_the_gaps_and_follows_a_correction(model):
    def tag(**cells):
        return model([["The", {"form": "walks", **cells}, "end", "."]]).sentences[0].words[1]

    noun, verb = tag(upos="NOUN"), tag(upos="VERB")
    assert (noun.upos, noun.xpos[:2], "Tense" in noun.feats) == ("NOUN", "NN", False)
    assert (verb.upos, verb.xpos[:2], "VerbForm" in verb.feats) == ("VERB", "VB", True)
    assert "VerbForm" in tag(upos="VERB", xpos="NNS").feats
    assert (tag(xpos="VBZ", lemma="stroll").upos, tag(lemma="stroll").lemma) == ("VERB", "stroll")


def test_a_tagger_leaves_finished_sentences_alone(model):
    text = TRAIN.read_text() + blanked(DEV.read_text(), 2, 3, 4, 5)
    with pytest.warns(UserWarning, match="only fills gaps"):
        assert model.tag(text) == TRAIN.read_text() + model.tag(DEV.read_text(), retag=True)


def test_set_reaches_every_stage_and_info_shows_them():
    settings = ["parser.epochs=2", "tagger.folds=2", "guide1.epochs=3"]
    stack = arcwise.stack(TRAIN, "mst:fast", ["malt:fast"], settings=settings, folds=2, dev=DEV)
    assert (stack.settings["epochs"], stack.settings["tagger"]["folds"]) == (2, 2)
    assert stack.step("guide1").stage.steps[0].settings["epochs"] == 3
    facts = stack.describe()
    assert (facts["stages"], facts["version"]) == (["tagger", "guide1", "parser"], arcwise.__version__)
    assert facts["training"]["files"] == [TRAIN.name] and facts["tagger"]["reads"] == "FORM"
    scores = arcwise.evaluate(DEV, stack(arcwise.read(DEV), retag=True)).systems[0]
    assert all(facts["training"]["dev scores"][name] == round(scores[name], 2) for name in ("UPOS", "LAS"))
