import bz2
import gzip
import io
import lzma
import os
import threading
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcwise._core.text.batch import BAD_HEAD
from arcwise._core.text.scanner import MAX_LINE_BYTES, MAX_WORDS
from arcwise.errors import DataError, UsageError
from arcwise.treebank import Batch, Field, ReadOptions, blocks, map_batches, read_batches, read_text, read_treebank

INPUTS = Path(__file__).parent / "inputs"
CLEAN = (INPUTS / "clean.conllu").read_bytes()
SKIP = ReadOptions(skip_invalid=True)


def word(number, form="w", head=0):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n"


def column(batch, field):
    codes, names = batch.strings(field)
    return [names[code] for code in codes]


def comments(text):
    return [line for line in text.replace(b"\xef\xbb\xbf", b"").splitlines() if line.startswith(b"#")]


def outcome(text, options, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        try:
            batch = read_text(text, "f", options)
        except DataError as error:
            return str(error)
    places = [str(batch.error("here", sentence, 0)) for sentence in range(batch.n_sentences)]
    return batch.text, places, list(map(str, batch.problems)), column(batch, Field.FORM), batch.multiword_tokens()


@pytest.mark.parametrize("path", sorted(INPUTS.glob("same/*")), ids=lambda path: path.name)
def test_untidy_files_read_like_the_clean_one(path):
    batch, clean = read_treebank([path]), read_text(CLEAN)
    assert batch.starts.tolist() == [0, 6, 14, 21]
    for field in Field.ID, Field.FORM, Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS:
        assert column(batch, field) == column(clean, field)
    for sentence in batch.text.removesuffix(b"\n\n").split(b"\n\n"):
        rows = [line.split(b"\t") for line in sentence.split(b"\n") if not line.startswith(b"#")]
        assert rows and all(len(row) == 10 and all(row) for row in rows)
    assert b"\r" not in batch.text and b"\xef\xbb\xbf" not in batch.text
    assert comments(batch.text) == comments(CLEAN if path.suffix == ".gz" else path.read_bytes())


@pytest.mark.parametrize("path", sorted(INPUTS.glob("keep/*")), ids=lambda path: path.name)
def test_legal_files_are_kept(path):
    assert read_treebank([path]).text == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("latin-1.conllu", "line 11: .*not UTF-8.*--encoding"),
        ("utf-16.conllu", "line 1: .*not UTF-8.*--encoding"),
        ("missing-column.conllu", "sentence s2, line 14: .*9 columns where the others have 10"),
        ("sentences-run-together.conllu", "line 7: IDs start again, so a blank line is missing"),
        ("id-gap.conllu", "line 14: ID 9 where 3 was expected"),
        ("plain-text.txt", "line 1: .*not CoNLL.*CoNLL-U or CoNLL-X"),
        ("cut-short.conllu.gz", "the compressed file ends early"),
        ("absent.conllu", "cannot be read: No such file"),
    ],
)
def test_bad_files_are_refused(name, message):
    with pytest.raises(DataError, match=f"{name}.*{message}"):
        read_treebank([INPUTS / "refuse" / name])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (word(1).replace("\tX", "") + word(2), "line 1: .*9 columns where the others have 10"),
        (word(1) + word(2, "a\tb"), "line 2: .*11 columns where the others have 10"),
        ("1\ta\tb\n2\ta\tb\n", "line 1: .*3 columns"),
        ("1\ta\t_\tX\t_\t_\t0\troot\n" + word(2), "line 1: .*8 columns where the others have 10"),
        (word(0), "ID 0 where 1 was expected"),
        (word("1-3") + word(1) + word(2), "line 1: .*1-3 runs past"),
        (word("1-2") + word(1) + word("2-3") + word(2) + word(3), "line 3: .*overlaps"),
        (word(1) + word("2.1"), "line 2: ID 2.1"),
        (word("0.1"), "no words"),
        (word("ID") + word(1), "line 1: .*starts with 'ID'"),
        (word("9" * 30), "not CoNLL"),
        (
            "# global.columns = ID FORM UPOS LEMMA XPOS FEATS\n" + word(1),
            "line 2: this line has 10 columns where the file declares 6",
        ),
        (word(1).encode("utf-16-le"), "line 1: .*--encoding"),
        (word(1, "\ud800"), "not UTF-8"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(DataError, match=message):
        read_text(text)


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b"\r\r\n"])
def test_line_ends(line_end):
    for block_bytes in 1, 7, 1 << 20:
        assert outcome(CLEAN.replace(b"\n", line_end), SKIP, block_bytes) == outcome(CLEAN, SKIP, 1 << 20)


