"""What the tokenizer learns, and the decisions that it never leaves to learning."""

import itertools
import pickle
import random
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import DEV, TEST, TRAIN, Messages, model_bytes, train, trained

import arcwise
from arcwise._core.prose.sentences import choose_ends
from arcwise.tokenizer.multiwords import collect_rules, expand


def cut(model, text, **options):
    """Sentences between bars, tokens between spaces, and a token's words between plus signs."""
    return " | ".join(
        " ".join("+".join(word.form.replace(" ", "_") for word in token.words) for token in sentence.tokens)
        for sentence in model(text, **options).sentences
    )


def treebank(sentences):
    """From the notation of `cut`, where ~ stands for no space and `form=a+b` is a multiword token."""
    lines = []
    for sentence in sentences:
        number = 1
        for item in sentence.replace("~", "~ ").split():
            misc = "SpaceAfter=No" if item.endswith("~") else "_"
            form, _, words = item.rstrip("~").replace("_", " ").partition("=")
            words = words.split("+") if words else []
            lines.append(f"{number}{f'-{number + len(words) - 1}' * bool(words)}\t{form}" + "\t_" * 7 + f"\t{misc}")
            lines += [f"{number + i}\t{word}" + "\t_" * 8 for i, word in enumerate(words)]
            number += len(words) or 1
        lines.append("")
    return arcwise.Doc.from_conllu("\n".join([*lines, ""]))


def learned(make_sentence, n_sentences=400, **options):
    chance = random.Random(1)
    return arcwise.train("tokenize", treebank(make_sentence(chance) for _ in range(n_sentences)), **options)


def nonsense(chance):
    return "".join(chance.choices("bcdfgklmoeu", k=chance.randint(3, 6)))


@pytest.fixture(scope="module")
def english(treebanks):
    return arcwise.train("tokenize", treebanks / "en_ewt" / "train.conllu.gz")


ASTRONAUT = "\U0001f469\U0001f3fd\u200d\U0001f680"
CASES = {
    "The beekeeper's hat fell.": "The beekeeper+'s hat fell .",
    "I can't. I can\u2019t.": "I ca+n't . | I ca+n\u2019t .",
    "Le cafe\u0301 ferme.": "Le cafe\u0301 ferme .",
    f"Done!\u2764\ufe0f {ASTRONAUT}": f"Done ! \u2764\ufe0f {ASTRONAUT}",
    "See https://example.org/a?b=1, or ann@example.org.": "See https://example.org/a?b=1 , or ann@example.org .",
    "Notice\n\nThe shop is\nclosed today.": "Notice | The shop is closed today .",
    "  Hi  there.\n \n\nBye.  \n": "Hi there . | Bye .",
    "ten\u00a0vans\u200b left the co\u00adop": "ten vans\u200b left the co\u00adop",
    "1 Introduction to the theory of parsing": "1 Introduction to the theory of parsing",
    "# A heading": "# A heading",
    "\u201cStop,\u201d she said\u2014twice.": "\u201c Stop , \u201d she said \u2014 twice .",
    "Mr. Li paid $3.50. He left": "Mr. Li paid $ 3.50 . | He left",
}


@pytest.mark.parametrize("text", CASES)
def test_english(english, text):
    assert cut(english, text) == CASES[text]
    assert english(text).text == text


def test_english_scores(english, treebanks):
    gold = treebanks / "en_ewt" / "dev.conllu.gz"
    scores = arcwise.evaluate(gold, english(arcwise.read(gold).text)).systems[0]
    assert scores["Words"] > 99.1
    assert scores["Sentences"] > 89.5


@pytest.mark.parametrize(
    "whole",
    [
        *("\U0001f1eb\U0001f1f7", "1\ufe0f\u20e3", "\U0001f468\u200d\U0001f469\u200d\U0001f467", "\u2639\ufe0f"),
        *("www.example.org/a_(b)", "https://example.org/K\u00f6ln#x", "a.b-c+d@mail.example.org"),
    ],
)
def test_emoji_and_addresses_are_whole_whatever_the_treebank(whole):
    assert cut(trained("tokenize"), f"We like ({whole}), {whole}").replace("| ", "") == f"We like ( {whole} ) , {whole}"


def test_neighbouring_flags_are_two():
    flag = "\U0001f1eb\U0001f1f7"
    assert cut(trained("tokenize"), flag * 2, format="lines") == f"{flag} {flag}"


