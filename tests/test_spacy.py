import pickle
import subprocess
import sys

import pytest
import spacy
from models import trained

from arcwise.errors import UsageError

TEXT = "  The kettle boiled.\n\nShe didn't  open the window. \n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("spacy") / "en.model"
    trained("pipeline:fast").save(path)
    return str(path)


def pipeline(path, *earlier, **config):
    import arcwise.compat.spacy  # noqa: F401  (the entry point has a test of its own)

    nlp = spacy.blank("en")
    for name in earlier:
        nlp.add_pipe(name)
    nlp.add_pipe("arcwise", config={"model": path, **config})
    return nlp


def annotation(doc):
    return [(t.text, t.pos_, t.tag_, t.lemma_, str(t.morph), t.dep_, t.head.text) for t in doc if not t.is_space]


@pytest.mark.parametrize("tokens", ["spacy", "arcwise"])
def test_a_doc_gets_the_models_annotation(path, tokens):
    doc = pipeline(path, tokens=tokens)(TEXT)
    expected = [
        (
            *(word.form, word.upos, word.xpos, word.lemma, "|".join(map("=".join, word.feats.items()))),
            word.deprel if word.head else "ROOT",
            (word.parent or word).form,
        )
        for word in trained("pipeline:fast")(TEXT).words
    ]
    assert doc.text == TEXT
    assert annotation(doc) == expected
    assert [sentence.text.strip() for sentence in doc.sents] == ["The kettle boiled.", "She didn't  open the window."]


def test_given_tokens_and_sentences_are_kept(path):
    nlp = pipeline(path)
    doc = spacy.tokens.Doc(nlp.vocab, ["New York", "sleeps", ".", "Birds", "sing"], sent_starts=[1, 0, 0, 0, 1])
    assert [sentence.text for sentence in nlp(doc).sents] == ["New York sleeps . Birds", "sing"]


def test_a_token_that_is_spelled_otherwise_stays_one(tmp_path):
    rows = ["1\tVem\t_\tVERB\t_\t_\t0\troot", "2-3\tda\t_\t_\t_\t_\t_\t_", "2\tde\tde\tADP\t_\t_\t4\tcase"]
    rows += ["3\ta\to\tDET\t_\t_\t4\tdet", "4\trua\t_\tNOUN\t_\t_\t1\tobl"]
    (tmp_path / "pt.conllu").write_text(("\n".join(rows) + "\n\n" + rows[0] + "\n\n") * 30)
    trained("pipeline:fast", tmp_path / "pt.conllu").save(tmp_path / "pt.model")
    doc = pipeline(str(tmp_path / "pt.model"), tokens="arcwise")("Vem da rua")
    assert [(token.text, token.head.text) for token in doc] == [("Vem", "Vem"), ("da", "rua"), ("rua", "Vem")]


@pytest.mark.parametrize("tokens", ["spacy", "arcwise"])
def test_pipe_keeps_order_and_context(path, tokens):
    nlp, texts = pipeline(path, "sentencizer", tokens=tokens), [TEXT, "", " \n", "Birds sing"]
    results = list(nlp.pipe(zip(texts, range(4), strict=True), as_tuples=True, batch_size=3))
    assert [(doc.text, number) for doc, number in results] == list(zip(texts, range(4), strict=True))
    assert [annotation(doc) for doc, _ in results] == [annotation(nlp(text)) for text in texts]


def test_a_saved_pipeline_holds_the_model_and_is_found_by_the_entry_point(path, tmp_path):
    trained("pipeline:fast").save(tmp_path / "moved.model")
    nlp = pipeline(str(tmp_path / "moved.model"))
    nlp.to_disk(tmp_path / "nlp")
    (tmp_path / "moved.model").unlink()
    expected = annotation(nlp(TEXT))
    code = f"import spacy; print([t.dep_ for t in spacy.load('nlp')({TEXT!r}) if not t.is_space])"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == str(
        [row[5] for row in expected]
    )
    assert annotation(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected
    assert annotation(pipeline(None).from_bytes(nlp.to_bytes())(TEXT)) == expected


def test_a_missing_model_is_explained():
    with pytest.raises(UsageError, match="name a model"):
        pipeline(None)("Hi")
