"""Several annotations of the same sentences, read in step."""

import pytest

from arcwise.errors import DataError, UsageError
from arcwise.treebank import Field, ReadOptions, blocks, read_batches, read_treebank
from arcwise.treebank.aligned import check_aligned, read_aligned

BROKEN = "1\tbroken\n\n"
SKIPPING = ReadOptions(skip_invalid=True)


def text_of(*sentences, lemma="_"):
    return "".join(
        "".join(f"{i}\t{form}\t{lemma}\tX\t_\t_\t0\troot\t_\t_\n" for i, form in enumerate(words.split(), 1)) + "\n"
        for words in sentences
    )


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*texts):
        names = list("abc"[: len(texts)])
        for name, text in zip(names, texts, strict=True):
            (tmp_path / name).write_text(text, encoding="utf-8")
        return names

    return write


def forms(batch):
    return [[row[Field.FORM] for row in batch.fields(i)] for i in range(batch.n_sentences)]


def test_members_keep_step_whatever_their_blocks_and_files(files, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)
    words = [f"w{i} x" for i in range(60)]
    a, b, c = files("# alone\n\n" + text_of(*words), text_of(*words[:25], lemma="long" * 20), text_of(*words[25:]))
    steps = list(read_aligned([a, [b, c], a]))
    assert len(steps) > 5
    assert [step[0].text for step in steps] == [batch.text for batch in read_batches(a)]
    assert all(forms(first) == forms(second) == forms(third) for first, second, third in steps)


@pytest.mark.parametrize("block_bytes", [20, 1000])
@pytest.mark.parametrize(
    ("other", "message"),
    [
        (["p q", "r z", "y"], "b, line 5: word 2 is 'z', but in a, line 5, word 2 is 's'"),
        (["p q", "r", "s t"], "b, line 4: the sentence ends after word 1, but in a, line 5, word 2 is 's'"),
        (["p q r", "s", "t"], "b, line 3: word 3 is 'r', but in a, line 2, the sentence ends after word 2"),
        (["p q", "r s"], "a, line 7: a sentence starts here, but b has no words after line 5"),
        (["p q", "r s", "t", "u"], "b, line 9: a sentence starts here, but a has no words after line 7"),
        ([], "a, line 1: a sentence starts here, but .* has no sentences"),
    ],
)
def test_the_first_difference_is_refused(files, monkeypatch, block_bytes, other, message):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    a, b = files(text_of("p q", "r s", "t"), text_of(*other))
    with pytest.raises(DataError, match=message):
        list(read_aligned([a, b]))
    with pytest.raises(DataError, match=message):
        check_aligned(read_treebank(a), read_treebank(b))


def test_the_earliest_difference_of_any_member_is_named(files):
    with pytest.raises(DataError, match=r"^c, line 1"):
        list(read_aligned(files(text_of("p", "q"), text_of("p", "z"), text_of("z", "q"))))


def test_forms_are_compared_in_nfc(files):
    [(first, other)] = read_aligned(files(text_of("caf\u00e9"), text_of("cafe\u0301")))
    assert forms(first) != forms(other)


def test_a_sentence_must_be_skipped_in_every_member(files):
    skipping = text_of("p") + BROKEN + text_of("r")
    [(first, other)] = read_aligned(files(skipping, skipping), SKIPPING)
    assert (first.text.decode(), other.n_sentences) == (skipping, 2)
    with pytest.raises(DataError, match="invalid in every file, so see to b, line 3"):
        list(read_aligned(files(text_of("p", "q", "r"), skipping), SKIPPING))


def test_standard_input_is_read_once():
    with pytest.raises(UsageError, match="only one"):
        list(read_aligned(["-", "-"]))