@given(st.text("aé.,'- \u1e69\uac01\u0958!"))
def test_every_normal_form_is_cut_alike(text):
    composed, decomposed = (cut(trained("tokenize"), unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert unicodedata.normalize("NFC", decomposed) == composed


def test_a_script_without_spaces():
    words = ["กา", "แมว", "กิน", "ปลา", "นก", "บิน", "น้ำ", "มา"]
    model = learned(lambda chance: "~".join(chance.choices(words, k=6)))
    assert cut(model, "แมวกินปลานกบินน้ำ", format="lines") == "แมว กิน ปลา นก บิน น้ำ"


def test_words_with_spaces_keep_their_own_spacing():
    words = ["học_sinh", "đi", "thành_phố", "học", "về", "xe_đạp"]
    model = learned(lambda chance: " ".join(chance.choices(words, k=6)) + "~.")
    text = "học\n sinh đi học về thành phố."
    assert cut(model, text) == "học_sinh đi học về thành_phố ."
    assert model(text).text == text


def test_multiword_tokens_change_the_text_and_heed_the_context():
    def sentence(chance):
        middle = chance.choice(["vem das=de+as ruas", "mora nos=em+os campos", "ele nos viu", "fala"])
        return f"{nonsense(chance).title()} {middle} {nonsense(chance)}~."

    doc = (model := learned(sentence))(text := "Ana mora nos campos e ele nos viu. Das ruas.")
    assert cut(model, text) == "Ana mora em+os campos e ele nos viu . | De+as ruas ."
    assert [text[word.start : word.end] for word in doc.sentences[1].words] == ["Das", "Das", "ruas", "."]


def test_a_rule_carries_over_to_new_stems():
    rules = collect_rules(
        [(f"{stem}oo", (f"{stem}u", "a")) for stem in ("nang", "taam", "boob")] + [("al", ("a", "el"))]
    )
    assert [rule.form for rule in rules] == ["\noo", "al"]
    assert [expand(form, rules[0]) for form in (b"Lekkoo", b"LEKKOO")] == [b"Lekku\ta\t", b"LEKKU\tA\t"]


def test_a_treebank_without_punctuation_learns_it_from_varied_copies():
    text = 'Bocu "lemo kud" fog, ke (delm) moku. Geld budo?'
    plain = lambda chance: " ".join(nonsense(chance) for _ in range(chance.randint(3, 15)))  # noqa: E731
    assert cut(learned(plain, 1500), text) == 'Bocu " lemo kud " fog , ke ( delm ) moku . | Geld budo ?'
    assert cut(learned(plain, settings=["variation=0"]), text).replace(" |", "") == text


def test_spacing_is_guessed_with_a_warning():
    messages = Messages()
    model = learned(lambda chance: f"{nonsense(chance).title()} , ( {nonsense(chance)} ) er her .", progress=messages)
    assert ["guessed" in warning for warning in messages.warnings] == [True]
    assert cut(model, "Ole, (ja) er her. Bo er her.") == "Ole , ( ja ) er her . | Bo er her ."


def test_listed_tokens_and_abbreviations(run, tmp_path):
    text, expected = (
        "She read approx. The Who, in C++. Birds sing.",
        "She read approx. The_Who , in C++ . | Birds sing .",
    )
    assert cut(trained("tokenize"), text) != expected
    assert cut(trained("tokenize").keeping(["C++", "The Who", "ead"], ["approx."]), text) == expected
    listed = arcwise.train("tokenize", TRAIN, settings={"keep": ["C++", "The Who"], "abbreviations": ["approx."]})
    assert cut(listed, text) == expected
    trained("tokenize").save(tmp_path / "model")
    (tmp_path / "whole").write_bytes(b"\xef\xbb\xbfC++\r\n\r\nThe Who \r\n")
    (tmp_path / "short").write_text("approx.")
    lists = "--keep-whole", tmp_path / "whole", "--abbreviations", tmp_path / "short"
    assert run("tokenize", "apply", "-m", tmp_path / "model", *lists, input=text).stdout == listed.parse(text)


@given(st.lists(st.integers(-2, 3), min_size=1, max_size=9), st.lists(st.integers(-3, 0), min_size=3, max_size=5))
def test_sentence_ends_are_the_best_by_brute_force(odds, by_length):
    def score(is_end):
        ends = np.flatnonzero(is_end)
        lengths = np.diff(ends, prepend=-1)
        if lengths.max() >= len(by_length):
            return -np.inf
        return sum(odds[end] for end in ends[:-1]) + sum(by_length[length] for length in lengths)

    by_length[1] = 0  # so that no end is hopeless
    found = choose_ends(np.array(odds, np.float32), np.array([0, len(odds)], np.int32), np.array(by_length, np.float32))
    assert found[-1]
    assert score(found) == max(score([*own, True]) for own in itertools.product([False, True], repeat=len(odds) - 1))


def test_training_is_repeatable_and_the_model_travels(tmp_path):
    one, two = (train("tokenize", threads=threads, dev=DEV) for threads in (1, 2))
    assert model_bytes(one, tmp_path) == model_bytes(two, tmp_path)
    assert list(one.training["dev scores"]) == ["Tokens", "Sentences", "Words"]
    text = arcwise.read(TEST).text
    assert (
        pickle.loads(pickle.dumps(one)).parse(text)
        == arcwise.load(tmp_path / "saved.model").parse(text)
        == one.parse(text)
    )


@pytest.mark.parametrize("forms", [["Hi"], ["\u0301", "a", "\u00a0"], ["a", "\u200b", "b"]])
def test_one_odd_sentence_is_enough_to_train(forms):
    assert arcwise.train("tokenize", arcwise.Doc.from_words([forms]))("a b").text == "a b"
