"""The column layouts of other tools, in every command."""

import json
import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models import DEV, INPUTS, TEST, TRAIN, Messages, model_bytes, train, trained
from trees import sentences

import arcwise
from arcwise.errors import DataError, UsageError
from arcwise.treebank import ReadOptions, as_read, read_text
from arcwise.treebank.blocks import BLOCK_BYTES
from arcwise.treebank.shards import Shard

pytestmark = pytest.mark.filterwarnings("ignore::arcwise.errors.ArcwiseWarning")

LAYOUTS, MESSAGES = INPUTS / "layouts", INPUTS / "messages"
NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()  # noqa: SIM905
# Each file's option, and the columns, from 0, that get its tree.
FILES = {
    "plus-extra-column.cupt": (None, 6, 7),
    "plus-column-subset.conllup": (None, 3, 4),
    "srl-extra-columns.conllu": (None, 6, 7),
    "header-row.conllu": (None, 6, 7),
    "sentence-tags.conll": (None, 6, 7),
    "malt-tab.tab": (None, 2, 3),
    "treebank-named-txt.txt": (None, 6, 7),
    "conll2009.conll": ("conll2009", 9, 11),
    "corenlp-seven-columns.conll": ("corenlp", 5, 6),
    "six-columns-with-tree.conll": ("ID,FORM,LEMMA,UPOS,HEAD,DEPREL", 4, 5),
}


def option(name):
    return ["--columns", FILES[name][0]] if FILES[name][0] else []


def arcs(doc):
    return [[(word.form, word.head, word.deprel.lower()) for word in own.words] for own in doc.sentences]


def table(text):
    return [line.split("\t") for line in text.split("\n")]


def rewritten(path, row_of, before="", after="\n"):
    """Each word's row as `row_of` gives it."""
    lines = ("".join("\t".join(row_of(row)) + "\n" for row in rows) for rows in sentences(path.read_text()))
    return "".join(before + own + after for own in lines)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    for name in "malt:fast", "mst:fast", "pipeline:fast":
        trained(name).save(folder / name.partition(":")[0])
    return folder


@pytest.mark.parametrize("name", FILES)
def test_every_command_sees_the_words_and_trees(run, tmp_path, name):
    path, base, columns = LAYOUTS / name, LAYOUTS / "base.conllu", option(name)
    assert arcs(arcwise.read(path, columns=FILES[name][0])) == arcs(arcwise.read(base))
    assert json.loads(run("info", path, "--json", *columns).stdout)["words"] == 15
    assert "nmod:poss" in run("show", path, *columns).stdout
    for files in (path, base), (base, path):
        assert json.loads(run("evaluate", *files, "--json", *columns).stdout)["systems"][0]["UAS"] == 100
    assert run("malt", "train", path, "--dev", path, "-m", tmp_path / "model", *columns).exit_code == 0
    assert run("vote", path, base, path, *columns).stdout == path.read_text()
    assert run("convert", path, *columns).stdout == path.read_text()
    assert arcs(arcwise.Doc.from_conllu(run("adapt", "select", path, path, *columns).stdout)) == arcs(
        arcwise.read(base)
    )
    converted = run("convert", path, "--to", "conllu", *columns).stdout
    assert {len(row) for row in table(converted) if row[0][:1].isdigit()} == {10} and "global." not in converted
    assert arcs(arcwise.Doc.from_conllu(converted)) == arcs(arcwise.read(base))
    assert run("convert", path, "--to", "lines", *columns).stdout.startswith("The baker 's van left early .\n")


