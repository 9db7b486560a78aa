import csv
import gzip
import io
import json
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from udtools import udeval

from arcwise.errors import DataError, UsageError
from arcwise.evaluation import Scheme, compare, evaluate

SAMPLE = Path(__file__).parent.parent / "data" / "sample-train.conllu"
GOLD = "Zoë/2/nsubj saw/0/root my/4/nmod:poss café/2/obj ./2/punct; Birds/2/nsubj sing/0/root"


def conllu(sentences):
    """Spells out `form/head/label` words; `form/n` is a token of the next n words, and `;` ends a sentence."""
    lines = []
    for number, sentence in enumerate(sentences.split(";"), 1):
        lines.append(f"# sent_id = s{number}")
        word = 1
        for form, *syntax in (item.split("/") for item in sentence.split()):
            if len(syntax) == 1:
                lines.append(f"{word}-{word + int(syntax[0]) - 1}\t{form}" + "\t_" * 8)
            else:
                lines.append("\t".join([str(word), form, form, "X", "_", "_", *syntax, "_", "_"]))
                word += 1
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, sentences):
        path = tmp_path / name
        path.write_text(conllu(sentences), "utf-8")
        return path

    return write_file


@pytest.fixture
def score(write):
    return lambda gold, system, **options: evaluate(write("gold", gold), write("system", system), **options).systems[0]


def test_each_metric_in_both_schemes(score):
    tags = dict.fromkeys(["UPOS", "XPOS", "UFeats", "Lemmas"], 100)
    system = "Zoë/2/obj saw/0/root my/4/nmod café/2/obj ./4/punct; Birds/2/nsubj sing/0/root"
    ud, conllx = score(GOLD, system), score(GOLD, system, scheme="conllx")
    assert (ud.words, conllx.words) == (7, 6)
    words = {"UAS": 600 / 7, "LAS": 500 / 7, "LAS_full": 400 / 7, "LAS_base": 500 / 7, "LA": 600 / 7}
    content = dict.fromkeys(["CLAS", "MLAS", "BLEX"], 500 / 6)
    cuts = dict.fromkeys(["Tokens", "Sentences", "Words"], 100)
    assert ud.metrics == pytest.approx(tags | words | content | cuts | {"UEM": 50, "LEM": 50, "root": 100})
    words = {"UAS": 100, "LAS": 400 / 6, "LAS_full": 400 / 6, "LAS_base": 500 / 6, "LA": 400 / 6}
    assert conllx.metrics == pytest.approx(words | {"UEM": 100, "LEM": 50, "root": 100} | tags)


def test_conllx_punctuation_is_decided_by_the_form(score):
    gold = "a/0/r " + " ".join(f"{form}/1/punct" for form in ["%", "_", "''", "«", "$", "+", "``", "-LRB-"])
    assert score(gold, gold, scheme="conllx").words == 5


@pytest.mark.parametrize(
    ("first", "n_right", "root"),
    [
        ("Zoë/0/nsubj saw/0/root my/4/nmod café/2/obj ./2/punct", 6, 50),
        ("Zoë/2/nsubj saw/0/root my/4/nmod café/3/obj ./2/punct", 6, 100),
        ("Zoë/2/nsubj saw/2/root my/4/nmod café/2/obj ./2/punct", 6, 50),
        ("Zoë/2/nsubj saw/0/root my/4/nmod café/2/obj ./7/punct", 6, 100),
        ("Zoë/_/_ saw/_/_ my/_/_ café/_/_ ./_/_", 2, 50),
    ],
)
def test_non_trees_are_scored_and_counted(score, first, n_right, root):
    scores = score(GOLD, first + "; Birds/2/nsubj sing/0/root")
    assert (scores.non_trees, scores["UAS"], scores["root"]) == (1, pytest.approx(100 * n_right / 7), root)


def test_several_roots_are_no_fault_where_the_gold_file_has_them(score):
    forest = "a/0/root b/0/root c/2/dep"
    assert score(forest, forest).non_trees == 0


