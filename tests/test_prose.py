"""Running text through every door: nothing is lost, and the way that it comes in changes nothing."""

import gzip
import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models import DEV, INPUTS, TEST, TRAIN, trained
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
from arcwise.adaptation.interpolation import interpolate
from arcwise.errors import DataError, UsageError
from arcwise.system.threads import Pause, Threads
from arcwise.treebank import prose
from arcwise.treebank.blocks import Block
from arcwise.treebank.reader import ReadOptions, cutter, map_blocks

STORY = arcwise.read(TEST).text
AWKWARD = (
    "\ufeff \tShe said:\u00a0\u201cno|\\\u201d\r\nto us.\r\n\r\n\r\n # It's\x0c\u200b 3\u2028o'clock_ \U0001f600\n \n"
)
PIECES = [
    *"a B.,!'\t\n\r|\\#_",
    "\n\n",
    "\r\n",
    " the",
    "don't",
    "\u0301",
    "\u200b",
    "\u200d",
    "\ufeff",
    "\u3000",
    "\x07",
]
PIECES += ["\U0001f600", "\ufe0f", "\u0e01\u0e33", "\u0915\u094d", "http://a.b/", "a@b.org", "\U000e0001", "\u0600"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(exclude_characters="\0", codec="utf-8"), max_size=40).map(
    "".join
)


@pytest.fixture(scope="module")
def model():
    return trained("pipeline:fast")


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("prose") / "en.model")
    return path


def rebuilt(conllu):
    """By the rules of the UD documentation, apart from the code under test."""

    def unescaped(value):
        plain = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
        return re.sub(r"\\(u....|.)", lambda match: plain.get(match[1]) or chr(int(match[1][1:], 16)), value)

    text, covered = "", 0
    for row in (line.split("\t") for line in conllu.split("\n") if not line.startswith("#")):
        if len(row) == 1:
            covered = 0
        elif int(row[0].partition("-")[0]) > covered:
            covered, misc = int(row[0].rpartition("-")[2]), dict(item.partition("=")[::2] for item in row[9].split("|"))
            form = unescaped(misc["SpacesInToken"]) if "SpacesInToken" in misc else row[1]
            after = "" if "SpaceAfter" in misc else unescaped(misc.get("SpacesAfter", " "))
            text += unescaped(misc.get("SpacesBefore", "")) + form + after
    return text


def has_word(text):
    return any(not own.isspace() and unicodedata.category(own) not in ("Cc", "Cf") for own in text)


@settings(max_examples=300)
@given(texts.filter(has_word), st.sampled_from(["raw", "lines"]))
def test_nothing_is_lost(text, format):
    doc = trained("tokenize")(text, format=format, offsets=True)
    assert rebuilt(doc.to_conllu()) == doc.text == text
    for token in (token for sentence in doc.sentences for token in sentence.tokens):
        assert token.misc["TokenRange"] == f"{token.start}:{token.end}"
        assert text[token.start : token.end] == token.form
        assert token.form == token.form.strip() != ""


def in_chunks(chunks, format):
    options = ReadOptions(format=format, tokenizer=trained("tokenize").stages[0], offsets=True)
    return b"".join(map_blocks(cutter("text", options)(chunks), lambda batch: batch.text, options, Threads(1)))


