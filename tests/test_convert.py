"""`arcwise convert`."""

import gzip

import pytest

from arcwise.treebank import ReadOptions, read_text
from arcwise.treebank.blocks import BLOCK_BYTES


def table(*lines):
    return "".join((line if line.startswith("# ") else line.replace(" ", "\t")) + "\n" for line in [*lines, ""])


CONLLU = table(
    "# sent_id = 1",
    "1-2 på't _ _ _ _ _ _ _ _",
    "1 på på ADP _ _ 2 case 2:case _",
    "2 # # SYM NN A=B 0 root 0:root Gloss=x",
    "2.1 e _ _ _ _ _ _ 2:dep _",
)
CONLLX = table("1 på på ADP _ _ 2 case _ _", "2 # # SYM NN A=B 0 root _ _")
MALTTAB = "på\tADP\t2\tcase\n#\tNN\t0\troot\n\n"
FROM_MALTTAB = table("# sent_id = 1", "# text = på #", "1 på _ _ ADP _ 2 case _ _", "2 # _ _ NN _ 0 root _ _")
CROSSING = table("# c", "1 a _ X _ _ 3 x 3:x _", "2 b _ X _ _ 0 root 0:root _", "3 c _ X _ _ 2 y 2:y _")


def test_to_conllx_reports_its_losses(run):
    result = run("convert", "--to", "conllx", "-q", input=CONLLU)
    assert result.stdout == CONLLX
    for loss in ("comments (1)", "multiword tokens (1)", "empty nodes (1)", "DEPS values (2)", "MISC values (1)"):
        assert loss in " ".join(result.stderr.split())


def test_to_malttab_reports_its_losses(run):
    result = run("convert", "--to", "malttab", "-q", input=CONLLU)
    assert result.stdout == MALTTAB
    for loss in ("LEMMA values (2)", "UPOS values (1)", "FEATS values (1)"):
        assert loss in " ".join(result.stderr.split())


def test_phead_stays_only_in_conllx(run):
    text = table("1 a _ X _ _ 0 root 0 root")
    assert run("convert", "--to", "conllx", input=text).stdout == text
    result = run("convert", "--to", "conllu", input=text)
    assert result.stdout == table("# sent_id = 1", "# text = a", "1 a _ X _ _ 0 root _ _")
    assert "PHEAD" in result.stderr


@pytest.mark.parametrize(
    ("source", "text", "target", "expected"),
    [
        ("a.conllu", CONLLU, "b.conll.gz", CONLLX),
        ("a.conllu", CONLLU, "b.TAB.gz", MALTTAB),
        ("a.tab", MALTTAB, "b.conllu.gz", FROM_MALTTAB),
        ("a.tab", MALTTAB, "b.gz", MALTTAB),
        ("a.conll", CONLLU, "b.conll.gz", CONLLU),
        ("a", "", "b.tab.gz", ""),
    ],
)
def test_names_tell_the_formats(run, tmp_path, source, text, target, expected):
    (tmp_path / source).write_bytes(text.encode())
    assert run("convert", tmp_path / source, "-o", tmp_path / target).exit_code == 0
    assert gzip.decompress((tmp_path / target).read_bytes()).decode() == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MALTTAB,
        MALTTAB.replace("\n", "\r\n"),
        MALTTAB.replace("\n", "\t" * 20 + "\n"),
        MALTTAB.replace("\t", " \t "),
        "\n \n" + MALTTAB.rstrip(),
    ],
)
def test_untidy_malttab(run, text):
    result = run("convert", "--from", "malttab", "--to", "conllu", "-q", input=text.encode())
    assert (result.stdout, result.stderr) == (FROM_MALTTAB, "")


def test_unparsed_malttab(run):
    result = run("convert", "--from", "malttab", "--to", "conllu", input="# note\na\tX\nb\tY\t1\n")
    assert result.stdout == table(
        "# note", "# sent_id = 1", "# text = a b", "1 a _ _ X _ _ _ _ _", "2 b _ _ Y _ 1 _ _ _"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a X 0 root", "1 column"),
        (b"1\ta\ta\tX\t_\t_\t0\troot", "column 3 of this line is no HEAD"),
        (b"a\tX\troot\t0", "no HEAD"),
        (b"\xe5\tX\t0\troot", "not UTF-8"),
        (b"a\tX\t7\troot", "HEAD 7"),
        (b"a\tX", "moving arcs needs a head"),
    ],
)
def test_errors_name_the_line_of_malttab(run, tmp_path, line, cause):
    n_sentences = BLOCK_BYTES // len(MALTTAB) + 10
    text = MALTTAB.encode() * n_sentences + b"b\tX\t0\troot\n" + line
    result = run("convert", "--from", "malttab", "--deprojectivize", "-o", tmp_path / "out", input=text)
    assert result.exit_code == 1
    assert f"line {3 * n_sentences + 2}: " in result.stderr
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_encodings(run):
    latin = CONLLX.encode("latin-1")
    assert run("convert", "--encoding", "latin-1", input=latin).stdout_bytes == latin
    assert run("convert", "--encoding", "latin-1", "--output-encoding", "utf-8", input=latin).stdout == CONLLX


@pytest.mark.parametrize(("strategy", "label"), [("head", "x|y"), ("path", "x|"), ("head+path", "x|y")])
def test_projectivizing_is_undone(run, strategy, label):
    lifted = run("convert", "--projectivize", strategy, input=CROSSING + CONLLU).stdout
    assert f"\t2\t{label}\t" in lifted
    assert run("convert", "--deprojectivize", input=lifted).stdout == CROSSING + CONLLU