def test_comparison_pairs_words_across_tokenisations(write):
    gold = write("gold", "I/2/nsubj can't/2 ca/0/root n't/2/advmod e-mail/2/xcomp ./2/punct")
    system = write("system", "I/2/nsubj ca/0/root n't/2/dep e/2/dep -/4/dep mail/2/xcomp ./6/punct")
    (comparison,) = compare(gold, system)
    assert comparison.partners.tolist() == [0, 1, 2, -1, 6]
    assert comparison.has_right_head.tolist() == [True, True, True, False, False]
    assert comparison.has_right_label.tolist() == [True, True, False, False, True]


def test_merged_sentences_are_no_exact_match(score):
    scores = score("a/0/root b/1/dep; c/0/root", "a/0/root b/1/dep c/0/root")
    assert (scores["LAS"], scores["LEM"], scores.non_trees) == (100, 0, 1)


@pytest.mark.parametrize(
    ("gold", "system", "scheme", "message"),
    [
        (
            GOLD,
            GOLD.replace("café", "cafe"),
            "ud",
            r"system, .*line 5: .* has 'cafe \. Birds sing' where .*gold, line 5",
        ),
        (GOLD, GOLD.replace("café", "cafe"), "conllx", r"system, .*line 5: .*'cafe .*gold, line 5 has 'café"),
        (GOLD, GOLD.split(";")[0], "ud", r"text ends where .*gold, line 9 has 'Birds sing'"),
        (GOLD, GOLD + "; More/0/root", "ud", r"line 13: the text goes on with 'More'"),
        (GOLD, GOLD.replace(";", ""), "conllx", r"line 7: a sentence goes on here.*gold, line 9.*--scheme ud"),
        ("du/2 de/2/case le/0/root", "de/2/case le/0/root", "ud", "only the multiword tokens differ"),
        (GOLD, "Zoë/_/_ saw/_/_ my/_/_ café/_/_ ./_/_; Birds/_/_ sing/_/_", "ud", "system: .*not been parsed"),
        ("a/2/x b/0/root", "a/0/a b/0/a", "ud", "system: .*not been parsed"),
        ("a/0/a b/0/a", "a/2/x b/0/root", "ud", "gold: .*not been parsed"),
        ("a/_/_ b/_/_", "a/2/x b/0/root", "ud", "gold"),
        (GOLD.replace("café/2", "café/3"), GOLD, "ud", r"gold, sentence s1, line \d: .*cycle"),
        (GOLD.replace("café/2", "café/12"), GOLD, "ud", r"gold, sentence s1, line 5: HEAD 12"),
        (GOLD.replace("café/2", "café/_"), GOLD, "ud", r"gold, sentence s1, line 5: .*HEAD"),
        ("!/0/root", "!/0/root", "conllx", "only punctuation"),
    ],
)
def test_refusals_name_the_place_and_the_cause(score, gold, system, scheme, message):
    with pytest.raises(DataError, match=message):
        score(gold, system, scheme=scheme)


def test_empty_file_is_refused(write, tmp_path):
    (tmp_path / "empty").touch()
    for files in [(write("gold", GOLD), tmp_path / "empty"), (tmp_path / "empty", write("system", GOLD))]:
        with pytest.raises(DataError, match=r"empty: .*no sentences"):
            evaluate(*files)


def test_huge_multiword_token_is_refused(score):
    words = "a/0/root" + " a/1/dep" * 2999
    with pytest.raises(DataError, match="too many to align"):
        score(f"{'a' * 3000}/3000 {words}", words)


@pytest.mark.parametrize(
    ("files", "options"), [([SAMPLE], {}), (["-", "-"], {}), ([SAMPLE, SAMPLE], {"scheme": "conll"})]
)
def test_bad_usage(files, options):
    with pytest.raises(UsageError):
        evaluate(*files, **options)


