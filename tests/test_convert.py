"""`arcwise convert`."""

import gzip

import pytest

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
FROM_MALTTAB = table("1 på _ _ ADP _ 2 case _ _", "2 # _ _ NN _ 0 root _ _")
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
    assert result.stdout == table("1 a _ X _ _ 0 root _ _")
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
    assert result.stdout == table("# note", "1 a _ _ X _ _ _ _ _", "2 b _ _ Y _ 1 _ _ _")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"a X 0 root", "1 column"),
        (b"1\ta\t_\tX\t_\t_\t0\troot", "8 columns"),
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