@settings(max_examples=300)
@given(texts, st.sampled_from(["raw", "lines"]), st.integers(1, 9), st.sampled_from([8, 30, prose.PROSE_BYTES]))
def test_pauses_and_chunks_change_nothing(text, format, size, block_bytes):
    data = (text + "end").encode()
    chunks = [item for at in range(0, len(data), size) for item in (data[at : at + size], Pause.PAUSE)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prose, "PROSE_BYTES", block_bytes)
        patch.setattr(prose, "WINDOW", block_bytes // 2)
        whole = in_chunks([data], format)
        assert in_chunks(chunks, format) == whole
    assert rebuilt(whole.decode()) == data.decode()


def test_a_paragraph_is_answered_before_the_next_comes():
    def chunks():
        yield from (b"Birds sing.\n\n", Pause.PAUSE)
        pytest.fail("it waited for more")

    options = ReadOptions(format=None, tokenizer=trained("tokenize").stages[0])
    assert (
        next(block for block in cutter("-", options)(chunks()) if isinstance(block, Block)).text == b"Birds sing.\n\n"
    )


@pytest.mark.parametrize("format", ["raw", "lines"])
def test_the_validator_accepts_the_output(run, saved, tmp_path, format):
    for name, text in ("a.txt", AWKWARD + STORY), ("b c.txt", "No line end"), ("d.txt", AWKWARD):
        (tmp_path / name).write_bytes(text.encode())
    files = sorted(tmp_path.iterdir())
    run("parse", *files, "-m", saved, "--offsets", "--format", format, "-o", tmp_path / "out.conllu")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "en", "--level", "2", tmp_path / "out.conllu"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert run("convert", tmp_path / "out.conllu", "--to", "raw").stdout_bytes == b"".join(map(Path.read_bytes, files))


def test_comments_tell_the_place(model):
    doc = model("Birds sing. She opened\nthe window.\n\n  The kettle boiled.")
    assert [sentence.comments for sentence in doc.sentences] == [
        ["# newdoc", "# newpar", "# sent_id = 1:1", "# text = Birds sing."],
        ["# sent_id = 1:13", "# text = She opened the window."],
        ["# newpar", "# sent_id = 4:3", "# text = The kettle boiled."],
    ]
    lines = model("Birds sing. We go.\nShe\n\nleft", format="lines").sentences
    assert [(own.text, "# newpar" in own.comments) for own in lines] == [
        ("Birds sing. We go.", True),
        ("She", False),
        ("left", True),
    ]


def test_threads_shards_clusters_and_folders_agree(run, saved, tmp_path):
    text = (STORY + "\n\n") * 60 + (STORY + " é ") * 200 + "\n\n" + STORY
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(text.encode()))
    parse = "parse", tmp_path / "a.txt", tmp_path / "b.txt.gz", "-m", saved, "--offsets"
    whole = run(*parse, "--threads", 1).stdout
    assert rebuilt(whole) == text * 2
    assert run(*parse, "--threads", 3).stdout == whole
    assert run(*parse, "--cluster", "local", "--threads", 2).stdout == whole
    shards = [run(*parse, "--shard", f"{number}/4").stdout for number in range(1, 5)]
    assert sum(map(bool, shards)) > 2
    assert "".join(shards) == whole
    run(*parse, "--output-dir", tmp_path / "out")
    alone = run("parse", "-m", saved, "--offsets", input=text).stdout
    assert (tmp_path / "out" / "a.conllu").read_text() == alone
    assert gzip.decompress((tmp_path / "out" / "b.conllu.gz").read_bytes()).decode() == alone