def test_covered_roots_are_undone(run):
    text = table("1 a _ X _ _ 3 x _ _", "2 , _ X _ _ 0 p _ _", "3 c _ X _ _ 0 root _ _")
    lifted = run("convert", "--projectivize", "baseline", "--covered-roots", "left", input=text).stdout
    assert "\t1\tp|null\t" in lifted
    assert run("convert", "--deprojectivize", input=lifted).stdout == text


@pytest.mark.parametrize(
    ("label", "message"), [("y%", "line 4: the label 'y%' contains"), ("null", "line 2: this word")]
)
def test_labels_that_would_be_misread_are_refused(run, label, message):
    result = run("convert", "--projectivize", "head", input=CROSSING.replace("\ty\t", f"\t{label}\t"))
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    "options",
    ["--projectivize head --deprojectivize", "--covered-roots left", "--to xml", "--output-encoding klingon"],
)
def test_bad_usage(run, options):
    assert run("convert", *options.split(), input=CONLLU).exit_code == 2


MST = "på\t#\nADP\tNN\ncase\troot\n2\t0\n\n"
UNLABELLED = "på\t#\nADP\tNN\n2\t0\n\n"
FROM_TEXT = table("# text = # på", "1 # _ _ _ _ _ _ _ _", "2 på _ _ _ _ _ _ _ _")


def test_to_mst_reports_its_losses(run):
    result = run("convert", "--to", "mst", "-q", input=CONLLU)
    assert result.stdout == MST
    for loss in ("comments (1)", "LEMMA values (2)", "MISC values (1)"):
        assert loss in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    "text",
    [
        MST,
        MST.rstrip(),
        "\ufeff\n \n" + MST + "\n",
        MST.replace("\n", "\r\n"),
        MST.replace("\n", "\r"),
        MST.replace("\n", "\t\n"),
        MST.replace("\t", "  "),
        MST.replace("\t", " \t "),
    ],
)
def test_untidy_mst_reads_like_clean(run, text):
    assert run("convert", "--from", "mst", "--to", "conllu", input=text).stdout == FROM_MALTTAB


@pytest.mark.parametrize(
    "text",
    [
        MST,
        UNLABELLED,
        MST.replace("0\n", "0\n0.912\t1.000\n"),
        UNLABELLED.replace("0\n", "0\n0.912\t1.000\n"),
        "New York\nNNP\nroot\n0\n\n",
        "1.5\t2\n1\t2\n1\t2\n0\t1\n\n",
    ],
)
def test_mst_survives_a_round_trip(run, text):
    conllu = run("convert", "--from", "mst", "--to", "conllu", input=text).stdout
    result = run("convert", "--to", "mst", "-q", input=conllu.split("\n", 2)[2])  # without sent_id and text
    assert (result.stdout, result.stderr) == (text, "")


@pytest.mark.parametrize(
    ("fault", "line", "cause"),
    [
        (b"a\tb\nX\nx\ty\n0\t1\n", 2, "1 tags on this line, but 2 heads"),
        (b"a\tb\nX\tX\n", 1, "ends after 2"),
        (b"a\tb\nX\tX\nx\ty\n", 3, "heads as numbers"),
        (MST.encode()[:-1] * 2, 5, "blank line should stand here"),
        (UNLABELLED.encode()[:-1] * 2, 4, "blank line should stand here"),
        (b"a\tb\nX\tX\nx\t\xe5\n0\t1\n", 3, "not UTF-8"),
        (b"a\tb\nX\tX\nx\ty\n0\t7\n", 4, "HEAD 7"),
        (b"a\tb\tc\nX\tX\tX\nx\ty\tz\n0\t3\t2\n", 4, "cycle"),
        (MST.encode("utf-16"), 1, "--encoding"),
    ],
)
@pytest.mark.parametrize("n_before", [1, BLOCK_BYTES // 20])
def test_mst_errors_name_the_line_of_the_input(run, fault, line, cause, n_before):
    result = run("convert", "--from", "mst", "--projectivize", "head", input=MST.encode() * n_before + fault)
    assert result.exit_code == 1
    assert f"line {5 * n_before + line}:" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("text", ["# på\n", "# på", "\ufeff\r\n  #\t på \r\n\r\n", "\r# på\r"])
def test_text_becomes_conllu(run, text):
    line = 1 + text.lstrip("\ufeff").startswith("\r")
    assert run("convert", "--from", "text", input=text).stdout == f"# sent_id = {line}\n{FROM_TEXT}"


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r", b"\r\r\n"])
@pytest.mark.parametrize(
    ("fault", "cause"), [(b"p\xe5", "not UTF-8"), (b"a " * 10_001, "10,000")], ids=["bytes", "size"]
)
def test_text_streams_and_errors_name_its_line(run, end, fault, cause):
    n_lines = BLOCK_BYTES // 40
    result = run("convert", "--from", "text", input=(b"a" * 60 + b" b" + end) * n_lines + fault + end)
    assert f"line {n_lines + 1}:" in result.stderr
    assert cause in result.stderr
    assert result.stdout.startswith("# sent_id = 1\n# text = aaa")  # the first block was written before the fault


def test_skipped_text_keeps_the_lines_of_the_rest():
    options = ReadOptions(skip_invalid=True, format="text")
    batch = read_text(b"a b c\n\np\xe5 x\nd e\xcc\x81\n", options=options)
    assert [error.line for error in batch.problems] == [3]
    assert [batch.error("", 0, 2).line, batch.error("", 1, 1).line, batch.canonical.error("", 1).line] == [1, 4, 4]


def test_running_text_cannot_be_read(run):
    assert "tokenizer" in run("convert", "--from", "raw", input="Hi").stderr