@pytest.mark.parametrize(
    ("name", "scheme"), [("a.conll", "conllx"), ("a.conllx.gz", "conllx"), ("a.conllu", "ud"), ("a.conll.txt", "ud")]
)
def test_default_scheme_follows_the_gold_name(tmp_path, name, scheme):
    text = conllu(GOLD).encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    assert evaluate(tmp_path / name, tmp_path / name).scheme == scheme


@pytest.mark.parametrize(
    "reshape",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\t_\t_\n", "\n"),
        lambda text: text.replace("\n\n", "\n \n\n").rstrip(),
    ],
)
def test_untidy_files_score_like_clean_ones(write, tmp_path, reshape):
    gold = "Zoë's/2 Zoë/3/nsubj 's/3/cop here/0/root; " + GOLD
    clean, untidy = write("clean", gold), tmp_path / "untidy"
    untidy.write_bytes(reshape(conllu(gold)).encode())
    for files in [(clean, untidy), (untidy, clean)]:
        assert set(evaluate(*files).systems[0].metrics.values()) == {100}


def test_place_is_found_far_into_a_file(tmp_path):
    lines = (SAMPLE.read_text("utf-8") * 100 + conllu(GOLD)).split("\n")
    (tmp_path / "gold").write_text("\n".join(lines), "utf-8")
    (tmp_path / "system").write_text("\n".join(lines).replace("\tsaw\t", "\tsow\t"), "utf-8")
    with pytest.raises(DataError) as caught:
        evaluate(tmp_path / "gold", tmp_path / "system")
    assert "\tsaw\t" in lines[caught.value.line - 1]


@st.composite
def analyses(draw, text):
    """Random sentences, tokens, words and forests over a text, from few enough values to agree often."""

    def pick(*values):
        return draw(st.sampled_from(values))

    lines = []
    while text:
        tokens = []
        for _ in range(pick(1, 2, 4, 6)):
            if text:
                size = pick(1, 1, 2, 3)
                form, text = text[:size], text[size:]
                words = [pick("a", "A", "b", "é", "a b", "ab") for _ in range(pick(0, 0, 0, 2, 3))]
                tokens.append((pick("", "", " ", "\N{NO-BREAK SPACE}").join(form), words))
        n_words = sum(len(words) or 1 for _, words in tokens)
        order = list(range(1, n_words + 1))
        if pick(False, False, True):
            order = draw(st.permutations(order))
        heads = {word: pick(*order[max(0, rank - 2) : rank], 0) for rank, word in enumerate(order)}
        word = 1
        for token, words in tokens:
            if words:
                lines.append(f"{word}-{word + len(words) - 1}\t{token}" + "\t_" * 8)
            for form in words or [token]:
                feats = pick("_", "Typo=Yes", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom")
                label = pick("obj", "obj", "obj:x", "det", "det:x", "case", "punct") if heads[word] else "root"
                fields = [word, form, pick("x", "y", "_"), pick("X", "X", "NOUN"), "_", feats, heads[word], label]
                lines.append("\t".join(map(str, fields)) + "\t_\t_")
                if pick(*[False] * 9, True):
                    lines.append(f"{word}.1\tgap" + "\t_" * 8)
                word += 1
        lines.append("")
    return "\n".join(lines) + "\n"


@settings(max_examples=200)
@given(st.text("abé", min_size=1, max_size=14).flatmap(lambda text: st.tuples(analyses(text), analyses(text))))
def test_ud_scheme_agrees_with_the_official_scorer(tmp_path_factory, texts):
    assume(all(re.search(r"\t(obj|det|case|punct)", text) for text in texts))  # or the file counts as unparsed
    paths = [tmp_path_factory.getbasetemp() / name for name in ("gold.conllu", "system.conllu")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(text), "", {"multiple_roots_okay": True}) for text in texts)
    )
    scores = evaluate(*paths).systems[0]
    assert scores.aligned_words == official["Words"].correct
    for metric in ["Tokens", "Sentences", "Words", "UAS", "LAS", "CLAS", "MLAS", "BLEX"]:
        assert scores[metric] == 100 * official[metric].f1, metric