@pytest.mark.parametrize("kind", ["malt", "pipeline"])
@pytest.mark.parametrize("name", FILES)
def test_parsing_changes_the_tree_alone(run, models, name, kind):
    path, (columns, head, label) = LAYOUTS / name, FILES[name]
    result = run("parse", path, "-m", models / kind, "-q", *option(name))
    assert result.exit_code == 0, result.stderr
    given, found = table(path.read_text()), table(result.stdout)
    wanted = iter(trained(f"{kind}:fast")(arcwise.read(path, columns=columns)).words)
    for before, after in zip(given, found, strict=True):
        if len(before) > 1 and before[0] != "ID":
            word = next(wanted)
            before[head], before[label] = str(word.head), word.deprel
        if kind == "malt":
            assert after == before
        else:  # the tagger fills gaps, and adds columns
            assert all(old == "_" or new.startswith(old) for old, new in zip(before, after, strict=False))
    assert trained(f"{kind}:fast").parse(path.read_text(), columns=columns) == result.stdout


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name][0]])
def test_an_undeclared_layout_is_refused_with_its_option(run, models, name):
    for command in ("parse", "-m", models / "malt"), ("parse", "-m", models / "pipeline"), ("convert",), ("info",):
        result = run(*command, LAYOUTS / name)
        assert result.exit_code == 1 and re.search(f"line 1: .*--columns {FILES[name][0]}", result.stderr)
    with pytest.raises(DataError, match=f"line 2: .*--columns {FILES[name][0]}"):
        read_text("<s>\n" + (LAYOUTS / name).read_text())


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        (["1 Dogs dog NNS _ 2 nsubj _ O", "2 bark bark VBP _ 0 root _ O"], "nlp4j"),
        (
            ["1 Dogs dog NNS NNS Dogs dog NNS 2 SBJ _ A0", "2 bark bark VBP VBP bark bark VBP 0 ROOT bark.01 _"],
            "conll2008",
        ),
        (["1 Dogs dog _ NNS Dogs dog NNS", "2 bark bark _ VBP bark bark VBP"], "conll2008"),
        (["1 Dogs _ dog _ NNS _ _ -1 _ _ _ _ _", "2 bark _ bark _ VBP _ _ -1 _ _ _ _ _"], "conll2009"),
        (["Dogs NNS", "bark VBP"], "malttab"),
        (["Dogs", "bark"], "FORM"),
        (["1 Dogs NNS 2 nsubj", "2 bark VBP 0 root"], "ID,FORM,XPOS,HEAD,DEPREL"),
    ],
)
def test_the_likeliest_layout_reads_the_file(rows, name):
    text = "".join(row.replace(" ", "\t") + "\n" for row in rows)
    with pytest.raises(DataError, match=rf"--columns {name}\b"):
        read_text(text)
    words = list(arcwise.Doc(read_text(text, options=ReadOptions(columns=name))).words)
    assert [word.form for word in words] == ["Dogs", "bark"] and words[0].xpos == ("NNS" if name != "FORM" else None)


def test_conll2009_learns_the_gold_tree_and_is_scored_by_the_predicted_one(run, tmp_path):
    def spread(row):
        return [*row[:2], "gold", row[2], "GOLD", row[4], "gold", row[5], row[6], "0", row[7], "wrong", "_", "_"]

    for name, path in ("train", TRAIN), ("test", TEST):
        (tmp_path / name).write_text(rewritten(path, spread))
    (tmp_path / "plain").write_text(rewritten(TRAIN, lambda row: [*row[:3], "_", *row[4:8]]))
    model = train("malt:fast", tmp_path / "train", columns="conll2009")
    assert model_bytes(model, tmp_path) == model_bytes(train("malt:fast", tmp_path / "plain"), tmp_path)
    model.parse_files(tmp_path / "test", tmp_path / "parsed", columns="conll2009")
    score = arcwise.evaluate(tmp_path / "test", tmp_path / "parsed", columns="conll2009").systems[0]["LAS"]
    assert (
        60
        < score
        == arcwise.evaluate(TEST, model(arcwise.read(tmp_path / "test", columns="conll2009"))).systems[0]["LAS"]
        < 100
    )


def test_columns_are_added_only_for_results(models):
    text = "# global.columns = FORM NER UPOS\n#\tO\tSYM\nbark\tO\tVERB\n\n"
    header, *rows = table(trained("mst:fast").parse(text, confidence=True))[:3]
    assert header == ["# global.columns = FORM NER UPOS HEAD DEPREL MISC"]
    assert [row[:3] for row in rows] == table(text)[1:3] and all(row[5].startswith("HeadProb=") for row in rows)
    vertical = '<doc id="1">\n<s>\nDogs\n<g/>\n#bark\n</s>\n\n</doc>\n'
    parsed = table(trained("pipeline:fast").parse(vertical, columns="FORM"))
    assert [row[0] for row in parsed] == vertical.split("\n")
    assert [len(row) for row in parsed] == [1, 1, 7, 1, 7, 1, 1, 1, 1]


@st.composite
def layouts(draw):
    """The text of some layout, its option, and its words as CoNLL-U has them."""
    names = draw(
        st.permutations(["FORM", *draw(st.sets(st.sampled_from(NAMES[:1] + NAMES[2:]), min_size=1).map(sorted))])
    )
    for _ in range(draw(st.sampled_from([0, 1, 3, 20]))):
        names.insert(draw(st.integers(0, len(names))), "NER")
    source = sentences(DEV.read_text())[: draw(st.integers(1, 4))]
    way, has_markup = draw(st.sampled_from(["option", "comment", "row"])), draw(st.booleans())
    lines = {"option": [], "comment": ["# global.columns = " + " ".join(names)], "row": ["\t".join(names)]}[way]
    for rows in source:
        body = ["\t".join(row[NAMES.index(name)] if name in NAMES else "B-x y" for name in names) for row in rows]
        lines += ["<s n='1'>", *body, "</s>"] if has_markup else ["# a note", *body, ""]
    cells = [
        [cell if name in ("ID", *names) else "_" for name, cell in zip(NAMES, row, strict=True)]
        for rows in source
        for row in rows
    ]
    return "\n".join([*lines, ""]), names if way == "option" else None, cells