@pytest.mark.parametrize("piece", ["a.", "and then we left ", "x", "\u0301", "a@", "://", " " * 70_000 + "a"])
def test_text_without_a_line_break(piece):
    text = piece * (300_000 // len(piece))
    doc = trained("tokenize")(text)
    assert doc.text == text
    assert doc.columns()["id"].max() <= 300


def test_endless_white_space_and_lines_are_refused(model):
    with pytest.raises(DataError, match="line 1: white space goes on"):
        model("a" + " " * 3_000_000 + "b")
    with pytest.raises(DataError, match="line 2: one line"):
        model("a\n" + "b " * 1_500_000, format="lines")
    with pytest.raises(DataError, match=r"line 2.*more than 10,000 words"):
        model("a\n" + "b " * 50_000 + "\nc", format="lines")


def test_encodings(run, saved):
    text = "Birds sing.\nThe café\nis closed."
    expected = run("parse", "-m", saved, input=text.encode()).stdout
    assert (
        run("parse", "-m", saved, "--encoding", "utf-16", input=text.encode("utf-16")).stdout_bytes.decode("utf-16")
        == expected
    )
    for encoding, line in ("latin-1", 2), ("utf-16", 1):
        result = run("parse", "-m", saved, input=text.encode(encoding))
        assert result.exit_code == 1
        assert re.search(f"line {line}.*--encoding", result.stderr)


@pytest.mark.parametrize(
    "path",
    sorted(path for path in INPUTS.glob("*/*") if path.suffix not in (".txt", ".vec")),
    ids=lambda path: path.name,
)
def test_a_conll_file_is_never_taken_for_prose(run, saved, path):
    format = ["--format", "malttab" if path.suffix == ".tab" else "conllu"]
    guessed, told = (run("parse", "-q", "-m", saved, *more, input=path.read_bytes()) for more in ([], format))
    assert (guessed.exit_code, guessed.stdout_bytes) == (told.exit_code, told.stdout_bytes)


@pytest.mark.parametrize(
    "text", ["1 Introduction to the theory of parsing", "# A heading", "1\tIntroduction\t5\n2\tThe method\t9\n", "1984"]
)
def test_prose_that_starts_like_conll(model, text):
    assert model(text).text == text
    assert model(text).sentences[0].comments[0] == "# newdoc"


def test_the_format_decides(model):
    assert model(TEST.read_text(), format="raw").text == TEST.read_text()
    with pytest.raises(DataError, match="not CoNLL"):
        model("Birds sing.", format="conllu")
    with pytest.raises(UsageError, match="needs a model with a tokenizer"):
        trained("malt:fast")("Birds sing.", format="raw")
    with pytest.raises(UsageError, match="--offsets is for running text"):
        model("Birds sing .", format="text", offsets=True)


def test_pipe_gives_what_calls_give(model):
    texts = [STORY, "", "Birds", "sing.", AWKWARD, " ", STORY * 150, TEST.read_text(), "www", ".example.org"] * 2
    docs = list(model.pipe(texts, offsets=True))
    assert [doc.to_conllu() for doc in docs] == [model(text, offsets=True).to_conllu() for text in texts]
    assert [docs[4].text[word.start : word.end] for word in docs[4].words] == [word.form for word in docs[4].words]
    with pytest.raises(DataError, match=r"text 4, .*line 2"):
        list(model.pipe(["a", "b", "c", "d\n\ud800", "e"]))


def test_k_best_trees_of_prose():
    doc = trained("pipeline parser=mst:fast")(text := "She opened the window. The kettle boiled.", k_best=8)
    assert len(doc.sentences) == 16
    assert doc.text == text
    assert all(text[word.start : word.end] == word.form for word in doc.words)


def test_convert_writes_text(run, tmp_path):
    rows = [
        "# newpar",
        "1-2\tDon't\t_",
        "1\tDo\t_",
        "2\tn't\t_",
        "3\tNew York\tSpaceAfter=No",
        "3.1\tx\t_",
        "4\t!\t_",
        "",
    ]
    rows += ["1\tGo\tSpaceAfter=No", "", "# newpar", "1\tNow\t_", ""]
    source = "\n".join(re.sub(r"\t(?=[^\t]*$)", "\t_" * 7 + "\t", row) for row in rows) + "\n"
    written = {format: run("convert", "--to", format, input=source).stdout for format in ("raw", "lines", "text")}
    assert written == {
        "raw": "Don't New York! Go\n\nNow\n",
        "lines": "Don't New York!\nGo\nNow\n",
        "text": "Do n't New_York !\nGo\nNow\n",
    }
    (path := tmp_path / "gold.conllu").write_text(source)
    for arguments in [path, "-o", path], [TEST, "-o", path]:
        assert run("convert", *arguments, "--to", "raw").exit_code == 2
    assert path.read_text() == source


def test_one_command_trains_and_one_parses(run, tmp_path):
    path, settings = (
        tmp_path / "model",
        ["--set", "tagger.folds=2", "--set", "parser.epochs=2", "--set", "tokenizer.epochs=9"],
    )
    assert run("train", TRAIN, "--dev", DEV, "-m", path, *settings).exit_code == 0
    stored = arcwise.load(path).settings
    assert (stored["tagger"]["folds"], stored["epochs"], stored["tokenizer"]["epochs"]) == (2, 2, 9)
    assert [step.kind for step in arcwise.load(path).steps] == ["tokenizer", "tagger", "mst"]
    run("parse", "-m", path, "-o", tmp_path / "parsed.conllu", input=STORY)
    (scores,) = json.loads(run("evaluate", TEST, tmp_path / "parsed.conllu", "--json").stdout)["systems"]
    assert scores["Words"] > 95
    assert scores["LAS"] > 50


def test_printed_settings_train_the_same_pipeline(run, model, tmp_path):
    (tmp_path / "same.yaml").write_text(run("config", "pipeline", "fast").stdout)
    assert arcwise.train("pipeline", TRAIN, config=tmp_path / "same.yaml").digest() == model.digest()
    assert arcwise.train("malt", TRAIN, tokenizer=True).digest() == model.digest()


def test_other_ways_to_a_model_keep_the_tokenizer(saved):
    stack = arcwise.stack(TRAIN, "mst:fast", ["malt:fast"], folds=2, tokenizer=True)
    for model in stack, fine_tune(saved, DEV), interpolate(saved, saved):
        parsed = model.parse(STORY)
        assert all(is_tree(heads_of(rows)) for rows in sentences(parsed))
        assert rebuilt(parsed) == STORY


def test_self_training_takes_prose(run, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)
    arguments = "--unlabeled", tmp_path / "story.txt", "--select", "all", "-m", tmp_path / "model"
    assert run("adapt", "self-train", TRAIN, *arguments).exit_code == 0
    model = arcwise.load(tmp_path / "model")
    assert model.training["model-labelled words"] > 100
    assert len(sentences(model.parse("Birds sing. The kettle boiled."))) == 2


def test_curly_quotes_are_read_as_the_straight_ones_of_training(model):
    straight, curly = (model(f"She didn{mark}t open the window.").columns() for mark in "'\u2019")
    assert all((straight[name] == curly[name]).all() for name in ("upos", "lemma", "feats", "head", "deprel"))


def test_a_ud_treebank_without_punctuation_still_gets_it_right():
    def unpunctuated(sentence):
        words = [word for word in sentence.words if word.upos != "PUNCT"]
        ids = {0: 0} | {word.id: number for number, word in enumerate(words, 1)}
        return [{"form": w.form, "upos": w.upos, "head": ids[w.head], "deprel": w.deprel} for w in words]

    bare = arcwise.Doc.from_words([*map(unpunctuated, arcwise.read(TRAIN).sentences)] * 3)
    doc = arcwise.train("pipeline", bare, config="fast")("She opened the window, and the kettle boiled.")
    assert [word.form for word in doc.words if word.upos == "PUNCT" and word.deprel == "punct"] == [",", "."]


def test_a_word_in_place_of_spaces_is_no_text():
    rows = "1\tup\t_\t_\t_\t_\t_\t_\t_\tSpacesAfter=No|SpaceAfter=No\n2\t!\t_\t_\t_\t_\t_\t_\t_\t_\n"
    assert rebuilt(rows) == "up! "


def test_a_broken_escape_in_the_spacing_stays_as_it_is():
    doc = arcwise.Doc.from_conllu("1\tHi" + "\t_" * 7 + "\tSpacesAfter=\\u00\U00010000\\u00A0\n")
    assert doc.text == "Hi\\u00\U00010000\u00a0"