def test_real_outputs_match_the_official_figures(treebanks):
    outputs = treebanks.parent / "outputs"
    rows = list(csv.DictReader((outputs / "scores.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        file, scheme = row.pop("file"), row.pop("scheme")
        (gold,) = (treebanks / file.split(".")[0]).glob("test.*")
        scores = evaluate(gold, outputs / file, scheme=scheme).as_dict()["systems"][0]
        assert {name: f"{scores[name]:.2f}" if name in scores else "-" for name in row} == row, (file, scheme)


def test_command_prints_json_and_reads_standard_input(run, write):
    gold = write("gold.conllu", GOLD)
    result = run("evaluate", gold, "-", gold, "--json", input=conllu(GOLD.replace("./2", "./1")).encode())
    report = json.loads(result.stdout)
    assert report["scheme"] == "ud"
    assert [(system["words"], system["UAS"]) for system in report["systems"]] == [(7, 85.71), (7, 100)]
    assert report["systems"][1]["file"] == str(gold)


def test_table_is_plain_and_keeps_file_names_as_text(run, write):
    files = [write(name, GOLD) for name in ("gold.conll", "[bold]a b:smile:", "new\nline\x1b[31m")]
    title, header, *rows = run("evaluate", *files).stdout.splitlines()
    assert "conllx" in title
    assert header.split() == ["words", "UAS", "LAS", "LAS_base", "LA", "UEM", "LEM", "root", "non_trees", "file"]
    assert [row.split(maxsplit=9) for row in rows] == [
        ["6", *["100.00"] * 7, "0", name] for name in (str(files[1]), repr(str(files[2])))
    ]


def test_command_reports_bad_data(run, write):
    result = run("evaluate", write("gold", GOLD), write("system", GOLD.replace("saw", "sow")))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 3" in result.stderr


@pytest.mark.parametrize("scheme", Scheme)
def test_command_takes_every_scheme(run, scheme):
    assert run("evaluate", SAMPLE, SAMPLE, "--scheme", scheme.value).stdout.startswith(f"Scheme: {scheme} ")


def test_command_notes_a_different_tokenisation(run, write):
    result = run("evaluate", write("gold", "a/0/root b/1/dep c/1/dep"), write("system", "a/0/root bc/1/dep"))
    assert result.stdout.splitlines()[2].split()[:2] == ["3", "40.00"]
    assert "1 of 3 gold words align" in result.stderr


@pytest.mark.parametrize(
    ("scheme", "same", "changed", "cause"),
    [
        ("ud", "a/2/x b/0/root cd/2/x", "a/2/x b/0/root ce/2/x", "the text has 'ce a"),
        ("ud", "ab/2 a/2/x b/0/root c/2/x d/2/x", "ax/2 a/2/x b/0/root c/2/x d/2/x", "only the multiword tokens"),
        ("conllx", "ax/2 a/2/x b/0/root c/2/x d/2/x", "a/2/x b/0/root; c/0/root d/1/x", "a sentence starts here"),
    ],
)
def test_files_of_many_blocks_are_compared_in_step(write, scheme, same, changed, cause):
    """The blocks of the two files end in different places, and the changed file is not read to its end."""
    n = 40_000
    gold = write("gold", ";".join(["a/2/x b/0/root c/2/x d/2/x"] * n))
    good = write("good", ";".join([same] * n))
    bad = write("bad", ";".join([same] * (n // 4) + [changed] + [same] * n))
    bad.write_text(bad.read_text() + "not a treebank\n")
    assert [scores.sentences for scores in evaluate(gold, good, good, scheme=scheme).systems] == [n, n]
    for systems in [bad], [good, bad]:
        with pytest.raises(DataError, match=cause):
            evaluate(gold, *systems, scheme=scheme)