@settings(max_examples=150)
@given(layouts(), st.sampled_from(["\n", "\r\n", "\r", "\t\n"]))
def test_any_layout_is_read_and_written_back(layout, line_end):
    text, names, cells = layout
    batch = read_text("\ufeff" + text.replace("\n", line_end), options=ReadOptions(columns=names))
    batch = pickle.loads(pickle.dumps(batch))
    assert [row for sentence in range(batch.n_sentences) for row in batch.fields(sentence)] == cells
    assert re.sub("\t\n", "\n", as_read(batch, batch.text).decode()) == text


@pytest.mark.parametrize(("before", "after"), [("", "\n"), ("<s>\n", "</s>\n")])
def test_blocks_threads_and_shards_keep_the_files_layout(tmp_path, before, after):
    one = rewritten(TEST, lambda row: [row[1], "O", row[3], row[4]], before, after)
    model, header, n_copies = trained("malt:fast"), "FORM\tNER\tUPOS\tXPOS\n", 2 * BLOCK_BYTES // len(one)
    (tmp_path / "in").write_text(header + one * n_copies)
    first, _, rest = model.parse(header + one).partition("\n")
    for number in range(1, 4):
        model.parse_files(tmp_path / "in", tmp_path / f"out{number}", shard=Shard(number, 3), threads=2)
    assert first == header[:-1] + "\tHEAD\tDEPREL"
    assert "".join((tmp_path / f"out{n}").read_text() for n in range(1, 4)) == f"{first}\n{rest * n_copies}"


def test_a_pipe_gets_each_sentence_of_a_vertical_file_back_at_once(models):
    command = [sys.executable, "-m", "arcwise", "parse", "-q", "-m", models / "malt", "--columns", "FORM,UPOS"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        for _ in range(2):
            child.stdin.write(b"<s>\nGo\tVERB\n</s>\n")
            assert b"".join(child.stdout.readline() for _ in range(3)) == b"<s>\nGo\tVERB\t0\troot\n</s>\n"


def test_a_bad_sentence_passes_through_in_its_layout():
    text = "<s>\n1\tGo\tVERB\n</s>\n<s>\n1\tNo\tINTJ\n3\tway\tNOUN\n</s>\n<s>\n1\tGo\tVERB\n</s>\n"
    parsed = trained("malt:fast").parse(text, columns="ID,FORM,UPOS", skip_invalid=True, progress=(log := Messages()))
    assert parsed == text.replace("VERB", "VERB\t0\troot") and "line 6: ID 3" in log.warnings[0]


def test_further_columns_survive_multiword_tokens_and_decomposed_letters():
    rows = [
        "1-2\tcafe\u0301s" + "\t_" * 8,
        "1\tcafe\u0301\t_\tNOUN" + "\t_" * 6 + "\t1.5\t",
        "2\ts\t_\tPART" + "\t_" * 6 + "\tx\ty",
    ]
    parsed = table(trained("mst:fast").parse("\n".join(rows), confidence=True))
    assert [row[10:] for row in parsed[:3]] == [[], ["1.5", ""], ["x", "y"]]


def test_spaces_may_separate_cells_and_a_header_may_be_a_comment():
    doc = arcwise.Doc(read_text("# note\nOnly  RB B-NP\n# # I-NP\n", options=ReadOptions(columns="FORM,XPOS")))
    assert [(word.form, word.xpos) for word in doc.words] == [("Only", "RB"), ("#", "#")]
    parsed = trained("malt:fast").parse("# ID\tFORM\tUPOS\n1\tGo\tVERB\n")
    assert parsed == "# ID\tFORM\tUPOS\tHEAD\tDEPREL\n1\tGo\tVERB\t0\troot\n\n"


def test_conll_is_conll_under_any_name_and_malttab_needs_none(tmp_path):
    for name, source in ("out.mst", "base.conllu"), ("out.tab", "base.conllu"), ("out", "malt-tab.tab"):
        (tmp_path / name).write_bytes((LAYOUTS / source).read_bytes())
        assert arcs(arcwise.read(tmp_path / name)) == arcs(arcwise.read(LAYOUTS / "base.conllu"))


def test_maltparsers_xml_names_columns(tmp_path):
    columns = [("N", "INPUT", "INTEGER"), ("WORD", "INPUT", ""), ("L", "IGNORE", ""), ("POSTAG", "INPUT", "")]
    columns += [("NER", "IGNORE", ""), ("H", "HEAD", "INTEGER"), ("REL", "DEPENDENCY_EDGE_LABEL", "")]
    body = "".join(f'<column name="{name}" category="{category}" type="{kind}"/>' for name, category, kind in columns)
    (tmp_path / "format.xml").write_text(f"<dataformat>{body}</dataformat>")
    doc = arcwise.read(LAYOUTS / "corenlp-seven-columns.conll", columns=tmp_path / "format.xml")
    assert arcs(doc) == arcs(arcwise.read(LAYOUTS / "base.conllu")) and next(doc.words).xpos == "DT"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("ID,LEMMA", "no column is FORM"),
        ("FORM,POS,POS", "two"),
        ("FORM,DEPRL", "write DEPREL"),
        ("conll09", "conll2009"),
    ],
)
def test_bad_lists_are_refused(columns, message):
    with pytest.raises(UsageError, match=message):
        arcwise.read(TEST, columns=columns)