def test_spaces_around_cells_go_but_a_word_of_spaces_stays():
    batch = read_text(" 1 \t a b \t \tX \t_\t_\t0\troot\t_\t_ \n")
    assert batch.fields(0) == [["1", "a b", " ", "X", "_", "_", "0", "root", "_", "_"]]


def test_lone_comments_are_kept_without_an_empty_sentence():
    batch = read_text(f"# a\n\n\n# b\n{word(1)}\n# c\n\n# d")
    assert batch.text.decode() == f"# a\n# b\n{word(1)}\n# c\n# d\n"
    assert batch.error("", 0).line == 5


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_encodings(encoding):
    text = (INPUTS / "refuse" / f"{encoding}.conllu").read_bytes()
    assert outcome(text, ReadOptions(encoding), 5) == outcome(CLEAN, ReadOptions(), 1 << 20)


def test_wrong_encodings():
    with pytest.raises(DataError, match=r"line 11: .*not ASCII"):
        read_text(CLEAN, "f", ReadOptions("ascii", skip_invalid=True))
    with pytest.raises(DataError, match="--encoding"):
        read_text(CLEAN, "f", ReadOptions("utf-16"))
    for name in "klingon", "hex":
        with pytest.raises(UsageError, match=name):
            ReadOptions(name)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_standard_input(compress, monkeypatch):
    def read(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return read_treebank(["-"])

    packed = compress(CLEAN)
    assert read(packed + packed).text == CLEAN * 2
    with pytest.raises(DataError, match="standard input: the compressed file ends early"):
        read(packed[:-9])
    with pytest.raises(DataError, match="standard input: the compressed file"):
        read(packed[:40] + bytes(40) + packed[80:])


CELLS = st.text("aeA<_# \u00e9\u0301\u0327\u0338\u0627\u0653\u1100\u1161\u11a8\u212a\u2028\U0001f600", min_size=1)


@given(st.lists(st.tuples(CELLS, st.integers(1, 20)).map(lambda pair: pair[0] * pair[1]), min_size=1))
def test_fields_are_kept_and_strings_are_nfc(forms):
    forms = [form.strip(" ") or "x" for form in forms]
    batch = read_text("".join(word(number, form) for number, form in enumerate(forms, 1)))
    normal = [unicodedata.normalize("NFC", form) for form in forms]
    assert [row[Field.FORM] for row in batch.fields(0)] == forms
    assert column(batch, Field.FORM) == normal
    assert batch.strings(Field.FORM)[1] == list(dict.fromkeys(normal))
    assert (batch.canonical is None) == (normal == forms)


def test_a_pile_of_accents_is_left_alone():
    pile = "a" + "\u0301\u0327" * 100_000
    assert column(read_text(word(1, pile) + word(2, "e\u0301")), Field.FORM) == [pile, "\u00e9"]


PIECES = [
    b"\n",
    b"\n\n",
    b"\r",
    b"\r\n",
    b" ",
    b"\t",
    b"#",
    b"1",
    b"-",
    b".",
    b"\xef\xbb\xbf",
    b"\xcc\x81",
    b"\xe9",
    b"",
]


@given(
    st.lists(st.tuples(st.integers(0, 1600), st.integers(0, 3), st.sampled_from(PIECES)), max_size=6),
    st.integers(1, 300),
    st.booleans(),
)
def test_damaged_text_reads_the_same_wherever_it_is_cut(edits, block_bytes, skip_invalid):
    text = CLEAN + (INPUTS / "keep" / "range-and-empty-node.conllu").read_bytes()
    for at, n_removed, piece in edits:
        text = text[:at] + piece + text[at + n_removed :]
    options = ReadOptions(skip_invalid=skip_invalid)
    assert outcome(text, options, block_bytes) == outcome(text, options, 1 << 20)


@pytest.mark.parametrize("name", ["id-gap.conllu", "latin-1.conllu", "missing-column.conllu"])
def test_skipped_sentences_pass_through(name):
    path = INPUTS / "refuse" / name
    batch = read_treebank([path], SKIP)
    assert batch.text == path.read_bytes()
    assert batch.starts.tolist() == [0, 6, 13]
    assert [problem.sentence for problem in batch.problems] == ["s2"]


def test_positions_survive_concatenate_and_select():
    paths = [INPUTS / "same" / "decomposed-accents.conllu", INPUTS / "keep" / "range-and-empty-node.conllu"]
    batch = read_treebank(paths).select([3, 1, 3])
    assert str(batch.error("x", 2, 6)) == f"{paths[1]}, line 10: x"
    assert str(batch.error("x", 1)) == f"{paths[0]}, sentence s2, line 12: x"
    assert batch.multiword_tokens() == [(1, 2, "can't"), (16, 17, "can't")]
    assert column(batch, Field.FORM)[7] == "Zo\u00eb" and batch.fields(1)[0][1] == "Zoe\u0308"
    assert Batch.concatenate([]).n_words == batch.select([]).n_words == 0
    with pytest.raises(IndexError):
        batch.select([3])


def test_heads():
    assert read_text(word(1, head=2) + word(2, head=0) + word(3, head="_")).heads().tolist() == [2, 0, -1]
    for head, message in ("3", "HEAD 3 in a sentence of 2 words"), ("1.0", "not a whole number"), ("9" * 20, "HEAD 9"):
        batch = read_text(word(1) + word(2, head=head))
        assert batch.heads(strict=False).tolist() == [0, BAD_HEAD]
        with pytest.raises(DataError, match=f"line 2: .*{message}"):
            batch.heads()


def test_longest_sentence():
    text = "".join(word(number, f"w{number}") for number in range(1, MAX_WORDS + 1))
    assert read_text(text).strings(Field.FORM)[0].tolist() == list(range(MAX_WORDS))
    with pytest.raises(DataError, match="more than 10,000 words"):
        read_text(text + word(MAX_WORDS + 1))
    assert read_text(text + word(MAX_WORDS + 1) + "\n" + word(1), "f", SKIP).n_words == 1


class Endless(io.RawIOBase):
    def __init__(self, piece):
        self.text, self.period, self.n_read = piece * (1 << 20), len(piece), 0

    def readable(self):
        return True

    def readinto(self, buffer):
        assert self.n_read < 3 * MAX_LINE_BYTES
        chunk = self.text[self.n_read % self.period :][: len(buffer)]
        buffer[: len(chunk)] = chunk
        self.n_read += len(chunk)
        return len(chunk)


@pytest.mark.parametrize(
    ("piece", "options", "message"),
    [
        (b"x", ReadOptions(), "line 1: .*longer than 16 MB"),
        (b"x\n", ReadOptions(), "line 1: .*not CoNLL"),
        (b"###\n", ReadOptions(), "line 1: no blank line"),
        (b"x", SKIP, "line 1: no blank line"),
    ],
)
def test_endless_input_is_refused(piece, options, message, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Endless(piece))))
    with pytest.raises(DataError, match=message):
        list(read_batches(["-"], options))