def test_layouts_that_disagree_are_refused(run, models):
    with pytest.raises(DataError, match="line 1: column 6 of this line is no HEAD"):
        read_text("1\ta\tb\tc\td\te\tf\n", options=ReadOptions(columns="corenlp"))
    with pytest.raises(DataError, match=r"line 22: global\.columns differs"):
        read_text((LAYOUTS / "base.conllu").read_text() + (LAYOUTS / "plus-column-subset.conllup").read_text())
    result = run("parse", LAYOUTS / "base.conllu", LAYOUTS / "malt-tab.tab", "-m", models / "malt")
    assert result.exit_code == 1 and "an output of its own" in result.stderr


def test_a_spreadsheets_quoting_is_refused_but_a_word_of_quotes_is_not():
    path = LAYOUTS / "spreadsheet-quoted-cells.conllu"
    with pytest.raises(DataError, match="line 11: this line has a spreadsheet's quoting"):
        arcwise.read(path)
    word = '""""'
    assert word in [own.form for own in arcwise.read(path, columns="conllu").words]
    assert next(arcwise.Doc.from_conllu(f"# text = {word}\n1\t{word}" + "\t_" * 8).words).form == word
    assert next(trained("pipeline:fast")([[word]]).words).form == word


def test_any_white_space_separates_tokenised_text(run):
    doc = arcwise.read(LAYOUTS / "text-odd-spaces.txt", format="text")
    assert [len(own.words) for own in doc.sentences] == [4, 4, 4]
    with pytest.raises(DataError, match="line 1: this line is not CoNLL"):
        read_text("\u00a0\n")
    assert run("convert", "--to", "text", input="1\tHà\u00a0Nội ơi" + "\t_" * 8).stdout == "Hà_Nội_ơi\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text-comment-with-line-break", "line 3: the `# text` comment seems to go on in this line"),
        ("spacy-newline-token", "line 10: a FORM seems to hold a line break"),
        ("root-heads-itself", "a root needs HEAD 0"),
        ("unattached-punctuation", "`mst train` learns from partial trees"),
    ],
)
def test_messages_give_the_way_out(name, message):
    with pytest.raises(DataError, match=message):
        train("malt", MESSAGES / f"{name}.conllu")


def test_with_a_root_label_a_root_needs_none(tmp_path):
    (tmp_path / "bare").write_text(TRAIN.read_text().replace("\t0\troot\t", "\t0\t_\t"))
    with pytest.raises(DataError, match="root_label"):
        train("malt:fast", tmp_path / "bare")
    spec = "malt:fast root_label=root"
    assert model_bytes(train(spec, tmp_path / "bare"), tmp_path) == model_bytes(train(spec), tmp_path)


@pytest.mark.parametrize("path", sorted((INPUTS / "vectors").iterdir()))
def test_a_bad_word_among_vectors_is_skipped(path):
    from arcwise.neural.word_vectors import read_vectors

    words, vectors = read_vectors(str(path), 10, log := Messages())
    assert [word.form for word in arcwise.Doc(words).words] == ["the", "van"]
    assert vectors[1].tolist() == pytest.approx([0.5, 0.6]) and "line 3" in log.warnings[0]


def test_a_name_that_promises_another_kind_of_file_is_refused(run, models, tmp_path):
    for *command, name in (
        ("show", TEST, "-o", "x.docx"),
        ("evaluate", TEST, TEST, "--report", "x.tex"),
        ("parse", TEST, "-m", models / "malt", "-o", "x.json.gz"),
        ("convert", TEST, "-o", "x.XLSX"),
    ):
        result = run(*command, tmp_path / name)
        assert result.exit_code == 2 and "cannot write" in result.stderr
    assert not list(tmp_path.iterdir())