@pytest.mark.parametrize("threads", [1, 3])
def test_results_and_errors_come_in_order(threads, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 700)
    path = tmp_path / "long.conllu"
    path.write_bytes(CLEAN * 50 + b"x" * 800 + b"\n\n" + CLEAN + b"y\n")
    texts = []
    with pytest.raises(DataError, match="line 1501: "):
        texts.extend(map_batches([path, tmp_path / "absent"], lambda batch: batch.text, threads=threads))
    assert len(texts) > 50 and (CLEAN * 50).startswith(b"".join(texts))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_slow_pipe_holds_nothing_back(threads, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    has_answer, answers = threading.Event(), []

    def converse():
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(CLEAN + CLEAN[:60])
            answers.append(has_answer.wait(30))
            pipe.write(CLEAN[60:])

    writer = threading.Thread(target=converse)
    writer.start()
    text = b""
    for part in map_batches([tmp_path / "pipe"], lambda batch: batch.text, threads=threads):
        text += part
        if text == CLEAN:
            has_answer.set()
    writer.join()
    assert answers == [True] and text == CLEAN * 2


def test_real_treebanks_are_kept(treebanks):
    paths = sorted(treebanks.glob("*/dev.conll*.gz"))
    assert paths
    for path in paths:
        text = gzip.decompress(path.read_bytes())
        batch = read_treebank([path])
        assert batch.text == text
        assert batch.n_words == sum(line.split(b"\t")[0].isdigit() for line in text.split(b"\n"))
